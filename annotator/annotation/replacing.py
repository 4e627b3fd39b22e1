"""Puts newly chosen sentences in the place of those that nobody has been shown."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.annotation.batches import delete_items, lock, queue_sentences
from annotator.annotation.blinding import blind_held_out, blind_room_of
from annotator.annotation.drawing import Candidate
from annotator.annotation.models import Batch, Item, Vacancy
from annotator.annotation.selecting import characters_of, choosable, unshown
from annotator.common.bulk import chunks
from annotator.projects.models import Project
from models_engine.method.selection import take


def replace_unshown(*, project: Project, sentence_ids: Sequence[int]) -> int:
    """Call with the project locked. Gives the number of sentences that are new to the queue.

    Each batch keeps its size and its place in the queue. The new sentences come first, in order.
    """
    chosen = _still_choosable(project, sentence_ids)
    released = _lock_items_that_give_way(project, chosen)
    old = {item.sentence_id: item for items in released.values() for item in items}
    # A student may have taken one of the chosen sentences before the lock.
    free = {c.id: c for c in _still_choosable(project, list(dict.fromkeys([*sentence_ids, *old])))}
    wanted = {batch: sum(item.characters for item in items) for batch, items in released.items()}
    places = {batch: _remove(project, items) for batch, items in released.items()}
    waiting, new = iter(free.values()), 0
    for batch in released:
        # Whole sentences overshoot a little, which must not add up over the selections.
        room = batch.characters - characters_of(batch.items.all())
        taken = take(waiting, min(wanted[batch], room))
        new += sum(candidate.id not in old for candidate in taken)
        items = queue_sentences(
            batch=batch,
            lengths=[(candidate.id, candidate.length) for candidate in taken],
            places=places[batch],
        )
        blind_held_out(items, blind_room_of(project))
    return new


def _still_choosable(project: Project, sentence_ids: Sequence[int]) -> list[Candidate]:
    sentences = choosable(project, unshown(project)).values_list(*Candidate._fields)
    found = {
        row[0]: row for chunk in chunks(sentence_ids) for row in sentences.filter(pk__in=chunk)
    }
    return [Candidate(*found[pk]) for pk in sentence_ids if pk in found]


def _lock_items_that_give_way(
    project: Project, chosen: Sequence[Candidate]
) -> dict[Batch, list[Item]]:
    """As much of the queue as was chosen, and the chosen sentences that wait further back."""
    room = sum(candidate.length for candidate in chosen)
    chosen_ids = {candidate.id for candidate in chosen}
    queue = project.vacancies.filter(item__in=unshown(project)).order_by("id")
    item_ids = set()
    for item_id, sentence_id, length in queue.values_list(
        "item", "item__sentence", "item__characters"
    ).iterator(20_000):
        if item_id not in item_ids and (room > 0 or sentence_id in chosen_ids):
            item_ids.add(item_id)
            room -= length
    by_batch = defaultdict(list)
    for chunk in chunks(sorted(item_ids)):
        lock(Item.objects.filter(pk__in=chunk))
        for item in unshown(project).filter(pk__in=chunk).order_by("id"):
            by_batch[item.batch_id].append(item)
    batches = project.batches.filter(pk__in=by_batch).order_by("number")
    return {batch: by_batch[batch.pk] for batch in batches}


def _remove(project: Project, items: Sequence[Item]) -> list[int]:
    """Gives the places in the queue that are now free."""
    places: list[int] = []
    for chunk in chunks(item.pk for item in items):
        places += Vacancy.objects.filter(item__in=chunk).values_list("pk", flat=True)
        delete_items(project, Item.objects.filter(pk__in=chunk))
    return sorted(places)
