"""Stores students' answers. Whatever arrives is kept, however late."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.annotation import counting, tallies
from annotator.annotation.batches import stored_form
from annotator.annotation.models import Assignment, Item, Revision
from annotator.annotation.settling import lock_item, revisions_of, settle
from annotator.common.compiled import compiled_once, execute, update_row
from annotator.projects.models import Label
from models_engine.messages import Refusal
from models_engine.text.spans import Span, span_problem

LONGEST_ACTIVE_MS = 3_600_000
LATEST = -1
"""As a base revision: whichever is the latest."""


@compiled_once
def _as_it_is_now(assignment: Any) -> QuerySet[Assignment]:
    return Assignment.objects.defer("shown", "hints").filter(pk=assignment)


@compiled_once
def _all_labels(project: Any) -> QuerySet[Label, str]:
    return Label.objects.filter(project=project).values_list("name", flat=True)


@transaction.atomic
def submit(
    *,
    assignment: Assignment,
    spans: Sequence[Span],
    submission_id: str = "",
    base_revision: int | None = LATEST,
    active_ms: int = 0,
    guideline_version: int | None = None,
) -> Revision:
    project = assignment.project
    current_version = project.guideline_version
    item = lock_item(assignment.item_id)
    [assignment] = _as_it_is_now(assignment.pk)
    assignment.item, revisions = item, revisions_of(item.pk)
    for known in revisions if submission_id else ():
        if (known.assignment_id, known.submission_id) == (assignment.pk, submission_id):
            return known
    # An archived label stays valid, because work may have been waiting in an outbox.
    if problem := span_problem(item.sentence.text, spans, _all_labels(project.pk)):
        raise Refusal(problem)
    revision = Revision.objects.create(
        assignment=assignment,
        item=item,
        author_id=assignment.user_id,
        kind=Revision.Kind.CHECK if assignment.is_check else Revision.Kind.ANSWER,
        round=assignment.round,
        spans=stored_form(spans),
        submission_id=submission_id,
        conflict=base_revision not in (LATEST, assignment.latest_id),
        active_ms=min(active_ms, LONGEST_ACTIVE_MS),
        guideline_version=min(guideline_version or current_version, current_version),
    )
    if revision.conflict:
        return revision
    before = counting.of_assignments([assignment])
    if assignment.state != Assignment.State.SUBMITTED:
        _fill_slot(item, assignment)
        assignment.finished_at = timezone.now()
    assignment.state, assignment.latest, assignment.hints = (
        Assignment.State.SUBMITTED,
        revision,
        None,
    )
    assignment.active_ms += revision.active_ms
    update_row(assignment, ["state", "latest", "hints", "active_ms", "finished_at"])
    tallies.add(project.pk, counting.of_assignments([assignment]) - before)
    settle(project, item, [*revisions, revision])
    return revision


def _fill_slot(item: Item, assignment: Assignment) -> None:
    """A late answer fills a slot even if another holds it now; theirs will be kept too."""
    held = execute("DELETE FROM annotation_slot WHERE assignment_id = %s", assignment.pk)
    if held or assignment.is_check:
        return
    answered = item.assignments.filter(
        user_id=assignment.user_id, round=item.round, state=Assignment.State.SUBMITTED
    )
    if assignment.round == item.round and not answered.exists():
        wanted = item.slots.exclude(assignment__is_check=True).filter(reserved_for=None)
        if slot := wanted.order_by(F("assignment").asc(nulls_first=True)).first():
            slot.delete()


@transaction.atomic
def skip(*, assignment: Assignment, reason: str, note: str = "") -> None:
    """What one student is unsure of goes to another; a faulty sentence goes to nobody."""
    item = lock_item(assignment.item_id)
    still_open = Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.OPEN)
    if not still_open.update(
        state=Assignment.State.SKIPPED,
        skip_reason=reason,
        skip_note=note,
        hints=None,
        finished_at=timezone.now(),
    ):
        return
    assignment.refresh_from_db(fields=["state", "finished_at"])
    tallies.add(assignment.project_id, counting.of_assignments([assignment]))
    slot = item.slots.filter(assignment=assignment)
    is_faulty = reason in (Assignment.SkipReason.BAD_SPLIT, Assignment.SkipReason.UNREADABLE)
    skips = item.assignments.filter(round=item.round, state=Assignment.State.SKIPPED).count()
    if is_faulty or skips > 1 or assignment.is_check:
        slot.delete()
    else:
        slot.update(assignment=None, reserved_for=None, free_at=timezone.now())
    settle(assignment.project, item)
