"""One person who works alone need not draw: their desk asks for each batch when it runs low."""

from typing import NamedTuple

from django.db import transaction

from annotator.annotation.assigning import free_sentence_count
from annotator.annotation.drawing import undrawn
from annotator.annotation.jobs import CORPUS_LANE
from annotator.annotation.services import draw_seed_batch, usual_batch_characters
from annotator.annotation.splits import teachable
from annotator.jobs.models import Job
from annotator.projects.models import Membership, Project
from models_engine.messages import Refusal


class Supply(NamedTuple):
    job: Job | None
    """It may bring more sentences."""
    waiting: int


def works_alone(project: Project) -> bool:
    """Whether it has one member, who supervises it and takes any amount of work."""
    members = list(project.memberships.filter(active=True)[:2])
    return len(members) == 1 and all(
        member.supervises and not member.left_out and member.quota is None for member in members
    )


def has_text_to_draw(project: Project) -> bool:
    return teachable(project, undrawn(project)).exists()


@transaction.atomic
def draw_if_needed(*, membership: Membership) -> Supply:
    """With neither a job nor a waiting sentence, nothing is left.

    The batch is an ordinary one, with its held-out share, but nothing in it wants a second reader.
    """
    project = membership.project
    project.lock()
    if not works_alone(project):
        raise Refusal("Other people work here too. Choose the size of the next batch yourself.")
    job = project.jobs.filter(lane=CORPUS_LANE, state__in=Job.UNFINISHED).first()
    waiting = free_sentence_count(project, membership.user)
    if not job and not waiting and has_text_to_draw(project):
        characters = usual_batch_characters(project)
        job = draw_seed_batch(
            project=project, user=membership.user, characters=characters, overlap_share=0
        )
    return Supply(job, waiting)
