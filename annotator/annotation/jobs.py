from typing import Any

from annotator.annotation import batches, drawing, requeuing
from annotator.annotation.models import Batch, Purpose
from annotator.common.bulk import chunks
from annotator.jobs.kinds import Finish, JobKind
from models_engine.messages import Refusal

CORPUS_LANE = "corpus"
"""Imports and draws both decide which batch a sentence is in, so they take turns."""


class Draw(JobKind):
    name = "draw"
    lane = CORPUS_LANE

    def start(self) -> Finish:
        self.clean_up()
        params = self.job.params
        chosen = drawing.take(self._ordered_candidates(), params["characters"])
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

    def _ordered_candidates(self) -> list[drawing.Candidate]:
        params = self.job.params
        candidates = drawing.shuffled_candidates(self.project, params["purpose"], self.job.pk)
        if params["purpose"] == Purpose.SEED:
            return candidates
        strata = drawing.strata_of(self.project, params["balance_by"])
        return drawing.balanced(candidates, strata, proportional=params["proportional"])

    def _publish(self, batch: Batch, chosen: list[drawing.Candidate]) -> dict[str, Any]:
        batches.publish_batch(batch)
        characters = sum(candidate.length for candidate in chosen)
        return {"batch": batch.number, "sentences": len(chosen), "characters": characters}

    def clean_up(self) -> None:
        for batch in self.job.batches.filter(number=None):
            batches.discard_batch(batch)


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
