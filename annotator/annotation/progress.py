"""How far the work has come, by batch and by person."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotator.annotation import counting, tallies
from annotator.annotation.assigning import free_sentence_count, open_work
from annotator.annotation.life import is_annotator
from annotator.annotation.models import Assignment, Item
from annotator.annotation.presenting import with_details
from annotator.annotation.selectors import work_of
from annotator.annotation.sizes import in_review, settled, sizes_in_use
from annotator.common.paging import Counted
from annotator.projects.models import Membership, Project
from annotator.projects.stand_ins import login_of

_DAYS_SHOWN = 30


def batch_progress(project: Project) -> list[dict[str, Any]]:
    """Each batch, with the corrected characters of the nested set that it completes."""
    nested: Counter[str] = Counter()
    rows = []
    for batch, sentences, characters in sizes_in_use(project):
        del sentences[Item.Status.RETIRED], characters[Item.Status.RETIRED]
        corrected = settled(characters)
        nested[batch.purpose] += corrected
        rows.append(
            {
                "id": batch.pk,
                "purpose": batch.purpose,
                "number": batch.number,
                "strategy": batch.strategy,
                "sentences": sentences.total(),
                "characters": characters.total(),
                "corrected_sentences": settled(sentences),
                "corrected_characters": corrected,
                "disputed": in_review(sentences),
                "skipped": sentences[Item.Status.SKIPPED],
                "set_characters": nested[batch.purpose],
            }
        )
    return rows


def member_progress(project: Project) -> list[dict[str, Any]]:
    work = tallies.read(project.pk, counting.MEMBER)
    last_at = Subquery(_finished(project, OuterRef("user")).values("finished_at")[:1])
    rows = [
        {
            "id": member.pk,
            "username": login_of(member.user.username),
            "name": member.name,
            "role": member.role,
            "active": member.active,
            "has_left": member.has_left,
            "left_out": member.left_out,
            **_terms(member),
            **_summary(work[str(member.user_id)]),
            "last_at": member.last_at,
        }
        for member in project.memberships.select_related("user").annotate(last_at=last_at)
    ]
    return [row | {"overdue": _is_overdue(row)} for row in rows]


def _is_overdue(row: dict[str, Any]) -> bool:
    is_late = row["deadline"] is not None and row["deadline"] < timezone.localdate()
    return is_late and row["characters"] < (row["quota"] or 0)


def _finished(project: Project, user: int | OuterRef) -> QuerySet[Assignment]:
    mine = project.assignments.filter(user=user, finished_at__isnull=False)
    return mine.order_by("-finished_at", "-id")


def finished_work(membership: Membership) -> Counted:
    """The member's submitted and skipped sentences, newest first."""
    work = work_of(membership)
    rows = with_details(_finished(membership.project, membership.user_id)).prefetch_related("flags")
    return Counted(rows, work["sentences"] + work["skipped"])


def own_progress(membership: Membership) -> dict[str, Any]:
    project, user = membership.project, membership.user
    days = recent_days(membership, _DAYS_SHOWN)
    today = next((day for day in days if day["date"] == timezone.localdate()), {})
    last_at = _finished(project, user.pk).values_list("finished_at", flat=True).first()
    waiting = free_sentence_count(project, user) if is_annotator(membership) else 0
    return {
        **_summary(work_of(membership)),
        "last_at": last_at,
        **_terms(membership),
        "today": {name: today.get(name, 0) for name in ("sentences", "characters")},
        "days": days,
        "waiting": waiting + open_work(project, user).count(),
    }


def recent_days(membership: Membership, count: int) -> list[dict[str, Any]]:
    """Those of the last so many days on which the member has finished something."""
    dates = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(count))]
    keys = {counting.day_key(membership.user_id, date): date for date in dates}
    work = tallies.read(membership.project_id, counting.DAY, keys)
    return [{"date": date, **_summary(work[key])} for key, date in keys.items() if +work[key]]


def _terms(membership: Membership) -> dict[str, Any]:
    return {"quota": membership.quota, "deadline": membership.deadline}


def _summary(work: Counter[str]) -> dict[str, Any]:
    answering_ms = work["ms"]
    return {
        **{name: work[name] for name in ("sentences", "characters", "skipped")},
        "active_ms": answering_ms + work["skipping_ms"],
        "characters_per_hour": round(work["timed"] * 3_600_000 / answering_ms)
        if answering_ms
        else None,
    }
