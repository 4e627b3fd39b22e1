"""What reviewers do to sentences."""

from typing import Any

from django.contrib.auth.models import User

from annotator.annotation.models import Flag, Item, Revision
from annotator.annotation.receipts import Receipt
from annotator.concordance import fixing
from annotator.concordance.models import Fix
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.quality import adjudicating, mending
from annotator.reading import marking
from annotator.workflows.learning import follow_changed_tags


def adjudicate(*, project: Project, **decision: Any) -> Receipt:
    return _decided(project, adjudicating.adjudicate(project=project, **decision))


def mark_as_read(*, project: Project, **reading: Any) -> Receipt:
    return _decided(project, marking.mark_as_read(project=project, **reading))


def _decided(project: Project, revision: Revision) -> Receipt:
    follow_changed_tags(project, [revision.item.batch.purpose])
    return Receipt(revision.pk, revision.conflict, None)


def close_flag(*, flag: Flag, user: User, answer: str = "") -> None:
    """An answer that the flag held back may count now."""
    adjudicating.close_flag(flag=flag, user=user, answer=answer)
    follow_changed_tags(flag.project, [flag.assignment.item.batch.purpose])


def return_to_queue(*, project: Project, user: User, item: Item, note: str) -> None:
    adjudicating.return_to_queue(project=project, user=user, item_id=item.pk, note=note)
    follow_changed_tags(project, [item.batch.purpose])


def mend(*, project: Project, **cuts: Any) -> list[Sentence]:
    sentences = mending.mend(project=project, **cuts)
    purposes = Item.objects.filter(sentence__in=sentences).values_list("batch__purpose", flat=True)
    follow_changed_tags(project, set(purposes))
    return sentences


def apply_fix(**terms: Any) -> Fix:
    return _followed(fixing.apply_fix(**terms))


def undo_fix(*, fix: Fix, user: User) -> Fix:
    return _followed(fixing.undo_fix(fix=fix, user=user))


def _followed(fix: Fix) -> Fix:
    purposes = fix.revisions.values_list("item__batch__purpose", flat=True)
    follow_changed_tags(fix.project, set(purposes))
    return fix
