"""A training run as stages of short steps, for the server's workers and the command line alike.

Stages run in order. The steps of a stage may run in any order, in any process, and more than
once, even at the same time: each writes one folder, atomically, and always the same.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import count, takewhile
from pathlib import Path

from models_engine.messages import Message, Refusal
from models_engine.method.annotating import annotate_shard
from models_engine.method.combining import combine, component_folders
from models_engine.method.components import retrain, train_seed_model
from models_engine.method.crf_step import crf_model, train_crf_model
from models_engine.method.guessing_step import guess_unchecked
from models_engine.method.inputs import (
    Component,
    RawText,
    Report,
    Stage,
    TrainedModel,
    TrainingInput,
    check_enough,
)
from models_engine.method.nesting_step import nest_models, nested_model
from models_engine.method.teaching import choose_sample, label_part, sample_parts
from models_engine.method.workspace import Workspace, freeze_input, read_notes
from models_engine.registry import KINDS
from models_engine.tagger import Tagger

__all__ = [
    "Component",
    "RawText",
    "Recipe",
    "Stage",
    "TrainedModel",
    "TrainingInput",
    "check_enough",
]

SETTLED = 0.002
"""Iteration stops when a round changes less than this share of the tags."""
MOST_ROUNDS = 8
_OUTER_SHARE = 0.9


@dataclass(frozen=True)
class _Plan:
    stage: Stage
    run: Callable[[int, Report], None]
    output: Callable[[int], Path]


class Recipe:
    def __init__(self, folder: Path, raw: RawText, teacher: Tagger | None = None) -> None:
        """The `teacher` is the one that the input names, if that is no folder of ours."""
        self._work = Workspace(folder, raw, teacher)

    @staticmethod
    def create(folder: Path, input: TrainingInput) -> None:
        """Freezes the input in the work folder. Refuses if there is too little corrected text."""
        freeze_input(folder, input)

    def next_stage(self, after: str | None) -> Stage | None:
        """The stage that follows one whose steps are all done, or the first stage."""
        plans = self._plans()
        while after is not None and next(plans).stage.name != after:
            pass
        return next((plan.stage for plan in plans), None)

    def run_step(self, stage_name: str, index: int, report: Report) -> None:
        plan = next(plan for plan in self._plans() if plan.stage.name == stage_name)
        if not plan.output(index).exists():
            report(0.0)
            plan.run(index, report)

    def run(self, report: Callable[[Stage, float], None] = lambda stage, progress: None) -> None:
        """Runs every step in this process, reporting the progress of the whole run."""
        for plan in self._plans():
            stage = plan.stage
            width = (stage.progress_to - stage.progress_from) / stage.steps
            for index in range(stage.steps):
                start = stage.progress_from + index * width
                self.run_step(stage.name, index, partial(_scaled, report, stage, start, width))

    def results(self) -> list[TrainedModel]:
        """One model for each engine that was asked for."""
        models = self._flat_models()
        return [nested_model(self._work, m) for m in models] if self._work.is_nested else models

    def _flat_models(self) -> list[TrainedModel]:
        models: dict[str, Callable[[], TrainedModel]] = {
            "trigram": self._trigram_model,
            "crf": lambda: crf_model(self._work),
        }
        for engine in self._work.slow_engines:
            models[engine] = partial(import_module(KINDS[engine].training).model, self._work)
        results = [models[engine]() for engine in self._work.settings["engines"]]
        for model in results if self._work.unchecked_labels else ():
            model.details["guessed"] = read_notes(self._work.guessed)
        return results

    def _plans(self) -> Iterator[_Plan]:
        """Each engine has an equal part of the progress, and so have guessing and teaching."""
        work, engines = self._work, self._work.settings["engines"]
        quick = {"trigram": self._trigram_plans, "crf": self._crf_plans}
        pupils = [quick[engine] for engine in engines if engine in quick]
        parts: list[Callable[[], Iterator[_Plan]]] = [
            partial(self._slow_plans, engine) for engine in work.slow_engines
        ]
        if (parts or work.teaching.teacher) and pupils and work.teaching.characters:
            parts.append(self._teaching_plans)
        parts = [self._guessing_plans] * bool(work.unchecked_labels) + parts + pupils
        outer_share = _OUTER_SHARE if work.is_nested else 1
        for number, plans in enumerate(parts):
            for plan in plans():
                edges = plan.stage.progress_from, plan.stage.progress_to
                start, end = (outer_share * (number + at) / len(parts) for at in edges)
                yield replace(plan, stage=replace(plan.stage, progress_from=start, progress_to=end))
        if work.is_nested:
            yield _Plan(
                Stage("nest", Message("Learning the names inside names"), 1, outer_share, 1.0),
                lambda _, report: nest_models(work, self._flat_models(), report),
                lambda _: work.nested,
            )

    def _guessing_plans(self) -> Iterator[_Plan]:
        yield _Plan(
            Stage("guess", Message("Guessing the labels that earlier work lacks"), 1, 0.0, 1.0),
            lambda _, report: guess_unchecked(self._work, report),
            lambda _: self._work.guessed,
        )

    def _slow_plans(self, engine: str) -> Iterator[_Plan]:
        training = import_module(KINDS[engine].training)
        yield _Plan(
            Stage(engine, training.TITLE, 1, 0.0, 1.0),
            lambda _, report: training.train(self._work, report),
            lambda _: self._work.final_model(engine),
        )

    def _teaching_plans(self) -> Iterator[_Plan]:
        work = self._work
        stage = Stage("sample", Message("Finding the most doubtful sentences"), 1, 0.0, 0.1)
        yield _Plan(stage, lambda _, report: choose_sample(work, report), lambda _: work.sample)
        if parts := len(sample_parts(work)):
            stage = Stage("label", Message("Labelling a sample to teach from"), parts, 0.1, 1.0)
            yield _Plan(stage, partial(label_part, work), work.labelled_part)

    def _crf_plans(self) -> Iterator[_Plan]:
        yield _Plan(
            Stage("crf", Message("Training the CRF"), 1, 0.0, 1.0),
            lambda _, report: train_crf_model(self._work, report),
            lambda _: self._work.final_model("crf"),
        )

    def _trigram_plans(self) -> Iterator[_Plan]:
        """Lazy, because whether another round follows is known only when the last one is done."""
        work, sets, shards = self._work, self._work.set_count, self._work.raw.shard_count
        reached = 0.0
        if not work.is_bootstrap:
            reached = 0.1
            stage = Stage("seed", Message("Training the seed models"), sets, 0.0, reached)
            yield _Plan(stage, partial(train_seed_model, work), work.seed_model)
        elif not shards:
            raise Refusal("The baseline bootstrap learns from unlabelled text. Add some first.")

        for number in range(1, MOST_ROUNDS + 1) if shards else ():
            # The number of rounds is not known, so each takes the same share of what is left.
            width = (0.85 - reached) * (0.35 if work.settings["iterate"] else 1)
            start, middle, reached = reached, reached + 0.7 * width, reached + width
            title = Message("Re-annotating the corpus (round %(round)s)", round=number)
            yield _Plan(
                Stage(f"annotate-{number}", title, shards, start, middle),
                partial(annotate_shard, work, number),
                partial(self._annotation_or_its_use, number),
            )
            title = Message("Retraining on the corpus (round %(round)s)", round=number)
            yield _Plan(
                Stage(f"retrain-{number}", title, sets, middle, reached),
                partial(retrain, work, number),
                partial(work.retrained_model, number),
            )
            if not work.settings["iterate"] or self._iteration(number)["changed"] < SETTLED:
                break

        yield _Plan(
            Stage("interpolate", Message("Interpolating and tuning"), 1, reached, 1.0),
            lambda _, report: combine(work, self._rounds(), report),
            lambda _: work.final_model("trigram"),
        )

    def _annotation_or_its_use(self, round_number: int, shard: int) -> Path:
        """A round's counts are deleted when the next round has been retrained."""
        successor = self._work.retrained_model(round_number + 1, 0)
        return successor if successor.exists() else self._work.annotated(round_number, shard)

    def _rounds(self) -> int:
        done = takewhile(lambda number: self._work.retrained_model(number, 0).exists(), count(1))
        return len(list(done))

    def _iteration(self, number: int) -> dict[str, float]:
        notes = read_notes(self._work.retrained_model(number, self._work.set_count - 1))
        return {"changed": notes["changed"], "f": notes["f"]}

    def _trigram_model(self) -> TrainedModel:
        work, rounds = self._work, self._rounds()
        notes = read_notes(work.final_model("trigram"))
        sets = range(1, work.set_count + 1)
        names = [(f"seed-{n}", Message("Seed set %(number)s", number=n)) for n in sets]
        names += [
            (f"retrained-{n}", Message("Seed set %(number)s, retrained on the corpus", number=n))
            for n in (sets if rounds else ())
        ]
        if work.is_bootstrap:
            names = [("bootstrap", Message("Baseline bootstrap"))]
        components = [
            Component(name, title, weight, folder / "model")
            for (name, title), weight, folder in zip(
                names, notes["interpolation"], component_folders(work, rounds), strict=True
            )
        ]
        details = notes | {
            "interpolation": {component.name: component.weight for component in components},
            "iterations": [self._iteration(number) for number in range(1, rounds + 1)],
            "settings": work.settings,
        }
        return TrainedModel("trigram", work.final_model("trigram") / "model", details, components)


def _scaled(
    report: Callable[[Stage, float], None], stage: Stage, start: float, width: float, done: float
) -> None:
    report(stage, start + width * done)
