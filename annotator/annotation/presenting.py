"""An assignment as its student sees it."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.annotation import hints
from annotator.annotation.desk_model import DESK
from annotator.annotation.highlighting import may_remember
from annotator.annotation.models import Assignment, Flag
from annotator.annotation.neighbours import neighbours
from annotator.annotation.selectors import team_tags
from annotator.common import phrases
from annotator.common.bulk import update_rows
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.selectors import SUGGESTION
from models_engine.text.spans import INNER, spans_from_json


def with_details(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.select_related("item__sentence", "item__batch", "latest")


def own_assignment(user: User, assignment_id: int) -> Assignment:
    return with_details(user.assignments.all()).get(pk=assignment_id)


def may_see_team_tags(assignment: Assignment) -> bool:
    """Answers that are meant to be independent must not lean on the team's."""
    if assignment.is_check:
        # Most check items were once shared, which would mark them. Do as the sentence before did.
        earlier = Assignment.objects.filter(
            project=assignment.project_id, user=assignment.user_id, pk__lt=assignment.pk
        )
        before = earlier.filter(is_check=False, item__blind=False).select_related("item").last()
        return before is None or before.item.copies == 1
    return not assignment.item.blind and assignment.item.copies == 1


def check_items(assignments: Sequence[Assignment]) -> list[int]:
    """The items whose own tags would give the answer away."""
    return [assignment.item_id for assignment in assignments if assignment.is_check]


def present(project: Project, assignments: Sequence[Assignment]) -> list[dict[str, Any]]:
    labels = project.label_names()
    _add_hints(project, [a for a in assignments if a.hints is None], labels)
    finished = [a for a in assignments if a.finished_at]
    flags = {f.assignment_id: f for f in Flag.objects.filter(assignment__in=finished, closed=False)}
    around = neighbours([assignment.item.sentence for assignment in assignments])
    rows: list[dict[str, Any]] = [
        _describe(assignment, flags.get(assignment.pk), labels) | {"before": before, "after": after}
        for assignment, (before, after) in zip(assignments, around, strict=True)
    ]
    strings = [{row["text"][s["start"] : s["end"]] for s in row["spans"]} for row in rows]
    usage = team_tags(project, set().union(*strings), check_items(assignments))
    for assignment, row, shown in zip(assignments, rows, strings, strict=True):
        visible = may_see_team_tags(assignment)
        row["nested"], row["naming"] = project.nested, naming.active().version
        row["team_tags"] = {text: usage[text] for text in shown} if visible else None
        row["remembers"] = visible if assignment.is_check else _remembers(assignment)
    return rows


def _remembers(assignment: Assignment) -> bool:
    return assignment.guessed is not None and may_remember(assignment.item)


def _describe(assignment: Assignment, flag: Flag | None, labels: Sequence[str]) -> dict[str, Any]:
    spans = assignment.latest.spans if assignment.latest else assignment.shown
    return {
        "id": assignment.pk,
        "text": assignment.item.sentence.text,
        "spans": [span for span in spans if assignment.latest or span["label"] in labels],
        **(assignment.hints or {}),
        "blind": assignment.item.blind and not assignment.shown_source,
        "labels": sorted(assignment.labels - {INNER}),
        "flag": flag and {"reason": flag.reason, "note": flag.note},
        "revision": assignment.latest_id,
        "state": assignment.state,
        "note": phrases.notes().for_reader(assignment.note),
        "finished_at": assignment.finished_at,
    }


def _add_hints(project: Project, assignments: Sequence[Assignment], labels: Sequence[str]) -> None:
    if not assignments:
        return
    at_desk = [a.item.sentence for a in assignments if a.shown_source == DESK]
    analyses = hints.analyses(project, [a.item.sentence for a in assignments], at_desk)
    for assignment, analysis in zip(assignments, analyses, strict=True):
        shown = spans_from_json(assignment.shown)
        if assignment.is_check and assignment.shown_source != SUGGESTION:
            analysis = hints.as_if_chosen(analysis, shown)
        assignment.hints = (
            hints.blind_hints()
            if assignment.item.blind
            else hints.hints_from(analysis, shown, labels)
        )
    still_open = [a for a in assignments if a.state == Assignment.State.OPEN]
    update_rows(still_open, ["hints"])
