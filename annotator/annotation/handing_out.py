"""Queues whole documents for correction, in the order of their text."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone

from annotator.annotation import batches
from annotator.annotation.assigning import free_vacancies
from annotator.annotation.drawing import Candidate
from annotator.annotation.models import Batch, Handout, Item, Purpose, Vacancy
from annotator.common.bulk import chunks
from annotator.common.inserting import insert_rows, refresh_statistics
from annotator.projects.models import Project

Priority = Vacancy.Priority


def stage(batch: Batch, sentences: Sequence[Candidate]) -> None:
    """Items for those that have none. They get their places in the queue with all the others."""
    items = Item.objects.filter(sentence__in=[sentence.id for sentence in sentences])
    drawn = set(items.values_list("sentence", flat=True))
    new = [sentence for sentence in sentences if sentence.id not in drawn]
    insert_rows(
        Item(batch=batch),
        sentence=[sentence.id for sentence in new],
        characters=[sentence.length for sentence in new],
        copies=[batches.copies_of(batch, sentence.id) for sentence in new],
    )


def hand_out(
    batch: Batch, document_ids: Sequence[int], sentences: Sequence[Candidate], user: User | None
) -> list[Item]:
    """Call with the project locked. Gives the items that now wait for the `user`, or for anyone.

    The staged batch is published, or deleted if no sentence joins it.
    """
    project, queued = batch.project, []
    batches.publish_batch(batch)
    for chunk in chunks(sentence.id for sentence in sentences):
        seeds = Item.objects.filter(sentence__in=chunk, batch__purpose=Purpose.SEED)
        ids = batches.lock(seeds)
        staged = seeds.filter(batch=batch, vacancies=None).in_bulk()
        batches.take_over(batch, batches.out_of_turn(seeds))
        again = Item.objects.in_bulk(_unqueue(project, ids, user))
        by_sentence = {item.sentence_id: item for item in (staged | again).values()}
        in_order = [by_sentence[pk] for pk in chunk if pk in by_sentence]
        _queue(project, in_order, Priority.OWN_DOCUMENT if user else Priority.DOCUMENT, user)
        _queue(project, [item for item in staged.values() if item.copies > 1], Priority.SEED)
        queued += in_order
    refresh_statistics(Vacancy)
    Handout.objects.bulk_create(
        (Handout(project=project, document_id=pk, user=user) for pk in document_ids),
        update_conflicts=True,
        unique_fields=["document"],
        update_fields=["user"],
    )
    if not batch.items.exists():
        batch.number = None
        batch.delete()
    return queued


def _unqueue(project: Project, item_ids: Sequence[int], user: User | None) -> list[int]:
    """Takes one vacancy of each item out of the queue, if there is one that the user could fill.

    What was sent back keeps its place. What was somebody else's document leaves their desk.
    """
    now = timezone.now()
    vacancies = project.vacancies.filter(item__in=item_ids).exclude(priority=Priority.SENT_BACK)
    given = vacancies.filter(priority=Priority.OWN_DOCUMENT)
    if user:
        given = given.exclude(assignment__user=user)
    given.update(priority=Priority.DOCUMENT, reserved_for=None, assignment=None, free_at=now)
    free = vacancies.filter(reserved_for=None, free_at__lte=now)
    if user:
        free = free.filter(pk__in=free_vacancies(project, user, now).filter(item__in=item_ids))
    foremost = dict(free.order_by("-priority", "-pk").values_list("item", "pk"))
    Vacancy.objects.filter(pk__in=foremost.values()).delete()
    return list(foremost)


def _queue(
    project: Project, items: Sequence[Item], priority: int, user: User | None = None
) -> None:
    template = Vacancy(project=project, priority=priority, reserved_for=user)
    insert_rows(template, item=[item.pk for item in items])
