"""What the platform needs to run a slow tagger, beyond what the engine's registry says of it."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, ClassVar

from annotator.jobs.models import Job
from annotator.jobs.selectors import has_worker
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.taggers import trained_tagger
from models_engine.messages import Refusal
from models_engine.method.inputs import Report
from models_engine.registry import KINDS, Queue
from models_engine.tagger import Tagger


class Driver:
    """Its app subclasses this, and hands it to `slow.services.register` in its ``jobs.py``."""

    by_engine: ClassVar[dict[str, Driver]] = {}

    engine: ClassVar[str]

    @property
    def ahead(self) -> int:
        """How many places of the students' queue are prepared."""
        return 200 if KINDS[self.engine].is_metered else 1_000

    @property
    def most_scored(self) -> int | None:
        """Sentences of each set, where tagging all of it would cost too much."""
        return 200 if KINDS[self.engine].is_metered else None

    @property
    def queue(self) -> Queue:
        queue = KINDS[self.engine].queue
        assert queue is not None
        return queue

    def is_set_up(self) -> bool:
        """Whether this installation could run its worker, and would have a use for it."""
        try:
            self.queue.require()
        except Refusal:
            return False
        return True

    def require_worker(self) -> None:
        if not has_worker(self.queue.name):
            raise Refusal(self.queue.no_worker)

    def can_work(self, project: Project) -> bool:
        """Asked before a job that nobody has requested."""
        return has_worker(self.queue.name)

    def tagger(self, version: ModelVersion, report: Report) -> Tagger:
        """Only on its own queue."""
        return trained_tagger(version.path)

    def misled(self, version: ModelVersion) -> Collection[int]:
        """Fingerprints of the sentences that it tagged with the help of dev or test text."""
        return ()

    def note_tagging(self, job: Job, seconds: float) -> None:
        """In the transaction in which a spell of tagging succeeds."""

    def advance(self, project: Project) -> None:
        """Starts whatever it does by itself, once its scores or tags have changed."""

    def panel_status(self, project: Project) -> dict[str, Any] | None:
        """For the template ``parts/<engine>.html``, if it has a panel on the Models page."""
        return None


def driver_of(version: ModelVersion) -> Driver:
    return Driver.by_engine[version.engine]
