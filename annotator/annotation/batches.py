"""Filling a batch out of sight, then publishing or discarding it."""

import random
from collections.abc import Sequence

from django.db.models import Max, OuterRef, Subquery
from django.dispatch import Signal

from annotator.annotation import counting, tallies
from annotator.annotation.models import Batch, Item, Mention, Purpose, Revision, Slot
from annotator.annotation.settling import mention_text
from annotator.common.bulk import chunks, delete_gradually
from annotator.common.loading import insert_rows, refresh_statistics
from annotator.corpus.models import Sentence
from models_engine.text.spans import Span, in_text_order, spans_to_json

batch_changed = Signal()
"""Sent with ``batch`` when imported labels appear or are taken back."""
queue_changed = Signal()
"""Sent with ``project``, which is locked, when new sentences await the students."""


def stored_form(spans: Sequence[Span]) -> list[dict[str, object]]:
    """A person's spans, such that equal answers are equal JSON."""
    return spans_to_json(Span(*span.key) for span in in_text_order(spans))


def queue_sentences(
    *,
    batch: Batch,
    lengths: Sequence[tuple[int, int]],
    overlap_share: float,
    blind: bool,
    places: Sequence[int] = (),
) -> list[Item]:
    """`lengths` pairs sentence ids with their lengths, in the order in which to hand them out.

    They take the `places` (the ids of deleted slots) before they join the end of the queue.
    """
    items = Item.objects.bulk_create(
        Item(
            batch_id=batch.pk,
            sentence_id=sentence_id,
            characters=length,
            copies=1 + (random.Random(sentence_id).random() < overlap_share),
            blind=blind,
        )
        for sentence_id, length in lengths
    )
    slot_ids, priority = iter(places), priority_of(batch)
    Slot.objects.bulk_create(
        Slot(
            id=next(slot_ids, None), project_id=batch.project_id, item_id=item.pk, priority=priority
        )
        for item in items
        for _ in range(item.copies)
    )
    for chunk in chunks(item.pk for item in items) if batch.number is not None else ():
        tallies.add(batch.project_id, counting.of_items(Item.objects.filter(pk__in=chunk)))
    return items


def priority_of(batch: Batch) -> Slot.Priority:
    return Slot.Priority.SEED if batch.purpose == Purpose.SEED else Slot.Priority.EVALUATION


def add_labelled(*, batch: Batch, labelled: Sequence[tuple[Sentence, Sequence[Span]]]) -> None:
    """Sentences whose labels come from a file."""
    item_ids = insert_rows(
        Item(batch=batch, status=Item.Status.CORRECTED),
        sentence=[sentence.pk for sentence, _ in labelled],
        characters=[sentence.length for sentence, _ in labelled],
    )
    author_id = batch.upload.created_by_id if batch.upload else None
    insert_rows(
        Revision(author_id=author_id, kind=Revision.Kind.IMPORT),
        item=item_ids,
        spans=[stored_form(spans) for _, spans in labelled],
    )
    only_revision = Revision.objects.filter(item=OuterRef("pk")).values("pk")[:1]
    Item.objects.filter(pk__in=item_ids).update(current=Subquery(only_revision))
    found = [
        (item_id, sentence.text, span)
        for item_id, (sentence, spans) in zip(item_ids, labelled, strict=True)
        for span in in_text_order(spans)
    ]
    insert_rows(
        Mention(project_id=batch.project_id),
        item=[item_id for item_id, _, _ in found],
        text=[mention_text(text, span) for _, text, span in found],
        label=[span.label for _, _, span in found],
        start=[span.start for _, _, span in found],
        end=[span.end for _, _, span in found],
    )


def publish_batch(batch: Batch) -> None:
    """Call with the project locked."""
    earlier = Batch.objects.filter(project=batch.project, purpose=batch.purpose)
    batch.number = earlier.aggregate(last=Max("number", default=0))["last"] + 1
    batch.save(update_fields=["number"])
    # Otherwise each request for work would sort the whole queue.
    refresh_statistics(Batch, Item, Slot, Mention)
    tallies.add(batch.project_id, counting.of_items(batch.items.all()))
    queue_changed.send(Batch, project=batch.project)


def discard_batch(batch: Batch) -> None:
    """For a batch that is not published and that nobody has worked on."""
    delete_gradually(Revision.objects.filter(item__batch=batch))
    delete_gradually(batch.items.all())
    batch.delete()
