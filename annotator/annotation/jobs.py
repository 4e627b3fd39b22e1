from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from annotator.annotation import batches, drawing, requeuing
from annotator.annotation.drawing import Candidate
from annotator.annotation.models import Batch, Item, Purpose
from annotator.annotation.replacing import replace_unshown
from annotator.annotation.selecting import SelectingJob, characters_of, unshown
from annotator.common.bulk import chunks
from annotator.jobs.kinds import Finish, JobKind, Outcome
from annotator.jobs.services import enqueue
from models_engine.messages import Message, Refusal
from models_engine.method.selection import SELECTED, Offer, take

CORPUS_LANE = "corpus"
"""Imports and draws both decide which batch a sentence is in, so they take turns."""


class Draw(SelectingJob):
    """Queues the whole batch. What one round cannot select is drawn at random, to be replaced."""

    name = "draw"
    lane = CORPUS_LANE

    def start(self) -> Outcome:
        self._discard_unpublished()
        if self.job.params["strategy"] == SELECTED:
            return self.assess_pool(self.job.params["characters"], then="queue_selected")
        return self._queue(self._ordered_candidates())

    def queue_selected(self) -> Finish:
        self._discard_unpublished()
        chosen = self.choose(self.assessed_pool(), self.job.notes["wanted"])
        if sum(offer.length for offer in chosen) >= self.job.params["characters"]:
            return self._queue(chosen)
        ids = {offer.id for offer in chosen}
        return self._queue([*chosen, *(c for c in self._ordered_candidates() if c.id not in ids)])

    def _queue(self, candidates: Sequence[Candidate | Offer]) -> Finish:
        params = self.job.params
        chosen = take(candidates, params["characters"])
        if not chosen:
            raise Refusal("No sentence is left to draw. Import more text first.")
        with self.step.transaction():
            batch = self.job.batches.create(
                project=self.project, purpose=params["purpose"], strategy=params["strategy"]
            )
        for done, chunk in enumerate(parts := list(chunks(chosen))):
            self.step.report(done / len(parts))
            with self.step.transaction():
                batches.queue_sentences(
                    batch=batch,
                    lengths=[(candidate.id, candidate.length) for candidate in chunk],
                    overlap_share=params["overlap_share"],
                    blind=params["blind"],
                )
        return Finish(lambda: self._publish(batch, chosen))

    def _ordered_candidates(self) -> list[Candidate]:
        params = self.job.params
        candidates = drawing.shuffled_candidates(self.project, params["purpose"], self.job.pk)
        if params["purpose"] == Purpose.SEED:
            return candidates
        strata = drawing.strata_of(self.project, params["balance_by"])
        return drawing.balanced(candidates, strata, proportional=params["proportional"])

    def _publish(self, batch: Batch, chosen: Sequence[Candidate | Offer]) -> dict[str, Any]:
        batches.publish_batch(batch)
        characters = sum(candidate.length for candidate in chosen)
        return {"batch": batch.number, "sentences": len(chosen), "characters": characters}

    def _discard_unpublished(self) -> None:
        for batch in self.job.batches.filter(number=None):
            batches.discard_batch(batch)

    def clean_up(self) -> None:
        super().clean_up()
        self._discard_unpublished()


class SelectionRound(SelectingJob):
    """Chooses again what nobody has been shown. No import waits while it reads the pool."""

    name = "select"
    lane = "selection"
    priority = 1

    def replaceable(self) -> QuerySet[Item]:
        return unshown(self.project)

    def start(self) -> Outcome:
        return self.assess_pool(characters_of(self.replaceable()), then="finish")

    def finish(self) -> Finish:
        chosen = self.choose(self.assessed_pool(), self.job.notes["wanted"])
        params = {"sentences": [offer.id for offer in chosen]}
        title = Message("Queue the chosen sentences")
        return Finish(
            lambda: {
                "job": enqueue(
                    Replace, project=self.project, user=None, title=title, params=params
                ).pk
            }
        )


class Replace(JobKind):
    name = "replace"
    lane = CORPUS_LANE

    def start(self) -> Finish:
        chosen = self.job.params["sentences"]
        return Finish(lambda: {"new": replace_unshown(project=self.project, sentence_ids=chosen)})


class Resettle(JobKind):
    """Follows a change in whether a member's answers count."""

    name = "resettle"
    lane = "resettle"
    cancellable = False

    def start(self) -> Finish:
        membership = self.project.memberships.get(pk=self.job.params["member"])
        parts = list(chunks(requeuing.answered_items(membership), 50))
        for done, item_ids in enumerate(parts):
            self.step.report(done / len(parts))
            with self.step.transaction():
                for item_id in item_ids:
                    requeuing.resettle(project=self.project, item_id=item_id)
        return Finish(lambda: {"sentences": sum(map(len, parts))})
