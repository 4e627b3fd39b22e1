"""How far the work has come, by batch and by person."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from annotator.annotation.assigning import free_slots, open_work
from annotator.annotation.models import Assignment, Item
from annotator.annotation.selectors import items_of
from annotator.projects.models import Membership, Project

_DAYS_SHOWN = 30
_SUBMITTED = Q(state=Assignment.State.SUBMITTED)
_WORK = {
    "sentences": Count("pk", filter=_SUBMITTED),
    "characters": Sum("item__characters", filter=_SUBMITTED, default=0),
    "timed_characters": Sum("item__characters", filter=_SUBMITTED & Q(active_ms__gt=0), default=0),
    "total_ms": Sum("active_ms", default=0),
    "skipped": Count("pk", filter=Q(state=Assignment.State.SKIPPED)),
    "last_at": Max("finished_at"),
}


def batch_progress(project: Project) -> list[dict[str, Any]]:
    """Each batch, with the corrected characters of the nested set that it completes."""
    sentences: dict[int, Counter[str]] = defaultdict(Counter)
    characters: dict[int, Counter[str]] = defaultdict(Counter)
    groups = items_of(project).exclude(status=Item.Status.RETIRED).values_list("batch", "status")
    for batch_id, status, count, length in groups.annotate(
        count=Count("*"), length=Sum("characters")
    ):
        sentences[batch_id][status], characters[batch_id][status] = count, length
    nested: Counter[str] = Counter()
    rows = []
    for batch in project.batches.exclude(number=None).order_by("number"):
        corrected = sum(characters[batch.pk][status] for status in Item.SETTLED)
        nested[batch.purpose] += corrected
        rows.append(
            {
                "id": batch.pk,
                "purpose": batch.purpose,
                "number": batch.number,
                "strategy": batch.strategy,
                "sentences": sentences[batch.pk].total(),
                "characters": characters[batch.pk].total(),
                "corrected_sentences": sum(sentences[batch.pk][s] for s in Item.SETTLED),
                "corrected_characters": corrected,
                "disputed": sentences[batch.pk][Item.Status.DISPUTED],
                "skipped": sentences[batch.pk][Item.Status.SKIPPED],
                "set_characters": nested[batch.purpose],
            }
        )
    return rows


def member_progress(project: Project) -> list[dict[str, Any]]:
    work = {row["user"]: row for row in project.assignments.values("user").annotate(**_WORK)}
    rows = [
        {
            "id": member.pk,
            "username": member.user.username,
            "name": member.name,
            "role": member.role,
            "active": member.active,
            "left_out": member.left_out,
            **_terms(member),
            **_summary(work.get(member.user_id, {})),
        }
        for member in project.memberships.select_related("user")
    ]
    return [row | {"overdue": _is_overdue(row)} for row in rows]


def _is_overdue(row: dict[str, Any]) -> bool:
    is_late = row["deadline"] is not None and row["deadline"] < timezone.localdate()
    return is_late and row["characters"] < (row["quota"] or 0)


def own_progress(membership: Membership) -> dict[str, Any]:
    project, user = membership.project, membership.user
    mine = project.assignments.filter(user=user)
    days = _by_day(mine)
    today = next((day for day in days if day["date"] == timezone.localdate()), {})
    waiting = free_slots(project, user).values("item").distinct().count()
    return {
        **_summary(mine.aggregate(**_WORK)),
        **_terms(membership),
        "today": {name: today.get(name, 0) for name in ("sentences", "characters")},
        "days": days,
        "waiting": waiting + open_work(project, user).count(),
    }


def _by_day(assignments: QuerySet[Assignment]) -> list[dict[str, Any]]:
    recent = assignments.filter(finished_at__gt=timezone.now() - timedelta(days=_DAYS_SHOWN))
    days = recent.values(date=TruncDate("finished_at")).annotate(**_WORK).order_by("date")
    return [{"date": day["date"], **_summary(day)} for day in days]


def _terms(membership: Membership) -> dict[str, Any]:
    return {"quota": membership.quota, "deadline": membership.deadline}


def _summary(work: Mapping[str, Any]) -> dict[str, Any]:
    active_ms = int(work.get("total_ms", 0))
    return {
        **{name: work.get(name, 0) for name in ("sentences", "characters", "skipped")},
        "last_at": work.get("last_at"),
        "active_ms": active_ms,
        "characters_per_hour": (
            round(work["timed_characters"] * 3_600_000 / active_ms) if active_ms else None
        ),
    }
