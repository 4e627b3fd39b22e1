"""Students' questions, their answers, and what each student has been shown."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation.models import Assignment
from annotator.annotation.settling import lock_item
from annotator.guideline.models import Question, Ruling
from annotator.projects import naming
from annotator.projects.models import Membership
from models_engine.messages import Refusal
from models_engine.text.spans import Span, span_problem

MOST_ON_A_SENTENCE = 50


@transaction.atomic
def ask(
    *, assignment: Assignment, question_id: str, start: int, end: int, label: str, note: str
) -> Question:
    """A repeat stays one question, and a note joins an open one that has none. Nothing is lost."""
    item, project = lock_item(assignment.item_id), assignment.project
    label = naming.active().meant(label)
    labels = project.label_names(with_archived=True) if label else None
    if problem := span_problem(item.sentence.text, [Span(start, end, label)], labels):
        raise Refusal(problem)
    for known in assignment.questions.filter(start=start, end=end):
        is_open = known.answered_at is None and known.label == label
        is_repeat = is_open or (question_id and question_id == known.question_id)
        if is_repeat and note in ("", known.note):
            return known
        if is_open and not known.note:
            known.note, known.question_id = note, question_id
            known.save(update_fields=["note", "question_id"])
            return known
    if assignment.questions.count() >= MOST_ON_A_SENTENCE:
        raise Refusal("A sentence can have at most %(limit)s questions.", limit=MOST_ON_A_SENTENCE)
    return assignment.questions.create(
        project=project, question_id=question_id, start=start, end=end, label=label, note=note
    )


def answer(
    *, questions: QuerySet[Question], user: User, text: str, ruling: Ruling | None = None
) -> None:
    questions.update(
        answer=text, answered_by=user, answered_at=timezone.now(), ruling=ruling, answer_seen=False
    )


@transaction.atomic
def mark_seen(*, membership: Membership, version: int, questions: Collection[int]) -> None:
    """Only what was on the screen: newer versions and answers are still to be shown."""
    project = membership.project
    version = min(version, project.guideline_version)
    behind = project.memberships.filter(pk=membership.pk, guideline_seen__lt=version)
    behind.update(guideline_seen=version)
    own = project.questions.filter(pk__in=questions, assignment__user=membership.user)
    own.exclude(answered_at=None).update(answer_seen=True)
