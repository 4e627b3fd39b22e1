"""What students do."""

from typing import Any

from django.db import transaction

from annotator.annotation import assigning, submitting
from annotator.annotation.highlighting import renew_highlights
from annotator.annotation.jobs import select_again
from annotator.annotation.models import Assignment, Item, Revision
from annotator.annotation.receipts import Receipt, receipt_for
from annotator.annotation.settling import history_of
from annotator.concordance.amending import keep_unseen_fixes
from annotator.names.following import count_ahead
from annotator.projects import labels
from annotator.projects.models import Membership, Project
from annotator.quality import carrying, checks
from annotator.quality.grading import settle_and_grade
from annotator.slow.services import read_ahead
from annotator.workflows.learning import follow_changed_tags
from models_engine.method.selection import SELECTED

SENTENCES_BETWEEN_SELECTIONS = 1_000
_SENTENCES_BETWEEN_READINGS = 25
_SENTENCES_BETWEEN_COUNTS = 200


def take_work(*, membership: Membership, count: int) -> list[Assignment]:
    work = assigning.top_up(membership=membership, count=count, mix=checks.mix_in)
    renew_highlights(membership.project, work)
    return work


@transaction.atomic
def submit(
    *, assignment: Assignment, submission_id: str = "", naming: int | None = None, **terms: Any
) -> Receipt:
    terms["spans"] = labels.take_in(assignment.project, terms["spans"], naming)
    if terms.get("shown"):
        terms["shown"] = labels.meant(terms["shown"], naming)
    assignment = submitting.locked(assignment, terms["spans"])
    project, item = assignment.project, assignment.item
    if submission_id and (known := assignment.revisions.filter(submission_id=submission_id)):
        return receipt_for(known[0], item, history_of(project, item))
    answer = submitting.store_answer(assignment, submission_id=submission_id, **terms)
    if answer.kind == Revision.Kind.ANSWER and not answer.conflict:
        if item.status == Item.Status.RETIRED:
            for copy in carrying.forward_late_answer(answer):
                keep_unseen_fixes(copy, assignment)
                settle_and_grade(project, copy.item)
        else:
            keep_unseen_fixes(answer, assignment)
    history = settle_and_grade(project, item)
    follow_changed_tags(project, [item.batch.purpose])
    transaction.on_commit(lambda: _stay_ahead(project, item), robust=True)
    return receipt_for(answer, item, history)


@transaction.atomic
def skip(*, assignment: Assignment, **flag: Any) -> None:
    assignment = submitting.locked(assignment)
    submitting.store_flag(assignment, **flag)
    settle_and_grade(assignment.project, assignment.item)
    if assignment.latest:
        follow_changed_tags(assignment.project, [assignment.item.batch.purpose])


def _stay_ahead(project: Project, item: Item) -> None:
    # Else, with no better model, a large batch would run on into its random part.
    if item.batch.strategy == SELECTED and item.pk % SENTENCES_BETWEEN_SELECTIONS == 0:
        select_again(project=project)
    if item.pk % _SENTENCES_BETWEEN_COUNTS == 0:
        count_ahead(project=project)
    if item.pk % _SENTENCES_BETWEEN_READINGS == 0:
        read_ahead(project=project)
