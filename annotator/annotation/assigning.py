"""Hands out sentences so that nobody gets another's."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.annotation.highlights import machine_tags
from annotator.annotation.models import Assignment, Revision, Slot
from annotator.annotation.selectors import queue_of, work_of
from annotator.common.bulk import chunks
from annotator.common.compiled import compiled_once, update_rows
from annotator.projects.models import Membership, Project
from models_engine.text.spans import spans_to_json

HUMAN_SOURCE = "person"
"""The source of highlights that are an earlier correction."""

work_chosen = Signal()
"""Sent with ``membership`` and ``work``, a list of slots with their unsaved assignments.
A receiver may replace entries."""


def open_work(project: Any, user: Any) -> QuerySet[Assignment]:
    mine = Assignment.objects.filter(project=project, user=user, finished_at=None)
    return mine.filter(slot__isnull=False).order_by("id")


def free_slots(project: Any, user: Any, now: Any) -> QuerySet[Slot]:
    """What this person could be given: nothing that they hold, or dealt with in this round."""
    seen = Assignment.objects.filter(
        ~Q(state=Assignment.State.OPEN) | Q(slot__isnull=False),
        item=OuterRef("item"),
        round=OuterRef("item__round"),
        user=user,
    )
    # An answer that was carried over from a mended sentence has no assignment.
    answered = Revision.objects.filter(
        item=OuterRef("item"), round=OuterRef("item__round"), author=user, kind=Revision.Kind.ANSWER
    )
    return Slot.objects.filter(
        _is_open_to(user, now),
        ~Exists(seen),
        ~Exists(answered),
        project=project,
        item__batch__number__isnull=False,
    )


def _is_open_to(user: Any, now: Any) -> Q:
    return (Q(reserved_for=None) | Q(reserved_for=user)) & Q(free_at__lte=now)


def free_sentence_count(project: Project, user: User) -> int:
    """The sentences of `free_slots`, whose costly tests only those need that the person has met."""
    now, state = timezone.now(), Assignment.State
    answers = user.revisions.filter(kind__in=[Revision.Kind.ANSWER, Revision.Kind.CHECK])
    mine = project.assignments.filter(user=user)
    unanswered = mine.filter(Q(finished_at=None) | Q(state=state.SKIPPED))
    queued = project.slots.values_list("item", flat=True)
    met = {
        *queued.filter(item__in=answers.values("item")),
        *queued.filter(item__in=unanswered.values("item")),
    }
    others = queue_of(project).filter(_is_open_to(user, now)).values_list("item")
    count = others.distinct().count()
    for chunk in chunks(met):
        free = free_slots(project, user, now).values_list("item")
        count += len(set(free.filter(item__in=chunk))) - len(set(others.filter(item__in=chunk)))
    return count


@compiled_once
def _lock_member(membership: Any) -> QuerySet[Membership, int]:
    locked = Membership.objects.select_for_update(no_key=True)
    return locked.filter(pk=membership).values_list("pk", flat=True)


@compiled_once
def _held(project: Any, user: Any) -> QuerySet[Assignment, tuple[int, int]]:
    return open_work(project, user).values_list("pk", "item__characters")


@compiled_once
def _lock_free_slots(project: Any, user: Any, now: Any) -> QuerySet[Slot]:
    free = free_slots(project, user, now).select_for_update(skip_locked=True, of=["self"])
    return free.select_related("item__sentence", "item__current").order_by("priority", "id")


@compiled_once
def _open_work_in_full(project: Any, user: Any) -> QuerySet[Assignment]:
    return open_work(project, user).select_related("item__sentence")


@transaction.atomic
def top_up(*, membership: Membership, count: int) -> list[Assignment]:
    """The member's open work, with its leases renewed, topped up to `count`."""
    project, user = membership.project, membership.user
    _lock_member(membership.pk)  # Two tabs of one person take turns.
    lease_end = timezone.now() + timedelta(minutes=project.lease_minutes)
    held = dict(_held(project.pk, user.pk))
    renewed = Slot.objects.filter(assignment__in=held).update(free_at=lease_end) if held else 0
    wanted, room = count - renewed, _room_in_quota(membership) - sum(held.values())
    while wanted > 0:
        free = _lock_free_slots(project.pk, user.pk, timezone.now(), limit=wanted)
        if not free and wanted == count:
            _wait_for_the_queue(project, user)
            free = _lock_free_slots(project.pk, user.pk, timezone.now(), limit=wanted)
        if not (slots := _one_for_each_item(free, room)):
            break
        work = list(zip(slots, _unsaved_assignments(project, user, slots), strict=True))
        work_chosen.send(Membership, membership=membership, work=work)
        Assignment.objects.bulk_create(assignment for _, assignment in work)
        for slot, assignment in work:
            slot.assignment, slot.free_at = assignment, lease_end
        slots = [slot for slot, _ in work]
        update_rows(slots, ["assignment", "free_at"])
        wanted -= len(slots)
        room -= sum(slot.item.characters for slot in slots)
    return _open_work_in_full(project.pk, user.pk)


def _wait_for_the_queue(project: Project, user: User) -> None:
    """A round of selection may hold all free slots for a moment, which is not the end of the work.

    Call this while holding no slot, so that nobody can be waiting for us.
    """
    free = free_slots(project, user, timezone.now()).order_by("priority", "id").values("pk")
    list(free.select_for_update(of=["self"])[:1])


def _room_in_quota(membership: Membership) -> float:
    if membership.quota is None:
        return float("inf")
    return membership.quota - work_of(membership)["characters"]


def _one_for_each_item(slots: list[Slot], room: float) -> list[Slot]:
    by_item: dict[int, Slot] = {}
    for slot in slots:
        is_own_work = slot.reserved_for_id is not None
        if slot.item_id not in by_item and (room > 0 or is_own_work):
            by_item[slot.item_id] = slot
            room -= slot.item.characters
    return list(by_item.values())


def _unsaved_assignments(project: Project, user: User, slots: list[Slot]) -> list[Assignment]:
    machine = machine_tags(project, [slot.item.sentence for slot in slots])
    assignments = []
    for slot, (spans, source) in zip(slots, machine, strict=True):
        item = slot.item
        if item.blind:
            spans, source = [], ""
        elif item.current and item.current.round < item.round:
            spans, source = item.current.tags, HUMAN_SOURCE
        assignments.append(
            Assignment(
                project=project,
                item=item,
                user=user,
                round=item.round,
                shown=spans_to_json(spans),
                shown_source=source,
                note=slot.note,
            )
        )
    return assignments


def release_work(*, project: Project, user: User) -> None:
    """Frees what this person holds, or was meant to get, for the others."""
    project.slots.filter(assignment__user=user, assignment__is_check=True).delete()
    project.slots.filter(assignment__user=user).update(assignment=None, free_at=timezone.now())
    project.slots.filter(reserved_for=user).update(reserved_for=None)
