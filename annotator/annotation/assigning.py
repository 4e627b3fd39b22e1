"""Hands out sentences so that nobody gets another's."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.dispatch import Signal
from django.utils import timezone

from annotator.annotation.highlights import machine_tags
from annotator.annotation.models import Assignment, Revision, Slot
from annotator.annotation.selectors import work_of
from annotator.projects.models import Membership, Project
from models_engine.text.spans import spans_to_json

HUMAN_SOURCE = "person"
"""The source of highlights that are an earlier correction."""

work_chosen = Signal()
"""Sent with ``membership`` and ``work``, a list of slots with their unsaved assignments.
A receiver may replace entries."""


def open_work(project: Project, user: User) -> QuerySet[Assignment]:
    mine = project.assignments.filter(user=user, finished_at=None, slot__isnull=False)
    return mine.order_by("id")


def free_slots(project: Project, user: User) -> QuerySet[Slot]:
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
    return project.slots.filter(
        Q(reserved_for=None) | Q(reserved_for=user),
        ~Exists(seen),
        ~Exists(answered),
        free_at__lte=timezone.now(),
        item__batch__number__isnull=False,
    )


@transaction.atomic
def top_up(*, membership: Membership, count: int) -> QuerySet[Assignment]:
    """The member's open work, with its leases renewed, topped up to `count`."""
    project, user = membership.project, membership.user
    # Two tabs of one person take turns.
    list(Membership.objects.select_for_update(no_key=True).filter(pk=membership.pk).values("pk"))
    lease_end = timezone.now() + timedelta(minutes=project.lease_minutes)
    mine = Slot.objects.filter(assignment__in=open_work(project, user))
    wanted = count - mine.update(free_at=lease_end)
    room = _room_in_quota(membership)
    if wanted == count > 0:
        _wait_for_the_queue(project, user)
    while wanted > 0 and (slots := _lock_free_slots(project, user, wanted, room)):
        work = list(zip(slots, _unsaved_assignments(project, user, slots), strict=True))
        work_chosen.send(Membership, membership=membership, work=work)
        Assignment.objects.bulk_create(assignment for _, assignment in work)
        for slot, assignment in work:
            slot.assignment, slot.free_at = assignment, lease_end
        slots = [slot for slot, _ in work]
        Slot.objects.bulk_update(slots, ["assignment", "free_at"])
        wanted -= len(slots)
        room -= sum(slot.item.characters for slot in slots)
    return open_work(project, user)


def _wait_for_the_queue(project: Project, user: User) -> None:
    """A round of selection may hold all free slots for a moment, which is not the end of the work.

    Call this while holding no slot, so that nobody can be waiting for us.
    """
    free = free_slots(project, user).order_by("priority", "id").values("pk")
    if not free.select_for_update(skip_locked=True, of=["self"])[:1]:
        list(free.select_for_update(of=["self"])[:1])


def _room_in_quota(membership: Membership) -> float:
    if membership.quota is None:
        return float("inf")
    held = open_work(membership.project, membership.user)
    taken = held.aggregate(sum=Sum("item__characters", default=0))["sum"]
    return membership.quota - work_of(membership)["characters"] - taken


def _lock_free_slots(project: Project, user: User, most: int, room: float) -> list[Slot]:
    free = free_slots(project, user).select_for_update(skip_locked=True, of=["self"])
    by_item: dict[int, Slot] = {}
    for slot in free.select_related("item__sentence", "item__current").order_by("priority", "id")[
        :most
    ]:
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
