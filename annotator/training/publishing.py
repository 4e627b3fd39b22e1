"""The jobs that score the systems, choose the live one and re-annotate the corpus with it."""

from datetime import timedelta
from functools import cached_property, partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.jobs.kinds import FanOut, Finish, JobKind, Outcome
from annotator.projects import audit
from annotator.tagging.layer_job import LayerJob
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import highlighting_of, live_layer
from annotator.tagging.services import publish_layer, publish_overlays, untagged_blocks
from annotator.training import scoring
from annotator.training.choosing import Choice
from annotator.training.models import System
from annotator.training.retiring import remove_files, retire
from annotator.training.selectors import is_lost, usable_version, visible_systems
from annotator.training.sets import Sets, scoring_sets
from models_engine.messages import Message

MODELS_LANE = "models"
_SAVED_AT_ONCE = 3_000
"""Sentences' predictions. On SQLite a pause follows each transaction."""


def rescore_all(job: JobKind, systems: QuerySet[System], sets: Sets) -> list[System]:
    scored = list(systems.select_related("version", "project"))

    def report(done: int, part: float) -> None:
        job.step.report((done + part) / len(scored))

    unsaved: list[System] = []
    for done, system in enumerate(scored):
        report(done, 0)
        scoring.rescore(system, sets, partial(report, done))
        unsaved.append(system)
        if system is scored[-1] or sum(len(s.predictions) for s in unsaved) > _SAVED_AT_ONCE:
            with job.step.transaction():
                scoring.save_scores(unsaved)
            unsaved.clear()
    return scored


class Rescore(JobKind):
    """Follows changes to the dev and test sets. It waits a little, to take many in one go."""

    name = "score"
    runs_when_archived = True
    lane = "scores"
    priority = 2
    delay = timedelta(seconds=3)

    def start(self) -> Finish:
        scored = rescore_all(self, visible_systems(self.project), scoring_sets(self.project))
        return Finish(lambda: {"systems": len(scored)})


class PublishingJob(LayerJob):
    lane = MODELS_LANE
    priority = 2

    @cached_property
    def leaving(self) -> ModelVersion | None:
        """The version that the job takes out of use, once another highlights in its place."""
        if "remove" not in self.job.params:
            return None
        return (
            self.project.versions.exclude(path="").filter(number=self.job.params["remove"]).first()
        )

    def choose_and_tag(
        self, *, progress_from: float, always: bool, newcomer: str | None = None
    ) -> Outcome:
        """Unless `always`, the corpus is left alone if the live model stays the best."""
        sets, notes = scoring_sets(self.project), self.job.notes
        own = Q(version__job=self.job)
        systems = self.project.systems.filter(Q(pk__in=visible_systems(self.project)) | own)
        if self.leaving:
            systems = systems.exclude(version=self.leaving)
        pinned = self.wanted_pin()
        choice = Choice(self.project, rescore_all(self, systems, sets), sets, pinned)
        chosen = choice.live(
            afresh=pinned != highlighting_of(self.project).pinned, newcomer=newcomer
        )
        beaten, live = choice.beaten_uploads(chosen), live_layer(self.project)
        notes["pinned"] = pinned and pinned.pk
        notes |= {"overlays": choice.overlays(chosen, newcomer), "chosen_on": sets.tuning_name}
        if not always and (chosen.version, beaten) == (live.version, live.beaten_uploads):
            return Finish(self._conclude)
        self.open_layer(chosen.version, beaten)
        return self.tag(untagged_blocks(self.layer), then="publish", progress_from=progress_from)

    def wanted_pin(self) -> ModelVersion | None:
        pinned = highlighting_of(self.project).pinned
        return None if pinned and (pinned == self.leaving or is_lost(pinned)) else pinned

    def publish(self) -> FanOut | Finish:
        layer = self.layer
        if (imported_meanwhile := untagged_blocks(layer)).exists():
            return self.tag(imported_meanwhile, then="publish", progress_from=0.99)
        return Finish(lambda: self._conclude(went_live=publish_layer(layer)))

    def _conclude(self, *, went_live: bool = False) -> dict[str, Any]:
        self.job.versions.update(published=True)
        self._store_pin()
        if self.leaving:
            folders = retire(self.leaving)
            transaction.on_commit(lambda: remove_files(self.project, folders), robust=True)
        went_live |= publish_overlays(self.project, self.job.notes["overlays"])
        return self.result() | {"went_live": went_live}

    def _store_pin(self) -> None:
        """Together with the highlights, so that a job that does not succeed pins nothing."""
        highlighting = highlighting_of(self.project)
        before = highlighting.pinned
        highlighting.pinned_id = self.job.notes.get("pinned", highlighting.pinned_id)
        if highlighting.pinned == before:
            return
        highlighting.save(update_fields=["pinned"])
        ever_pinned = [version.pk for version in (before, highlighting.pinned) if version]
        self.project.versions.filter(pk__in=ever_pinned).update(kept=True)
        if highlighting.pinned:
            what = Message("Pinned the model %(name)s.", name=highlighting.pinned.name)
        elif before and before != self.leaving and "pin" not in self.job.params:
            what = Message("Unpinned %(name)s, whose files are gone.", name=before.name)
        else:
            what = Message("Unpinned the model.")
        audit.record(self.project, self.job.created_by if "pin" in self.job.params else None, what)

    def result(self) -> dict[str, Any]:
        return {"live": live_layer(self.project).source, "chosen_on": self.job.notes["chosen_on"]}


class RemoveModel(PublishingJob):
    name = "remove-model"
    start_share = 0.2

    def start(self) -> Outcome:
        return self.choose_and_tag(progress_from=self.start_share, always=False)


class RefreshHighlights(PublishingJob):
    """After a pin, a change of policy or labels, a new word list, or the loss of a model."""

    name = "highlight"
    start_share = 0.2

    def start(self) -> Outcome:
        return self.choose_and_tag(progress_from=self.start_share, always=True)

    def wanted_pin(self) -> ModelVersion | None:
        if "pin" not in self.job.params:
            return super().wanted_pin()
        number = self.job.params["pin"]
        return usable_version(self.project, number) if number else None
