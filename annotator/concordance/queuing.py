"""Puts found sentences in front of students.

Dev and test sentences are never queued: a sentence that is queued again is shown with its tags,
and one student's answer would replace what two people and a reviewer agreed on.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.contrib.auth.models import User

from annotator.annotation import batches
from annotator.annotation.jobs import CORPUS_LANE
from annotator.annotation.life import annotators
from annotator.annotation.models import Batch, Item, Purpose, Vacancy
from annotator.annotation.requeuing import queue_again
from annotator.annotation.splits import barred_fingerprints, in_use
from annotator.common.bulk import chunks
from annotator.concordance.query import Hit
from annotator.corpus.selectors import sentences_of
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership, Project
from models_engine.messages import Message, Refusal

MOST_QUEUED = 2_000
STRATEGY = "search"


def sentences_to_queue(hits: Iterable[Hit]) -> list[int]:
    ids: dict[int, None] = {}
    for hit in hits:
        ids[hit.line.sentence_id] = None
        if len(ids) > MOST_QUEUED:
            raise Refusal(
                "More than %(limit)s sentences would be queued. Use a longer string or a "
                "narrower search.",
                limit=MOST_QUEUED,
            )
    return list(ids)


def queue_for_students(
    *,
    project: Project,
    user: User,
    sentence_ids: Collection[int],
    note: str,
    member: Membership | None = None,
) -> Job:
    if not sentence_ids:
        raise Refusal("There is no sentence to queue.")
    params = {"sentences": list(sentence_ids), "note": note, "member": member and member.pk}
    title = Message("Queue sentences for students (%(count)s)", count=len(sentence_ids))
    return enqueue(QueueSentences, project=project, user=user, title=title, params=params)


class QueueSentences(JobKind):
    """Sentences of the seed set get a new pass; those of no set become a new seed batch."""

    name = "queue"
    lane = CORPUS_LANE
    cancellable = False

    def start(self) -> Finish:
        self.clean_up()
        params = self.job.params
        member = annotators(self.project).filter(pk=params["member"]).first()
        rows = sentences_of(self.project).filter(pk__in=params["sentences"]).order_by("pk")
        rows = in_use(self.project, rows)
        barred = barred_fingerprints(self.project)
        found = list(rows.values_list("pk", "length", "fingerprint", "item"))
        allowed = [row for row in found if row[2] not in barred]
        drawn = sorted(item_id for *_, item_id in allowed if item_id)  # The order of all locks.
        new = [(pk, length) for pk, length, _, item_id in allowed if not item_id]
        for done, item_ids in enumerate(parts := list(chunks(drawn, 50))):
            self.step.report(done / len(parts))
            with self.step.transaction():
                for item_id in item_ids:
                    queue_again(
                        project=self.project, item_id=item_id, note=params["note"], reader=member
                    )
        batch = self._new_batch(new, member.user if member else None) if new else None
        counts = {"again": len(drawn), "new": len(new), "held_back": len(found) - len(allowed)}
        return Finish(lambda: self._publish(batch, counts))

    def _new_batch(self, lengths: list[tuple[int, int]], user: User | None) -> Batch:
        with self.step.transaction():
            batch = self.job.batches.create(
                project=self.project, purpose=Purpose.SEED, strategy=STRATEGY
            )
            batches.queue_sentences(batch=batch, lengths=lengths, note=self.job.params["note"])
            Vacancy.objects.filter(item__in=Item.objects.filter(batch=batch)).update(
                priority=Vacancy.Priority.SENT_BACK, reserved_for=user
            )
        return batch

    def _publish(self, batch: Batch | None, counts: dict[str, int]) -> dict[str, Any]:
        if batch:
            batches.publish_batch(batch)
        return counts | {"batch": batch and batch.number}

    def clean_up(self) -> None:
        for batch in self.job.batches.filter(number=None):
            batches.discard_batch(batch)
