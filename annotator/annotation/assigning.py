"""Hands out sentences so that nobody gets another's."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.annotation.life import annotators
from annotator.annotation.models import Assignment, Item, Revision, SpanFix, Vacancy
from annotator.annotation.opinions import verdict
from annotator.annotation.selectors import queue_of, work_of
from annotator.annotation.settling import histories, open_to_all
from annotator.annotation.splits import EVALUATION, in_use
from annotator.annotation.tags import PERSON, Place, Reading, TagReader, Tags
from annotator.common.bulk import chunks, update_rows
from annotator.projects.models import Membership, Project
from models_engine.text.spans import spans_to_json

Offers = list[tuple[Vacancy, Assignment]]
"""Vacancies, each with the unsaved assignment that would take it."""


def open_work(project: Project, user: User) -> QuerySet[Assignment]:
    mine = Assignment.objects.filter(project=project, user=user, finished_at=None)
    return mine.filter(vacancy__isnull=False).order_by("id")


def free_vacancies(project: Project, user: User, now: datetime) -> QuerySet[Vacancy]:
    """What this person could be given: nothing that they hold, or dealt with in this pass."""
    seen = Assignment.objects.filter(
        ~Q(state=Assignment.State.OPEN) | Q(vacancy__isnull=False),
        item=OuterRef("item"),
        pass_number=OuterRef("item__pass_number"),
        user=user,
    )
    # An answer that was carried over from a mended sentence has no assignment.
    answered = Revision.objects.filter(
        item=OuterRef("item"),
        pass_number=OuterRef("item__pass_number"),
        author=user,
        kind=Revision.Kind.ANSWER,
    )
    return in_use(project, Vacancy.objects.all(), "item__sentence").filter(
        _is_open_to(user, now),
        ~Exists(seen),
        ~Exists(answered),
        project=project,
        item__batch__number__isnull=False,
    )


def _is_open_to(user: User, now: datetime) -> Q:
    return (Q(reserved_for=None) | Q(reserved_for=user)) & Q(free_at__lte=now)


def free_sentence_count(project: Project, user: User) -> int:
    """The sentences of `free_vacancies`. Only those that the person has met need its tests."""
    now, state = timezone.now(), Assignment.State
    answers = user.revisions.filter(kind__in=[Revision.Kind.ANSWER, Revision.Kind.CHECK])
    mine = project.assignments.filter(user=user)
    unanswered = mine.filter(Q(finished_at=None) | Q(state=state.SKIPPED))
    queued = project.vacancies.values_list("item", flat=True)
    met = {
        *queued.filter(item__in=answers.values("item")),
        *queued.filter(item__in=unanswered.values("item")),
    }
    others = queue_of(project).filter(_is_open_to(user, now)).values_list("item")
    count = others.distinct().count()
    for chunk in chunks(met):
        free = free_vacancies(project, user, now).values_list("item")
        count += len(set(free.filter(item__in=chunk))) - len(set(others.filter(item__in=chunk)))
    return count


@transaction.atomic
def top_up(
    *, membership: Membership, count: int, mix: Callable[[Membership, Offers], Offers]
) -> list[Assignment]:
    """The member's open work, with its leases renewed, topped up to `count`.

    `mix` may put other offers in the place of some.
    """
    project, user = membership.project, membership.user
    # The lock makes two tabs of one person take turns.
    if not annotators(project).select_for_update(no_key=True).filter(pk=membership.pk):
        return []
    lease_end = timezone.now() + timedelta(minutes=project.lease_minutes)
    held = dict(open_work(project, user).values_list("pk", "item__characters"))
    renewed = Vacancy.objects.filter(assignment__in=held).update(free_at=lease_end) if held else 0
    wanted, room = count - renewed, _room_in_quota(membership) - sum(held.values())
    while wanted > 0:
        free = _lock_free_vacancies(project, user, wanted)
        if not free and wanted == count:
            _wait_for_the_queue(project, user)
            free = _lock_free_vacancies(project, user, wanted)
        if not (vacancies := _one_for_each_item(free, room)):
            break
        assignments = _unsaved_assignments(project, user, [each.item for each in vacancies])
        offers = mix(membership, list(zip(vacancies, assignments, strict=True)))
        Assignment.objects.bulk_create(assignment for _, assignment in offers)
        for vacancy, assignment in offers:
            vacancy.assignment, vacancy.free_at = assignment, lease_end
        vacancies = [vacancy for vacancy, _ in offers]
        update_rows(vacancies, ["assignment", "free_at"])
        wanted -= len(vacancies)
        room -= sum(vacancy.item.characters for vacancy in vacancies)
    return list(open_work(project, user).select_related("item__sentence", "item__batch"))


def _in_turn(project: Project, user: User) -> QuerySet[Vacancy]:
    return free_vacancies(project, user, timezone.now()).order_by("priority", "id")


def _lock_free_vacancies(project: Project, user: User, count: int) -> list[Vacancy]:
    free = _in_turn(project, user).select_for_update(skip_locked=True, of=["self"])
    return list(free.select_related("item__sentence", "item__batch")[:count])


def _wait_for_the_queue(project: Project, user: User) -> None:
    """A new selection may hold all free vacancies for a moment, which is not the end of the work.

    Call this while holding none, so that nobody can be waiting for us.
    """
    list(_in_turn(project, user).values("pk").select_for_update(of=["self"])[:1])


def _room_in_quota(membership: Membership) -> float:
    if membership.quota is None:
        return float("inf")
    return membership.quota - work_of(membership)["characters"]


def _one_for_each_item(vacancies: list[Vacancy], room: float) -> list[Vacancy]:
    by_item: dict[int, Vacancy] = {}
    for vacancy in vacancies:
        is_own_work = vacancy.reserved_for_id is not None
        if vacancy.item_id not in by_item and (room > 0 or is_own_work):
            by_item[vacancy.item_id] = vacancy
            room -= vacancy.item.characters
    return list(by_item.values())


def _unsaved_assignments(project: Project, user: User, items: list[Item]) -> list[Assignment]:
    reader, last_fix = TagReader(project), _last_fix_in(items)
    earlier = _earlier_readings(project, items)
    found = reader.read([(Place.of(item.sentence), earlier.get(item.pk)) for item in items])
    assignments = []
    for item, tags in zip(items, found, strict=True):
        is_aided = tags.source != PERSON and not item.blind
        is_shown = not item.blind or _needs_earlier_tags(item, tags)
        assignments.append(
            Assignment(
                project=project,
                item=item,
                user=user,
                pass_number=item.pass_number,
                shown=spans_to_json(tags.spans) if is_shown else [],
                shown_source=tags.source if is_shown else "",
                guessed=spans_to_json(tags.spans) if is_aided else None,
                labels=reader.in_force,
                adds_labels=item.adds_labels,
                last_fix=last_fix,
                note=item.note,
            )
        )
    return assignments


def _needs_earlier_tags(item: Item, tags: Tags) -> bool:
    """Students see the answer of a blind dev or test sentence only to add to it."""
    is_secret = item.batch.purpose in EVALUATION and not tags.unchecked
    return tags.source == PERSON and not is_secret


def _last_fix_in(items: list[Item]) -> int:
    """Ask before reading their tags, so that a fix that lands in between counts as unseen."""
    fixes = SpanFix.objects.filter(sentence__in=[item.sentence_id for item in items])
    return fixes.aggregate(last=Max("pk", default=0))["last"]


def _earlier_readings(project: Project, items: list[Item]) -> dict[int, Reading]:
    """By item id. Nobody is shown another's answer of the same pass."""
    again = [item for item in items if item.pass_number]
    found = histories(project, again)
    return {
        item.pk: Reading.of(revision, item)
        for item in again
        if (revision := verdict(found[item.pk].before(item.pass_number).opinions).revision)
    }


def unreachable_items(project: Project) -> QuerySet[Item]:
    """Those that want an answer from somebody new, when every annotator has met them."""
    people = set(annotators(project).values_list("user", flat=True))
    wanted = queue_of(project).filter(assignment=None).values("item")
    if not people:
        return Item.objects.filter(pk__in=wanted).order_by("id")
    in_this_pass = {"item__in": wanted, "pass_number": F("item__pass_number")}
    finished = Assignment.objects.filter(**in_this_pass).exclude(state=Assignment.State.OPEN)
    answers = Revision.objects.filter(**in_this_pass, kind=Revision.Kind.ANSWER).order_by()
    pairs = {*finished.values_list("item", "user"), *answers.values_list("item", "author")}
    met = Counter(item_id for item_id, user_id in pairs if user_id in people)
    return Item.objects.filter(pk__in=[pk for pk in met if met[pk] == len(people)]).order_by("id")


def release_work(*, project: Project, user: User) -> None:
    """Frees what this person holds, or was meant to get, for the others."""
    project.vacancies.filter(assignment__user=user, assignment__is_check=True).delete()
    project.vacancies.filter(assignment__user=user).update(assignment=None, free_at=timezone.now())
    project.vacancies.filter(reserved_for=user).update(reserved_for=None)
    open_to_all(project.vacancies.all())
    project.handouts.filter(user=user).update(user=None)
