"""Keeps the slow versions' scores up with the sets, and decides whose overlays are shown."""

from functools import partial
from typing import Any

from django.db.models import QuerySet

from annotator.annotation.selectors import Labelled
from annotator.jobs.kinds import Finish, JobKind, StepDone
from annotator.projects.models import Project
from annotator.slow.portions import SlowJob, count_within
from annotator.tagging.selectors import highlighting_of
from annotator.tagging.services import publish_overlays
from annotator.training import scoring
from annotator.training.choosing import Choice
from annotator.training.models import System
from annotator.training.publishing import rescore_all
from annotator.training.selectors import versions_of, visible_systems
from annotator.training.sets import Sets, scoring_sets
from models_engine.messages import Refusal
from models_engine.registry import SLOW

_SECONDS_IN_A_STEP = 20


class Scores(SlowJob):
    suffix = "scores"
    priority = 2

    def work(self) -> StepDone:
        sets = scoring_sets(self.project)
        systems = _systems(self.project, self.driver.engine)
        behind = [(s, unseen) for s in systems if (unseen := self._unseen(s, sets))]
        for index, (system, unseen) in enumerate(behind):
            assert system.version is not None
            try:
                tagger = self.tagger(system.version)
            except (Refusal, FileNotFoundError):
                continue  # Its files are gone or damaged.
            texts = [sentence.record.text for sentence in unseen]
            some = unseen[: count_within(_SECONDS_IN_A_STEP, system.version, texts)]
            tagged = tagger.tag(texts[: len(some)])
            for sentence, spans in zip(some, tagged, strict=True):
                scoring.remember(system, sentence.sentence_id, spans)
            done = self.job.notes["done"] = self.job.notes.get("done", 0) + len(some)
            left = sum(len(unseen) for _, unseen in behind[index:]) - len(some)
            row = System.objects.filter(pk=system.pk)
            store = partial(row.update, predictions=system.predictions)
            return self.next_portion(self.job.title, done / (done + left), store)
        return StepDone()

    def _unseen(self, system: System, sets: Sets) -> list[Labelled]:
        unseen = []
        for sentences in (sets.tuning, sets.test):
            missing = scoring.unseen_by(system, sentences)
            if (most := self.driver.most_scored) is not None:
                room = max(most - len(sentences) + len(missing), 0)
                missing = sorted(missing, key=lambda s: s.fingerprint)[:room]  # As if at random.
            unseen += missing
        return unseen

    def finish(self) -> Finish:
        return choose_overlays(self)


def _systems(project: Project, *engines: str) -> QuerySet[System]:
    systems = project.systems.filter(version__in=versions_of(project, *engines))
    return systems.select_related("version", "project").order_by("-id")


def choose_overlays(job: JobKind, newcomer: str | None = None) -> Finish:
    project, sets = job.project, scoring_sets(job.project)
    systems = rescore_all(job, _systems(project, *SLOW), sets)
    before = highlighting_of(project)
    ours = visible_systems(project).filter(kind__in=[System.Kind.VERSION, System.Kind.BASELINE])
    live = ours.get(name=before.layer.source)
    overlays = Choice(project, systems, sets, before.pinned).overlays(live, newcomer)

    def publish() -> dict[str, Any]:
        # Whoever changed these meanwhile has chosen too, and has the scores follow.
        now = highlighting_of(project)
        is_current = (now.layer, now.pinned) == (before.layer, before.pinned)
        went_live = is_current and publish_overlays(project, overlays)
        return {"overlays": [overlay["source"] for overlay in overlays], "went_live": went_live}

    return Finish(publish)
