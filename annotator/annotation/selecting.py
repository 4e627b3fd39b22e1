"""The steps shared by the jobs that choose sentences by what the live model doubts."""

import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from annotator.annotation.batches import merely_waiting
from annotator.annotation.blinding import blind_room_of
from annotator.annotation.models import Item
from annotator.annotation.splits import items_of, teachable
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of, corpus_size
from annotator.jobs.kinds import FanOut, JobKind, StepDone, work_folder
from annotator.projects.models import Project
from annotator.tagging.drivers import driver_of
from annotator.tagging.models import ModelVersion
from annotator.tagging.overlays import top_overlay
from annotator.tagging.selectors import live_layer
from annotator.tagging.services import SHARD_CHARACTERS
from annotator.tagging.taggers import tagger_of
from models_engine import storage
from models_engine.messages import Message
from models_engine.method import selection
from models_engine.method.selection import Offer
from models_engine.method.workspace import step_output


def unshown(project: Project) -> QuerySet[Item]:
    """The sentences of selected batches that may still give way to others."""
    return merely_waiting(items_of(project).filter(batch__strategy=selection.SELECTED))


def choosable(project: Project, replaceable: QuerySet[Item]) -> QuerySet[Sentence]:
    """Sentences in no batch, or replaceable in theirs, that are no copies of dev or test text."""
    is_replaceable = Exists(replaceable.filter(sentence=OuterRef("pk")))
    # Given a join, SQLite would walk all the blocks instead of looking up the sentences asked for.
    is_ours = Exists(blocks_of(project).filter(pk=OuterRef("block")))
    ours = Sentence.objects.filter(is_ours, retired=False)
    return teachable(project, ours.filter(Q(item__isnull=True) | is_replaceable))


def characters_of(items: QuerySet[Item]) -> int:
    return items.aggregate(sum=Sum("characters", default=0))["sum"]


def best_version(project: Project) -> ModelVersion | None:
    """Whose doubts count: the live slow version if it learns and has a worker, or the quick one."""
    layer = live_layer(project)
    slow = top_overlay(layer)
    if slow and slow.kind.trains and slow.kind.confidence and driver_of(slow).can_work(project):
        return slow
    return layer.version


class SelectingJob(JobKind):
    """Its steps pass offers on in files, one for each shard of the pool."""

    start_share = 0.05

    def replaceable(self) -> QuerySet[Item]:
        """The items that the chosen sentences may take the place of."""
        return Item.objects.none()

    @property
    def samples_held_out(self) -> bool:
        return self.job.notes.get("sampled", False)

    def assess_pool(self, characters: int, *, then: str) -> FanOut:
        project = self.project
        fixed = characters_of(items_of(project)) - characters_of(self.replaceable())
        wanted = min(characters, selection.ROUND_CHARACTERS)
        available = corpus_size(project)["characters"] - fixed
        pool = selection.pool_of(wanted, available, self.job.pk, SHARD_CHARACTERS)
        live, quick = best_version(project), live_layer(project).version
        self.job.notes |= {
            "wanted": wanted,
            "sampled": blind_room_of(project, self.replaceable()) > 0,
            "pool": [(shard.start, shard.stop - 1) for shard in pool],
            "live": live and live.pk,
            "quick": quick and quick.pk,
        }
        return FanOut(
            step="assess_shard",
            count=len(pool),
            then=then,
            title=Message("Finding what the model is unsure of"),
            progress=(self.start_share, 0.7),
        )

    def assess_shard(self) -> StepDone:
        sentences = choosable(self.project, self.replaceable()).filter(
            fingerprint__range=self.job.notes["pool"][self.step.index]
        )
        rows = sentences.order_by("fingerprint", "id").values_list("id", "text", "document__domain")
        offers = self.assess([Offer(*row) for row in rows], by="quick")
        self.write_offers(f"pool-{self.step.index}", offers)
        return StepDone()

    def assess(self, offers: Sequence[Offer], *, by: Literal["live", "quick"]) -> list[Offer]:
        version = self.project.versions.filter(pk=self.job.notes[by]).first()
        return selection.assess(tagger_of(self.project, version), offers, self.step.report)

    def assessed_pool(self) -> list[Offer]:
        shards = range(len(self.job.notes["pool"]))
        return [offer for shard in shards for offer in self.read_offers(f"pool-{shard}")]

    def choose(self, offers: Iterable[Offer]) -> list[Offer]:
        return selection.choose(
            offers,
            self.job.notes["wanted"],
            self.seen_texts(),
            self.job.pk,
            sample_held_out=self.samples_held_out,
        )

    def seen_texts(self) -> Iterable[str]:
        fixed = items_of(self.project).exclude(pk__in=self.replaceable())
        return fixed.values_list("sentence__text", flat=True).iterator(20_000)

    def write_offers(self, name: str, offers: Sequence[Offer]) -> None:
        with step_output(self._folder / name) as draft:
            storage.write_json(draft / "offers.json", offers)

    def read_offers(self, name: str) -> list[Offer]:
        return [
            Offer(*row) for row in json.loads((self._folder / name / "offers.json").read_bytes())
        ]

    @property
    def _folder(self) -> Path:
        return work_folder(self.job)

    def clean_up(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
