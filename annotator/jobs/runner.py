"""Claims steps and runs them, and takes back those of workers that have died."""

import logging
import uuid

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from annotator.jobs import services
from annotator.jobs.kinds import CLEAN_UP, Interrupted, JobKind, RunningStep
from annotator.jobs.models import Step
from models_engine.messages import Message, Refusal

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5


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


def release_expired_steps() -> None:
    expired = Step.objects.filter(lease_until__lt=Now())
    if expired.exists():
        count = expired.update(lease=None, lease_until=None, progress=0)
        logger.warning("%s step(s) lost their worker and will run again.", count)


def run(step: RunningStep) -> None:
    """Runs the step. If the database fails, its lease runs out and another attempt follows."""
    try:
        _attempt(step)
    except Interrupted:
        services.end_step(step, None, {})
    except Refusal as refusal:
        services.end_step(step, refusal.message, {})
    except (OperationalError, InterfaceError):
        logger.exception("The database failed during job %s.", step.row.job_id)
        if not transaction.get_connection().in_atomic_block:
            close_old_connections()
    except OSError as error:
        logger.exception("Job %s could not use a file.", step.row.job_id)
        reason = error.strerror or str(error)
        failure = Message("The server could not read or write a file: %(reason)s.", reason=reason)
        services.end_step(step, failure, {})
    except Exception:
        logger.exception("Job %s failed in step %s.", step.row.job_id, step.row.name)
        failure = Message("An unexpected error stopped this job. The server's log has the details.")
        services.end_step(step, failure, {})


def _attempt(step: RunningStep) -> None:
    if step.row.attempts > MAX_ATTEMPTS:
        raise Refusal(
            "This job was interrupted %(attempts)s times at the same point. The server may be "
            "short of memory or disk space.",
            attempts=MAX_ATTEMPTS,
        )
    job = services.mark_running(step.row.job)
    if not job.is_unfinished and step.row.name != CLEAN_UP:
        raise Interrupted
    outcome = getattr(JobKind.by_name[job.kind](job, step), step.row.name)()
    services.end_step(step, outcome, job.notes)
