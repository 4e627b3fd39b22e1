"""Claims steps and runs them, and takes back those of workers that have died."""

import logging
import shutil
import time
import uuid
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from annotator.common.outages import DISK_FULL, NO_DATABASE, outage_behind
from annotator.jobs import services
from annotator.jobs.kinds import CLEAN_UP, Interrupted, JobKind, RunningStep, work_folder
from annotator.jobs.models import Job, Step
from annotator.jobs.reserve import give_up_reserve
from annotator.projects import naming
from models_engine.messages import Message, Refusal

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
MAX_HANGS = 2
_PAUSE = timedelta(seconds=1)
_UNHELD = {"lease": None, "lease_until": None, "progress": 0}


def claimable(queue: str) -> QuerySet[Step]:
    return Step.objects.filter(queue=queue, lease=None, not_before__lte=Now())


def claim(queue: str) -> RunningStep | None:
    while pk := claimable(queue).order_by("priority", "id").values_list("pk", flat=True).first():
        lease = uuid.uuid4()
        terms = {"lease": lease, "lease_until": Now() + settings.STEP_LEASE}
        Step.objects.filter(pk=pk, lease=None).update(attempts=F("attempts") + 1, **terms)
        if row := Step.objects.select_related("job__project").filter(pk=pk, lease=lease).first():
            return RunningStep(row)
    return None


def release_expired_steps(suspects: Collection[uuid.UUID]) -> set[uuid.UUID]:
    """Frees the `suspects` that are still expired, and gives the suspects for the next look.

    One look is not enough: after an outage or a laptop's sleep every lease has run out.
    """
    expired = Step.objects.filter(lease_until__lt=Now())
    if suspects and (count := expired.filter(lease__in=suspects).update(**_UNHELD)):
        logger.warning("%s step(s) lost their worker and will run again.", count)
    return set(filter(None, expired.values_list("lease", flat=True)))


def is_wanted(step: RunningStep) -> bool:
    unfinished = Job.objects.filter(pk=step.row.job_id, state__in=Job.UNFINISHED)
    return step.row.name == CLEAN_UP or unfinished.exists()


def give_up(step: RunningStep, *, hung: bool) -> None:
    """For a worker that is about to stop. Others take the step after their next two looks."""
    step.if_still_held().update(hangs=F("hangs") + int(hung), lease_until=Now())


def run(step: RunningStep) -> None:
    """Runs the step and records how that went, however long the database takes to come back."""
    try:
        _attempt(step)
        return
    except Exception as error:
        record = _what_follows(step, error)
    while True:
        if not connection.in_atomic_block:
            close_old_connections()
        try:
            record()
            _sweep_if_late(step.row.job)
            return
        except Exception as error:
            if not outage_behind(error):
                raise
        step.advances += 1  # Waiting for an outage to pass is not hanging.
        time.sleep(_PAUSE.total_seconds())


def _attempt(step: RunningStep) -> None:
    if step.row.hangs >= MAX_HANGS:
        raise Refusal(
            "This job hung %(times)s times at the same point, and was stopped. The server's log "
            "says where. Check that its disks answer, then start the job again.",
            times=step.row.hangs,
        )
    if step.row.attempts > MAX_ATTEMPTS:
        raise Refusal(
            "This job was interrupted %(attempts)s times at the same point. The server may be "
            "short of memory or disk space, or the job hangs there. The server's log may say "
            "more.",
            attempts=MAX_ATTEMPTS,
        )
    job = services.mark_running(step.row.job)
    if not job.is_unfinished and step.row.name != CLEAN_UP:
        raise Interrupted
    kind = JobKind.by_name[job.kind]
    with naming.using(job.project.naming.in_codes() if kind.trains else job.project.naming):
        with step.fenced():
            outcome = getattr(kind(job, step), step.row.name)()
        if not services.end_step(step, outcome, job.notes):
            raise Interrupted


def _what_follows(step: RunningStep, error: Exception) -> Callable[[], object]:
    """A full disk ends a job that can be given up, so that its files make room for students."""
    row, outage = step.row, outage_behind(error)
    if outage is DISK_FULL:
        give_up_reserve()
    if outage:
        logger.error("Job %s, step %s: %s (%s)", row.job_id, row.name, outage.message, error)
    elif not isinstance(error, Interrupted | Refusal):
        logger.exception("Job %s failed in step %s.", row.job_id, row.name)
    if outage and (row.name == CLEAN_UP or not JobKind.by_name[row.job.kind].cancellable):
        return partial(_put_back, step, attempts=row.attempts - 1)
    if outage is NO_DATABASE or (row.name == CLEAN_UP and isinstance(error, OSError)):
        return partial(_put_back, step, attempts=row.attempts)
    return partial(services.end_step, step, DISK_FULL.message if outage else _reason(error), {})


def _reason(error: Exception) -> Message | None:
    if isinstance(error, Interrupted):
        return None
    if isinstance(error, Refusal):
        return error.message
    if isinstance(error, MemoryError):
        return Message("The server ran out of memory. Close other programs, or use fewer workers.")
    if isinstance(error, OSError):
        reason = error.strerror or str(error)
        return Message("The server could not read or write a file: %(reason)s.", reason=reason)
    return Message("An unexpected error stopped this job. The server's log has the details.")


def _put_back(step: RunningStep, attempts: int) -> None:
    step.if_still_held().update(attempts=attempts, not_before=Now() + _PAUSE, **_UNHELD)


def _sweep_if_late(job: Job) -> None:
    """A worker that lost its step may have written files after the job had cleaned up."""
    if not Step.objects.filter(job=job).exists():
        shutil.rmtree(work_folder(job), ignore_errors=True)
