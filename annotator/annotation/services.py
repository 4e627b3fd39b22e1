"""Starting draws."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from annotator.annotation.jobs import Draw, GiveDocuments
from annotator.annotation.life import require_annotator
from annotator.annotation.models import Batch, Purpose
from annotator.corpus.selectors import documents_by_id
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership, Project
from models_engine.messages import Message, Refusal
from models_engine.method.selection import RANDOM, SELECTED


def usual_batch_characters(project: Project) -> int:
    return 1_500 if project.is_demo else 10_000


def draw_seed_batch(
    *,
    project: Project,
    user: User | None,
    characters: int,
    strategy: str = SELECTED,
    overlap_share: float | None = None,
) -> Job:
    params = {
        "purpose": Purpose.SEED,
        "strategy": strategy,
        "characters": characters,
        "overlap_share": project.overlap_share if overlap_share is None else overlap_share,
        "blind": False,
    }
    title = Message("Draw %(characters)s characters for correction", characters=characters)
    return enqueue(Draw, project=project, user=user, title=title, params=params)


def give_documents(
    *,
    project: Project,
    user: User,
    document_ids: Sequence[int],
    member: Membership | None = None,
    overlap_share: float | None = None,
) -> Job:
    documents = documents_by_id(project, document_ids)
    if withdrawn := next((each for each in documents if each.withdrawn), None):
        raise Refusal("%(name)s is withdrawn. Restore it first.", name=withdrawn.name)
    params = {
        "documents": [document.pk for document in documents],
        "member": member and member.pk,
        "overlap_share": project.overlap_share if overlap_share is None else overlap_share,
    }
    title = Message("Queue documents for correction (%(count)s)", count=len(documents))
    if member:
        require_annotator(member)
        title = Message(
            "Give documents to %(name)s (%(count)s)", name=member.name, count=len(documents)
        )
    return enqueue(GiveDocuments, project=project, user=user, title=title, params=params)


def draw_evaluation_batch(
    *,
    project: Project,
    user: User,
    purpose: str,
    characters: int,
    balance_by: Sequence[str],
    proportional: bool,
    blind: bool,
    annotators: int,
    by_documents: bool = False,
) -> Job:
    params = {
        "purpose": purpose,
        "strategy": Batch.RANDOM_DOCUMENTS if by_documents else RANDOM,
        "characters": characters,
        "balance_by": list(balance_by),
        "proportional": proportional,
        "overlap_share": annotators - 1,
        "blind": blind,
    }
    if purpose == Purpose.DEV:
        title = Message("Draw %(characters)s characters for the dev set", characters=characters)
    else:
        title = Message("Draw %(characters)s characters for the test set", characters=characters)
    return enqueue(Draw, project=project, user=user, title=title, params=params)
