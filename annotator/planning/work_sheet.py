"""Work, hours and quality by person, for a spreadsheet. Students are paid from it."""

import io
from collections import Counter, defaultdict
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from annotator.annotation.models import Assignment, Revision
from annotator.annotation.progress import member_progress
from annotator.common.messages import localised
from annotator.planning.effort import MS_AN_HOUR
from annotator.projects.models import Membership, Project
from annotator.projects.shown_names import own_name
from annotator.projects.stand_ins import login_of
from annotator.quality.counting import GRADES, of_grades
from annotator.quality.students import accuracy_of
from models_engine.formats.spreadsheets import Table, write_csv, write_workbook
from models_engine.messages import Message

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_HEADINGS = (
    Message("Login"),
    Message("Name"),
    Message("Role"),
    Message("Sentences"),
    Message("Characters"),
    Message("Skipped"),
    Message("Hours"),
    Message("Characters an hour"),
    Message("Graded sentences"),
    Message("F on graded sentences"),
    Message("Check items"),
    Message("F on check items"),
    Message("Planted errors"),
    Message("Planted errors passed"),
    Message("Agreement with others (F)"),
    Message("Quota (characters)"),
    Message("Deadline"),
    Message("Last active"),
    Message("Note"),
    Message("First day"),
    Message("Last day"),
)

ByUser = dict[int, Counter[str]]


class Days(NamedTuple):
    """In the server's time zone, both included. None leaves that end open."""

    first: date | None = None
    last: date | None = None

    def hold(self, moment: str) -> Q:
        ends = {f"{moment}__date__gte": self.first, f"{moment}__date__lte": self.last}
        return Q(**{f"{moment}__isnull": False}, **{k: day for k, day in ends.items() if day})


def work_sheet(project: Project, days: Days, file_format: str) -> bytes:
    members = project.memberships.select_related("user").in_bulk()
    totals: ByUser = defaultdict(Counter)
    for count in (_count_sentences, _count_time, _count_grades, _count_agreement):
        count(totals, project, days)
    rows = []
    for progress in member_progress(project):
        if member := members.get(progress["id"]):
            rows.append(
                [*_row(member, totals[member.user_id]), *_standing(member, progress), *days]
            )
    table, file = Table([localised(heading) for heading in _HEADINGS], rows), io.BytesIO()
    if file_format == "xlsx":
        write_workbook({localised(Message("Work and hours")): table}, file)
    else:
        write_csv(table, file)
    return file.getvalue()


def _add(totals: ByUser, rows: QuerySet[Any], user: str, **sums: Any) -> None:
    for row in rows.order_by().values(user).annotate(**sums):
        totals[row[user]].update({name: int(row[name] or 0) for name in sums})


def _count_sentences(totals: ByUser, project: Project, days: Days) -> None:
    answered = Q(state=Assignment.State.SUBMITTED)
    _add(
        totals,
        project.assignments.filter(days.hold("finished_at")),
        "user",
        sentences=Count("pk", filter=answered),
        skipped=Count("pk", filter=~answered),
        characters=Sum("item__characters", filter=answered),
        timed=Sum("item__characters", filter=answered & Q(active_ms__gt=0)),
        answering_ms=Sum("active_ms", filter=answered),
    )


def _count_time(totals: ByUser, project: Project, days: Days) -> None:
    """On the day that it was spent, so that revising never changes a month that has been paid."""
    finished = Q(assignment__project=project, assignment__finished_at__isnull=False)
    acts: QuerySet[Model]
    for acts in (Revision.objects.all(), project.flags.all()):
        spent = acts.filter(finished, days.hold("created_at"))
        _add(totals, spent, "assignment__user", ms=Sum("active_ms"))


def _answered_in(days: Days, rows: QuerySet[Any], user: str) -> QuerySet[Any]:
    """Those measures of a person's answer to an item where they first answered in these days."""
    answers = Revision.objects.filter(item=OuterRef("item"), author=OuterRef(user))
    first = Subquery(answers.order_by("pk").values("created_at")[:1])
    return rows.alias(answered_at=first).filter(days.hold("answered_at")) if any(days) else rows


def _count_grades(totals: ByUser, project: Project, days: Days) -> None:
    grades = _answered_in(days, project.grades.all(), "user")
    for (kind, user), counts in of_grades(grades.iterator(), ()).counts.items():
        if kind == GRADES:
            totals[int(user)].update(counts)


def _count_agreement(totals: ByUser, project: Project, days: Days) -> None:
    left_out = project.memberships.filter(left_out=True).values("user")
    for own, other in (("first", "second"), ("second", "first")):
        pairs = project.pair_tallies.exclude(**{f"{other}__in": left_out})
        sums = {"compared": Sum("spans"), "agreed": Sum("shared_spans")}
        _add(totals, _answered_in(days, pairs, own), own, **sums)


def _row(member: Membership, work: Counter[str]) -> list[Any]:
    answering_ms = work["answering_ms"]
    return [
        login_of(member.user.username),
        own_name(member.user),
        str(member.get_role_display()),
        work["sentences"],
        work["characters"],
        work["skipped"],
        round(work["ms"] / MS_AN_HOUR, 2),
        round(work["timed"] * MS_AN_HOUR / answering_ms) if answering_ms else None,
        work["graded"],
        _points(accuracy_of(work, "all")["f"]),
        work["checks"],
        _points(accuracy_of(work, "check")["f"]),
        work["planted"],
        work["passed"],
        _points(work["agreed"] / work["compared"] if work["compared"] else None),
    ]


def _points(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def _standing(member: Membership, progress: dict[str, Any]) -> list[Any]:
    """As it is today, whatever days are asked for."""
    last_at = progress["last_at"]
    notes = [
        (member.has_left, Message("has left")),
        (member.left_out, Message("left out of training")),
        (progress["overdue"], Message("overdue")),
    ]
    return [
        member.quota,
        member.deadline,
        last_at and f"{timezone.localtime(last_at):%Y-%m-%d %H:%M}",
        ", ".join(localised(note) for applies, note in notes if applies),
    ]
