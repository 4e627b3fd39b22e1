"""How an app defines a kind of job.

A job starts with its ``start`` step. Each step returns what happens next: `FanOut` to steps that
any worker may take, `Finish`, or `StepDone` from one of those fanned-out steps. Whichever way the
job ends, ``clean_up`` runs last. A step may run again after a crash, so it must be repeatable,
and it writes to the database only in `RunningStep.transaction` or in its outcome's callback.
A long step calls `RunningStep.report` as it gets on, or it is taken to hang.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Greatest, Now

from annotator.common.bulk import let_others_write
from annotator.common.files import in_home
from annotator.jobs.models import Job, Step
from models_engine.messages import Message

DEFAULT_QUEUE = "default"
"""Slow taggers have others, which the engine's registry names."""
START = "start"
CLEAN_UP = "clean_up"
_TRANSACTION_CONTROL = ("BEGIN", "SAVEPOINT", "RELEASE", "ROLLBACK")


def work_folder(job: Job) -> Path:
    """For files that the job's steps pass to each other."""
    return in_home(f"work/{job.pk}")


class Interrupted(Exception):
    """The job was cancelled, or the step has passed to another worker."""


@dataclass
class StepDone:
    store: Callable[[], object] | None = None
    """Runs in the transaction that ends the step, so exactly once."""


@dataclass
class FanOut(StepDone):
    step: str = field(kw_only=True)
    count: int = field(kw_only=True)
    then: str = field(kw_only=True)
    title: Message = field(kw_only=True)
    progress: tuple[float, float] = field(kw_only=True)
    queue: str = DEFAULT_QUEUE
    delay: timedelta = timedelta(0)


@dataclass
class Finish:
    publish: Callable[[], dict[str, Any]]
    """Runs in the transaction that ends the job, with the project locked, and gives the result."""


Outcome = StepDone | Finish


class RunningStep:
    """A worker's hold on a step."""

    def __init__(self, row: Step) -> None:
        self.row = row
        self.index = row.index
        self.advances = 0
        """Goes up whenever the step gets on. `Watch` stops a step that does not."""
        self._progress: float | None = None
        self._reported_at = time.monotonic()
        self._renewed_at = time.time()  # The monotonic clock stops while a laptop sleeps.

    def if_still_held(self) -> QuerySet[Step]:
        return Step.objects.filter(pk=self.row.pk, lease=self.row.lease)

    def renew(self, **changes: Any) -> bool:
        asked_at = time.time()
        # A heartbeat that has waited for the step's transaction comes with an old time.
        until = Greatest("lease_until", Now() + settings.STEP_LEASE)
        held = self.if_still_held().update(lease_until=until, **changes)
        if held:
            self._renewed_at = asked_at
        return bool(held)

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """Stops a worker that was held up, and lost the step, at its next query.

        It could otherwise take the next attempt's rows for leftovers, and delete them.
        """
        checking = False

        def check_afterwards(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            nonlocal checking
            result = execute(sql, *rest)
            if checking or str(sql).startswith(_TRANSACTION_CONTROL):
                return result
            silence = timedelta(seconds=time.time() - self._renewed_at)
            if silence > settings.STEP_LEASE / 2:
                checking = True
                try:
                    if not self.if_still_held().exists():
                        raise Interrupted
                finally:
                    checking = False
            return result

        with connection.execute_wrapper(check_afterwards):
            yield

    def report(self, progress: float) -> None:
        """Records the step's progress, from 0 to 1, and raises `Interrupted` if it should stop."""
        self.advances += progress != self._progress
        self._progress = progress
        if time.monotonic() - self._reported_at < 0.5:
            return
        self._reported_at = time.monotonic()
        wanted = Job.objects.filter(pk=self.row.job_id, state=Job.State.RUNNING).exists()
        if not (wanted and self.renew(progress=min(progress, 1.0))):
            raise Interrupted

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits only under the current lease."""
        with transaction.atomic():
            if not self.renew():
                raise Interrupted
            yield
            self.renew()  # The heartbeat has been locked out meanwhile.
        self.advances += 1
        let_others_write()


class JobKind:
    """Subclasses name their steps as methods. `job.notes` is saved with each `FanOut`."""

    by_name: ClassVar[dict[str, type[JobKind]]] = {}

    name: ClassVar[str]
    lane: ClassVar[str] = ""
    priority: ClassVar[int] = 0
    start_share: ClassVar[float] = 1.0
    """The part of the job's progress that ``start`` stands for."""
    delay: ClassVar[timedelta] = timedelta(0)
    cancellable: ClassVar[bool] = True
    """False if half of it cannot be taken back. Such a job also waits out a full disk."""
    runs_when_archived: ClassVar[bool] = False
    """True if it only reads, or works out what pages show."""
    trains: ClassVar[bool] = False
    """It sees labels by their codes, which its models keep and no rename changes."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            JobKind.by_name[cls.name] = cls

    def __init__(self, job: Job, step: RunningStep) -> None:
        self.job = job
        self.project = job.project
        self.step = step

    @classmethod
    def stops_when_archived(cls) -> bool:
        return cls.cancellable and not cls.runs_when_archived

    def start(self) -> Outcome:
        raise NotImplementedError

    def clean_up(self) -> None:
        """Removes whatever the job made and did not publish."""

    @property
    def succeeded(self) -> bool:
        return self.job.state == Job.State.SUCCEEDED
