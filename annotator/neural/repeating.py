"""Slow work as one short step after another, so that more urgent steps get in between."""

from collections.abc import Callable

from django.db import transaction
from django.dispatch import Signal

from annotator.jobs.kinds import NEURAL_QUEUE, FanOut
from annotator.projects.models import Project
from models_engine.messages import Message

turn_ended = Signal()
"""Sent with ``project`` once a job has ended on which the round's next part may have waited."""


def announce_turn(project: Project) -> None:
    transaction.on_commit(lambda: turn_ended.send(Project, project=project), robust=True)


def next_portion(
    title: Message, progress: float, store: Callable[[], object] | None = None
) -> FanOut:
    """Runs the job's ``portion``. When that gives `StepDone`, the job's ``finish`` follows."""
    return FanOut(
        store,
        step="portion",
        count=1,
        then="finish",
        title=title,
        progress=(min(progress, 0.99),) * 2,
        queue=NEURAL_QUEUE,
    )
