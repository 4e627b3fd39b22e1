"""What a file says of sentences that are in a set already, and how that is undone.

Its labels are one more opinion, so people's work stays. A dev or test file takes its sentences
over from a set in which they would teach.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from annotator.annotation import counting, tallies
from annotator.annotation.batches import stored_form
from annotator.annotation.models import Batch, Item, Revision
from annotator.annotation.settling import lock_item, priority_of
from annotator.annotation.splits import EVALUATION
from annotator.common.bulk import chunks
from annotator.corpus.models import Upload
from annotator.projects import naming
from annotator.quality.grading import settle_and_grade
from models_engine.scoring.agreement import as_read_flat
from models_engine.scoring.checked import within_scope
from models_engine.text.spans import INNER, Span, fitting, spans_from_json

_AT_ONCE = 100
"""Students' saves wait while so many sentences are settled."""


class Opinion(NamedTuple):
    item_id: int
    purpose: str
    spans: list[Span] | None
    """None where the file gives only the set."""
    labels: frozenset[str]

    def to_json(self) -> list[Any]:
        spans = None if self.spans is None else stored_form(self.spans)
        return [self.item_id, self.purpose, spans, sorted(naming.active().marks(self.labels))]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Opinion":
        item_id, purpose, spans, marks = stored
        labels = naming.active().covered(frozenset(marks))
        return cls(item_id, purpose, spans and spans_from_json(spans), labels)


def given_already(opinions: Sequence[Opinion]) -> set[int]:
    """The items for which these add nothing to what an earlier file said."""
    imported = Revision.objects.filter(kind=Revision.Kind.IMPORT, withdrawn=False)
    earlier = {
        revision.item_id: revision
        for chunk in chunks(opinion.item_id for opinion in opinions)
        for revision in imported.filter(item__in=chunk)
    }
    return {
        item_id
        for item_id, _, spans, labels in opinions
        if spans is None
        or (
            (revision := earlier.get(item_id))
            and revision.labels >= labels
            and stored_form(within_scope(revision.tags, labels)) == stored_form(spans)
        )
    }


def stage_opinions(upload: Upload, opinions: Iterable[Opinion]) -> None:
    for chunk in chunks(opinions, _AT_ONCE):
        upload.pending_opinions.create(opinions=[opinion.to_json() for opinion in chunk])


def add_some_opinions(upload: Upload) -> bool:
    """False if none was left. Call in a transaction, once the upload is published."""
    if not (pending := upload.pending_opinions.order_by("pk").first()):
        return False
    upload.refresh_from_db()
    batch_for = {batch.purpose: batch for batch in upload.batches.all()}
    for opinion in sorted(map(Opinion.from_json, pending.opinions), key=lambda each: each.item_id):
        item = lock_item(opinion.item_id)
        if item.batch.purpose != opinion.purpose:
            upload.moved_items.setdefault(str(item.batch_id), []).append(item.pk)
            _move(item, batch_for[opinion.purpose])
        if opinion.spans is not None:
            _store(upload, item, opinion.spans, opinion.labels)
        settle_and_grade(upload.project, item)
    upload.save(update_fields=["moved_items"])
    pending.delete()
    return True


def _store(upload: Upload, item: Item, spans: list[Span], labels: frozenset[str]) -> None:
    """A file that brings only some labels, or no inner spans, adds to the tags that count."""
    project, current = upload.project, item.current
    others = current.labels - labels if current else frozenset[str]()
    earlier = current.tags if current else []
    spoken_of = as_read_flat(earlier, spans) if INNER in others else earlier
    kept = [span for span in earlier if span.label in others or span not in spoken_of]
    item.revisions.create(
        author_id=upload.created_by_id,
        kind=Revision.Kind.IMPORT,
        upload=upload,
        pass_number=item.pass_number,
        spans=stored_form([*spans, *fitting(kept, spans, nested=project.nested)]),
        labels=labels | others,
        adds_labels=bool(others and others & project.in_force()),
    )


def give_back_items(upload: Upload) -> None:
    """To the batches that it took them from. Call with the project locked, and save it then."""
    for batch_id, item_ids in upload.moved_items.items():
        batch = Batch.objects.get(pk=batch_id)
        for item in map(lock_item, sorted(item_ids)):
            _move(item, batch)
            _withdraw(upload, item)
    upload.moved_items = {}


def withdraw_some_opinions(upload: Upload) -> bool:
    """Of those on other batches' items. False if none was left. Call in a transaction."""
    standing = upload.revisions.filter(withdrawn=False).exclude(item__batch__upload=upload)
    item_ids = set(standing.values_list("item", flat=True)[:_AT_ONCE])
    for item in map(lock_item, sorted(item_ids)):
        _withdraw(upload, item)
    return bool(item_ids)


def _withdraw(upload: Upload, item: Item) -> None:
    item.revisions.filter(upload=upload).update(withdrawn=True)
    settle_and_grade(upload.project, item)


def _move(item: Item, batch: Batch) -> None:
    def counted() -> tallies.Tallies:
        work = counting.of_assignments(item.assignments.all())
        return counting.of_item(item, item.mentions.all()) + work

    before = counted()
    item.batch = batch
    if not item.current:
        item.blind = batch.purpose in EVALUATION
    item.save(update_fields=["batch", "blind"])
    item.vacancies.update(priority=priority_of(item))
    tallies.add(batch.project_id, counted() - before)
