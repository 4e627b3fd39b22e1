"""Who is doing what."""

from collections import defaultdict
from typing import Any

from django.db.models import Count
from django.utils import timezone

from annotator.annotation import counting, tallies
from annotator.annotation.models import Assignment, Revision
from annotator.annotation.progress import member_progress
from annotator.projects.models import Project, Role


def team_at_work(project: Project) -> list[dict[str, Any]]:
    """The progress of the students and of whoever else has worked, with what they hold now."""
    users = dict(project.memberships.values_list("pk", "user"))
    days = {user: counting.day_key(user, timezone.localdate()) for user in users.values()}
    today = tallies.read(project.pk, counting.DAY, days.values())
    held, decided = _held(project), _decided(project)
    documents = dict(project.handouts.values_list("user").annotate(Count("pk")))
    rows = [
        row
        | {
            "today": today[days[user]]["sentences"],
            "holds": held[user],
            "documents": documents.get(user, 0),
            "decided": decided.get(user, 0),
        }
        for row in member_progress(project)
        if (user := users.get(row["id"]))
    ]
    return [
        row
        for row in rows
        if any(row[work] for work in ("sentences", "holds", "decided"))
        or (row["active"] and row["role"] == Role.STUDENT)
    ]


def _held(project: Project) -> dict[int, dict[str, int]]:
    """By user and set: the sentences on their desk, until the lease ends."""
    leased = project.assignments.filter(
        state=Assignment.State.OPEN, vacancy__free_at__gt=timezone.now()
    )
    held: dict[int, dict[str, int]] = defaultdict(dict)
    for user, purpose, count in leased.values_list("user", "item__batch__purpose").annotate(
        Count("pk")
    ):
        held[user][purpose] = count
    return held


def _decided(project: Project) -> dict[int, int]:
    decisions = Revision.objects.filter(
        kind=Revision.Kind.ADJUDICATION, item__batch__project=project
    )
    return dict(decisions.order_by().values_list("author").annotate(Count("item", distinct=True)))
