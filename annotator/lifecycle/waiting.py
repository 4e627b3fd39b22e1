"""How a job waits without holding a worker."""

from datetime import timedelta

from annotator.jobs.kinds import FanOut, JobKind, StepDone
from models_engine.messages import Message


class WaitingJob(JobKind):
    priority = 9
    """Behind whatever it may be waiting for."""

    def wait(self, reason: Message, then: str = "start", progress: float = 0) -> FanOut:
        return FanOut(
            step="pause",
            count=1,
            then=then,
            title=reason,
            progress=(progress, progress),
            delay=timedelta(seconds=2),
        )

    def pause(self) -> StepDone:
        return StepDone()
