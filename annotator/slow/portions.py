"""Slow work as one short step after another, so that more urgent steps get in between."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import accumulate
from typing import ClassVar

from annotator.jobs.kinds import FanOut, JobKind, StepDone
from annotator.tagging.drivers import Driver
from annotator.tagging.models import ModelVersion
from models_engine.messages import Message
from models_engine.tagger import Tagger, TryLater


def count_within(seconds: float, version: ModelVersion, texts: Sequence[str]) -> int:
    """How many of the first texts the version tags in about that time. At least one."""
    room = seconds * version.details["characters_per_second"]
    return bisect_left(list(accumulate(map(len, texts))), room) + 1


class SlowJob(JobKind):
    """Each slow tagger gets a subclass of its own, so that none waits in another's lane."""

    driver: ClassVar[Driver]
    suffix: ClassVar[str]
    """Of the kind's name, after the engine's."""
    start_share = 0.01

    @classmethod
    def name_for(cls, engine: str) -> str:
        return f"{engine}-{cls.suffix}"

    @classmethod
    def lane_for(cls, engine: str) -> str:
        return cls.name_for(engine)

    @classmethod
    def of(cls, engine: str) -> type[JobKind]:
        return JobKind.by_name[cls.name_for(engine)]

    def start(self) -> StepDone:
        return self.next_portion(self.job.title, self.start_share)

    def work(self) -> StepDone:
        """Gives `next_portion`, or `StepDone` for the job's ``finish`` to follow."""
        raise NotImplementedError

    def portion(self) -> StepDone:
        try:
            return self.work()
        except TryLater as later:
            again = self.next_portion(later.message, self.job.stage_from)
            again.delay = timedelta(seconds=later.seconds)
            return again

    def next_portion(
        self, title: Message, progress: float, store: Callable[[], object] | None = None
    ) -> FanOut:
        return FanOut(
            store,
            step="portion",
            count=1,
            then="finish",
            title=title,
            progress=(min(progress, 0.99),) * 2,
            queue=self.driver.queue.name,
        )

    def tagger(self, version: ModelVersion) -> Tagger:
        return self.driver.tagger(version, self.step.report)
