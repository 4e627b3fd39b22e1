"""Marking a sentence as read is an adjudication that says only what the reader had before them."""

from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.exceptions import APIException

from annotator.annotation.batches import item_for_reading
from annotator.annotation.models import Revision
from annotator.common.messages import localised
from annotator.corpus.models import Document, Sentence
from annotator.projects.models import Project
from annotator.quality import adjudicating
from models_engine.messages import Refusal
from models_engine.text.spans import Span


class CorpusBusy(APIException):
    """Unlike a refusal, it is worth repeating the request."""

    status_code, default_code = 409, "busy"


@transaction.atomic
def mark_as_read(
    *,
    project: Project,
    user: User,
    sentence: Sentence,
    spans: Sequence[Span],
    base_revision: int | None,
    last_fix: int,
    in_force: Collection[str],
    naming: int | None = None,
) -> Revision:
    """From a stale base it is kept as a conflict; or refused, where there is no history to join."""
    if Document.objects.filter(pk=sentence.document_id, withdrawn=True).exists():
        raise Refusal("This document is withdrawn. It can be read, but not corrected.")
    if not Revision.objects.filter(item__sentence=sentence).exists():
        _make_seed(project, sentence)
    decision = adjudicating.adjudicate(
        project=project,
        user=user,
        sentence=sentence,
        spans=spans,
        base_revision=base_revision,
        last_fix=last_fix,
        asked=in_force,
        naming=naming,
    )
    if decision.conflict and decision.item.revisions.count() == 1:
        raise Refusal("Its tags were changed while you were reading it.")
    return decision


def _make_seed(project: Project, sentence: Sentence) -> None:
    try:
        adjudicating.lock_corpus(project)
    except Refusal as refusal:
        raise CorpusBusy(localised(refusal.message)) from refusal
    sentence.refresh_from_db()
    adjudicating.refuse_if_replaced(sentence)
    item_for_reading(project, sentence)
