"""All that the page and the API say about when to stop."""

from typing import Any

from annotator.annotation.models import Purpose
from annotator.annotation.sizes import of_set, settled, sizes_in_use
from annotator.annotation.splits import HELD_OUT
from annotator.corpus.selectors import corpus_size
from annotator.planning.accuracy import corpus_accuracy, labour
from annotator.planning.advice import ON_READ_DOCUMENTS, TOO_FEW_POINTS, Advice, Pin
from annotator.planning.effort import effort_of
from annotator.planning.judging import has_chosen_seeds
from annotator.planning.points import score_for, series_of
from annotator.planning.savings import edits_saved
from annotator.projects.models import Project
from annotator.tagging.selectors import highlighting_of
from annotator.training.models import System
from models_engine.method.curves import Point, fit

_FORECAST_POINTS = 16


def _pin_of(project: Project, on: str | None) -> Pin | None:
    if not (pinned := highlighting_of(project).pinned):
        return None
    scores = pinned.systems.values_list("scores", flat=True).get(kind=System.Kind.VERSION)
    score = score_for(scores[on], None) if on in scores else None
    return Pin(pinned.name, Point.of_score(pinned.seed_characters, score) if score else None)


class Outlook:
    def __init__(self, project: Project, engine: str | None = None, on: str | None = None) -> None:
        self._project = project
        self._series, self._effort = series_of(project, engine, on), effort_of(project)
        self._corpus = corpus_size(project)["characters"]
        sizes = sizes_in_use(project)
        self._corrected = sum(settled(size.characters) for size in sizes)
        self._seeds = sum(settled(size.characters) for size in of_set(sizes, Purpose.SEED))
        self.flatters = self._series.flatters
        curve = fit(self._series.points())
        left = max(self._corpus - self._corrected, 0)
        target = project.target_f
        self.pin = _pin_of(project, None if self.flatters else self._series.on)
        self.advice: Advice | None = None
        if curve and not self.flatters:
            self.advice = Advice(curve, self._effort, target, self._seeds, left, self.pin)

    def to_json(self) -> dict[str, Any]:
        series = self._series
        why_not = ON_READ_DOCUMENTS if self.flatters else TOO_FEW_POINTS
        no_advice = {"sentence": why_not, "stop": False, "next": None, "target": None}
        return {
            **(self.advice.to_json() if self.advice else no_advice),
            "pinned": self.pin and self.pin.model,
            "engine": series.engine,
            "engines": series.engines,
            "on": series.on,
            "sentences": series.models[-1].score["sentences"] if series.models else None,
            "sets": series.sets,
            "on_hard_sentences": series.on == HELD_OUT
            and not self.flatters
            and has_chosen_seeds(self._project),
            "on_read_documents": self.flatters,
            "curves": [self._curve(label) for label in (None, *self._project.label_names())],
            **self.estimates(),
        }

    def estimates(self) -> dict[str, Any]:
        """How right an export would be now, and what work has been saved."""
        return {
            "accuracy": corpus_accuracy(self._project),
            "labour": labour(corpus=self._corpus, corrected=self._corrected, effort=self._effort),
            "edits": edits_saved(self._project),
        }

    def _curve(self, label: str | None) -> dict[str, Any]:
        points = [
            self._place(model.characters)
            | {"model": model.model, "f": score["f"]}
            | dict(zip(("low", "high"), score["interval"], strict=True))
            for model in self._series.models
            if (score := score_for(model.score, label))
        ]
        forecast = []
        if self.advice and (curve := fit(self._series.points(label))):
            start = curve.last.characters
            growth = max(2, (max(start, self._seeds) + self.advice.step) / start)
            for number in range(_FORECAST_POINTS + 1):
                characters = round(start * growth ** (number / _FORECAST_POINTS))
                forecast.append(self._place(characters) | curve.at(characters)._asdict())
        return {"label": label, "points": points, "forecast": forecast}

    def _place(self, characters: int) -> dict[str, Any]:
        pace, ahead = self._effort.pace, max(characters - self._seeds, 0)
        hours = self._effort.hours_for(characters) + ahead / pace if pace else None
        return {"characters": characters, "hours": hours}
