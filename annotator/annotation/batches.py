"""Filling a batch out of sight, then publishing or discarding it."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery

from annotator.annotation import counting, tallies
from annotator.annotation.models import Assignment, Batch, Item, Mention, Purpose, Revision, Vacancy
from annotator.annotation.settling import lock_item, mention_text, priority_of
from annotator.common.bulk import ROWS_AT_ONCE, chunks, let_others_write
from annotator.common.inserting import insert_rows, refresh_statistics
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from models_engine.text.spans import Span, in_text_order, spans_to_json


def stored_form(spans: Iterable[Span], known: Iterable[Span] = ()) -> list[dict[str, object]]:
    """A person's spans. Each keeps what a file said of the `known` span in the same place."""
    told = [span for span in known if span.extra]
    spans = in_text_order(spans)
    kept = {span.key for span in spans}
    # Of two spans with one extent, each keeps its own.
    extras: dict[tuple[object, ...], Mapping[str, Any]] = {s.key: s.extra for s in told}
    extras |= {span[:2]: span.extra for span in told if span.key not in kept}
    return spans_to_json(
        Span(*span.key).with_extra(span.extra or extras.get(span.key) or extras.get(span[:2], {}))
        for span in spans
    )


def copies_of(batch: Batch, sentence_id: int) -> int:
    return 1 + (random.Random(sentence_id).random() < batch.overlap_share)


def queue_sentences(
    *,
    batch: Batch,
    lengths: Sequence[tuple[int, int]],
    blind: bool = False,
    note: str = "",
    places: Sequence[int] = (),
) -> list[Item]:
    """`lengths` pairs sentence ids with their lengths, in the order in which to hand them out.

    They take the `places` (the ids of deleted vacancies) before they join the end of the queue.
    """
    items = Item.objects.bulk_create(
        Item(
            batch=batch,
            sentence_id=sentence_id,
            characters=length,
            copies=copies_of(batch, sentence_id),
            blind=blind,
            note=note,
        )
        for sentence_id, length in lengths
    )
    vacancy_ids = iter(places)
    Vacancy.objects.bulk_create(
        Vacancy(
            id=next(vacancy_ids, None),
            project_id=batch.project_id,
            item_id=item.pk,
            priority=priority_of(item),
        )
        for item in items
        for _ in range(item.copies)
    )
    for chunk in chunks(item.pk for item in items) if batch.number is not None else ():
        tallies.add(batch.project_id, counting.of_items(Item.objects.filter(pk__in=chunk)))
    return items


def add_labelled(
    *, batch: Batch, labelled: Sequence[tuple[Sentence, Sequence[Span], frozenset[str]]]
) -> None:
    """Sentences whose spans come from a file, each with the labels that it is complete for."""
    item_ids = insert_rows(
        Item(batch=batch, status=Item.Status.CORRECTED),
        sentence=[sentence.pk for sentence, _, _ in labelled],
        characters=[sentence.length for sentence, _, _ in labelled],
    )
    author_id = batch.upload.created_by_id if batch.upload else None
    insert_rows(
        Revision(author_id=author_id, kind=Revision.Kind.IMPORT, upload=batch.upload),
        item=item_ids,
        spans=[stored_form(spans) for _, spans, _ in labelled],
        labels=[labels for _, _, labels in labelled],
    )
    only_revision = Revision.objects.filter(item=OuterRef("pk")).values("pk")[:1]
    Item.objects.filter(pk__in=item_ids).update(current=Subquery(only_revision))
    found = [
        (item_id, sentence.text, span)
        for item_id, (sentence, spans, _) in zip(item_ids, labelled, strict=True)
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
    refresh_statistics(Batch, Item, Vacancy, Mention)
    tallies.add(batch.project_id, counting.of_items(batch.items.all()))


def withdraw_batch(batch: Batch) -> None:
    """Hides a published batch, to be discarded. Call with the project locked."""
    tallies.add(batch.project_id, -counting.of_items(batch.items.all()))
    batch.number = None
    batch.save(update_fields=["number"])


def add_item(batch: Batch, sentence: Sentence, **terms: Any) -> Item:
    item = batch.items.create(sentence=sentence, characters=sentence.length, **terms)
    tallies.add(batch.project_id, counting.of_item(item))
    return item


def untouched(items: QuerySet[Item]) -> QuerySet[Item]:
    """The seeds that only wait, and that nobody has been shown."""
    return items.filter(
        ~Exists(Assignment.objects.filter(item=OuterRef("pk"))),
        ~Exists(Revision.objects.filter(item=OuterRef("pk"))),
        batch__purpose=Purpose.SEED,
        status=Item.Status.OPEN,
        pass_number=0,
    )


def merely_waiting(items: QuerySet[Item]) -> QuerySet[Item]:
    """The untouched ones that nobody has asked for, by a search or with their document."""
    is_asked_for = Vacancy.objects.filter(item=OuterRef("pk"), priority__lt=Vacancy.Priority.SEED)
    return untouched(items).filter(~Exists(is_asked_for))


def out_of_turn(items: QuerySet[Item]) -> QuerySet[Item]:
    """Those that leave their batch if they are read with their document.

    Answered early, they would make a random sample lean towards that document.
    """
    return untouched(items).exclude(batch__strategy__in=Batch.RUNNING_TEXT)


def lock(items: QuerySet[Item]) -> list[int]:
    """With their vacancies, so that nobody is given one meanwhile. Ask again what they are."""
    locked = items.order_by("pk").select_for_update(of=["self"], no_key=True)
    ids = list(locked.values_list("pk", flat=True))
    for chunk in chunks(ids):
        list(Vacancy.objects.filter(item__in=chunk).select_for_update().values("pk"))
    return ids


def take_over(batch: Batch, items: QuerySet[Item]) -> None:
    """Moves locked items from one published batch into another, where they have highlights."""
    moving = Item.objects.filter(pk__in=list(items.values_list("pk", flat=True)))
    before = counting.of_items(moving)
    moving.update(batch=batch, blind=False)
    tallies.add(batch.project_id, counting.of_items(moving) - before)


def review_batch(project: Project) -> Batch:
    """Call with the project locked. Only the newest batch grows, so that seed sets stay nested."""
    seeds = project.batches.filter(purpose=Purpose.SEED, number__isnull=False)
    newest = seeds.order_by("number").last()
    if newest and newest.strategy == Batch.REVIEW:
        return newest
    batch = project.batches.create(purpose=Purpose.SEED, strategy=Batch.REVIEW)
    publish_batch(batch)
    return batch


def item_for_reading(project: Project, sentence: Sentence) -> Item:
    """The locked item on which to store what a person says of a sentence that they chose to read.

    Call with the corpus locked, and settle the item afterwards.
    """
    drawn = Item.objects.filter(sentence=sentence)
    if not (ids := lock(drawn)):
        return add_item(review_batch(project), sentence)
    if out_of_turn(drawn).exists():
        take_over(review_batch(project), drawn)
    return lock_item(ids[0])


@contextmanager
def recounting_documents(project: Project, part_ids: Collection[int]) -> Iterator[None]:
    """Around a change to these rows' domains or sentences, by which corrections are added up."""
    items = Item.objects.filter(sentence__document__in=part_ids, batch__number__isnull=False)
    lock(items)
    before = counting.of_items(items)
    yield
    tallies.add(project.pk, counting.of_items(items) - before)


def delete_items(project: Project, items: QuerySet[Item]) -> None:
    """For items that nobody has worked on. The labels of a file go with them."""
    while ids := list(items.values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        some = Item.objects.filter(pk__in=ids)
        with transaction.atomic():
            tallies.add(project.pk, -counting.of_items(some.exclude(batch__number=None)))
            Revision.objects.filter(item__in=ids).delete()
            some.delete()
        let_others_write()


def discard_batch(batch: Batch) -> None:
    """For a batch that is not published and that nobody has worked on."""
    delete_items(batch.project, batch.items.all())
    batch.delete()


@transaction.atomic
def delete_if_empty(project: Project, batch_ids: Collection[int]) -> None:
    """A file's own batch stays, as does one to which undoing an import would give items back."""
    if not batch_ids:
        return
    project.lock()
    owed = [pk for moved in project.uploads.values_list("moved_items", flat=True) for pk in moved]
    drawn = project.batches.filter(pk__in=batch_ids, upload=None).exclude(pk__in=owed)
    drawn = drawn.exclude(number=None)
    drawn.filter(~Exists(Item.objects.filter(batch=OuterRef("pk")))).delete()
