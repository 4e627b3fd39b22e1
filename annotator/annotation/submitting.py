"""Stores students' answers and flags. Whatever arrives is kept, however late.

Call these with a `locked` assignment, and settle its item afterwards.
"""

from collections.abc import Sequence

from django.utils import timezone

from annotator.annotation import counting, tallies
from annotator.annotation.batches import stored_form
from annotator.annotation.models import Assignment, Revision
from annotator.annotation.settling import lock_item
from annotator.projects import naming
from models_engine.messages import Refusal
from models_engine.text.spans import (
    INNER,
    Span,
    in_text_order,
    is_nested,
    span_problem,
    spans_from_json,
    spans_to_json,
    used_in,
)

LONGEST_ACTIVE_MS = 3_600_000
LATEST = -1
"""As a base revision: whichever is the latest."""


def locked(assignment: Assignment, spans: Sequence[Span] = ()) -> Assignment:
    """As it is now, with its item locked, ready to be answered with these spans."""
    if is_nested(spans):
        assignment.project.hold_nesting()
    item = lock_item(assignment.item_id)
    fresh = item.assignments.select_related("latest").defer("hints").get(pk=assignment.pk)
    fresh.project = assignment.project
    return fresh


def store_answer(
    assignment: Assignment,
    *,
    spans: Sequence[Span],
    shown: Sequence[Span] | None = None,
    submission_id: str = "",
    base_revision: int | None = LATEST,
    active_ms: int = 0,
    guideline_version: int | None = None,
    withdraws_flag: bool = False,
) -> Revision:
    project, item, earlier = assignment.project, assignment.item, assignment.latest
    # An archived label stays valid, because work may have been waiting in an outbox.
    is_archived = dict(project.labels.values_list("name", "archived"))
    if problem := span_problem(item.sentence.text, spans, list(is_archived), nested=project.nested):
        raise Refusal(problem)
    if shown is not None and assignment.guessed is not None and not earlier:
        _note_highlights(assignment, shown)
    in_force = {name for name in is_archived if not is_archived[name]}
    in_force.update([INNER] * project.nested)
    # The desk has not asked about a label that came later, or was archived meanwhile.
    asked = earlier.labels if earlier else assignment.labels & in_force
    current_version = project.guideline_version
    revision = item.revisions.create(
        assignment=assignment,
        author_id=assignment.user_id,
        kind=Revision.Kind.CHECK if assignment.is_check else Revision.Kind.ANSWER,
        pass_number=assignment.pass_number,
        spans=stored_form(spans, known=spans_from_json(assignment.shown)),
        labels=asked | naming.active().never_reshaped(used_in(spans)),
        adds_labels=assignment.adds_labels,
        submission_id=submission_id,
        conflict=base_revision not in (LATEST, assignment.latest_id),
        active_ms=min(active_ms, LONGEST_ACTIVE_MS),
        guideline_version=min(guideline_version or current_version, current_version),
    )
    noted = [] if earlier else ["shown"]
    if revision.conflict:
        _book(assignment, assignment.state, revision.active_ms, *noted)
        return revision
    if withdraws_flag:
        assignment.flags.update(closed=True)
    assignment.latest = revision
    _book(assignment, Assignment.State.SUBMITTED, revision.active_ms, *noted)
    return revision


def _note_highlights(assignment: Assignment, seen: Sequence[Span]) -> None:
    """Remembered names change while a sentence waits at the desk, which knows what it showed."""
    sent = {span.key: span for span in spans_from_json(assignment.shown)}
    if not span_problem(assignment.item.sentence.text, seen, nested=assignment.project.nested):
        assignment.shown = spans_to_json(sent.get(span.key, span) for span in in_text_order(seen))


def store_flag(
    assignment: Assignment,
    *,
    reason: str,
    note: str = "",
    submission_id: str = "",
    active_ms: int = 0,
) -> None:
    """It takes the place of the student's earlier one. An answer that they have given is kept."""
    standing = assignment.flags.filter(closed=False)
    if submission_id:
        is_repeat = assignment.flags.filter(submission_id=submission_id).exists()
    else:
        is_repeat = standing.filter(reason=reason, note=note).exists()
    if is_repeat:
        return
    standing.update(closed=True)
    flag = assignment.flags.create(
        project=assignment.project,
        reason=reason,
        note=note,
        submission_id=submission_id,
        active_ms=min(active_ms, LONGEST_ACTIVE_MS),
    )
    state = Assignment.State.SUBMITTED if assignment.latest else Assignment.State.SKIPPED
    _book(assignment, state, flag.active_ms)


def _book(assignment: Assignment, state: str, active_ms: int, *also: str) -> None:
    before = counting.of_assignments([assignment])
    if state != assignment.state:
        assignment.state, assignment.finished_at, assignment.hints = state, timezone.now(), None
    assignment.active_ms += active_ms
    assignment.save(update_fields=["state", "finished_at", "hints", "active_ms", "latest", *also])
    tallies.add(assignment.project_id, counting.of_assignments([assignment]) - before)
