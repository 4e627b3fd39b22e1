"""A job's way from queued to ended. Every change of state holds the project's lock."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.broker import wake
from annotator.jobs.kinds import (
    CLEAN_UP,
    DEFAULT_QUEUE,
    START,
    FanOut,
    Finish,
    JobKind,
    Outcome,
    RunningStep,
)
from annotator.jobs.models import Job, Step
from annotator.projects import audit
from annotator.projects.models import Project
from models_engine.messages import Message, Refusal

logger = logging.getLogger(__name__)


@transaction.atomic
def enqueue(
    kind: type[JobKind],
    *,
    project: Project,
    user: User | None,
    title: Message,
    params: dict[str, Any] | None = None,
    merge: bool = False,
) -> Job:
    """With `merge`, an equal job that has not started yet serves instead of a new one."""
    project.lock()
    params = params or {}
    if merge:
        for waiting in project.jobs.filter(kind=kind.name, state=Job.State.QUEUED):
            if waiting.params == params:
                return waiting
    job = project.jobs.create(
        kind=kind.name,
        lane=kind.lane,
        title=title,
        params=params,
        created_by=user,
        stage_to=kind.start_share,
    )
    if user:
        audit.record(project, user, Message("Started: %(job)s", job=title))
    if not (job.lane and _lane_is_busy(job)):
        _add_steps(job, START, delay=kind.delay)
    return job


@transaction.atomic
def cancel(*, job: Job, user: User) -> Job:
    job = _locked(job)
    if not JobKind.by_name[job.kind].cancellable:
        raise Refusal("This job cannot be cancelled: it would leave its work half done.")
    if job.is_unfinished:
        audit.record(job.project, user, Message("Cancelled: %(job)s", job=job.title))
        _end(job, Job.State.CANCELLED)
        _advance(job)
    return job


@transaction.atomic
def mark_running(job: Job) -> Job:
    job = _locked(job)
    is_barred = job.project.archived and JobKind.by_name[job.kind].stops_when_archived()
    if is_barred and job.is_unfinished:
        _end(job, Job.State.CANCELLED)
        _advance(job)
    elif job.state == Job.State.QUEUED:
        job.state, job.started_at = Job.State.RUNNING, timezone.now()
        job.save()
        _log(job, "started after waiting", job.started_at - job.created_at)
    return job


@transaction.atomic
def end_step(step: RunningStep, outcome: Outcome | Message | None, notes: dict[str, Any]) -> bool:
    """Applies a step's outcome, or its error, if it is still wanted. False: no longer ours."""
    job = _locked(step.row.job)
    if not step.if_still_held().delete()[0]:
        return False
    if job.is_unfinished and outcome is not None:
        _apply(job, outcome, notes)
    _advance(job)
    if isinstance(outcome, Finish) and job.state == Job.State.SUCCEEDED:
        import_string(settings.AFTER_JOB)(job)
    return True


def _apply(job: Job, outcome: Outcome | Message, notes: dict[str, Any]) -> None:
    if isinstance(outcome, Message):
        job.error = outcome
        _end(job, Job.State.FAILED)
    elif isinstance(outcome, Finish):
        job.result = outcome.publish()
        _end(job, Job.State.SUCCEEDED)
    else:
        if outcome.store:
            outcome.store()
        if isinstance(outcome, FanOut):
            job.notes, job.next_step, job.stage = notes, outcome.then, outcome.title
            job.stage_from, job.stage_to = outcome.progress
            job.stage_steps = max(outcome.count, 1)
            _add_steps(
                job, outcome.step, count=outcome.count, queue=outcome.queue, delay=outcome.delay
            )


def _locked(job: Job) -> Job:
    job.project.lock()
    return Job.objects.select_related("project").get(pk=job.pk)


def _end(job: Job, state: Job.State) -> None:
    job.state, job.finished_at, job.next_step, job.stage = state, timezone.now(), CLEAN_UP, None
    job.steps.filter(lease=None).delete()
    _log(job, f"{state} after", job.finished_at - (job.started_at or job.finished_at))


def _log(job: Job, what: str, took: timedelta) -> None:
    facts = job.pk, job.kind, job.project_id, what, took.total_seconds(), job.error or ""
    transaction.on_commit(lambda: logger.info("Job %s (%s) of project %s %s %.1f s. %s", *facts))


def _advance(job: Job) -> None:
    if job.next_step and not job.steps.exists():
        _add_steps(job, job.next_step)
        job.next_step, job.stage_from, job.stage_steps = "", job.stage_to, 1
    job.save()
    if job.lane and not _lane_is_busy(job):
        waiting = job.project.jobs.filter(lane=job.lane, state=Job.State.QUEUED).order_by("id")
        if following := waiting.first():
            _add_steps(following, START, delay=JobKind.by_name[following.kind].delay)


def _lane_is_busy(job: Job) -> bool:
    return Step.objects.filter(job__project=job.project, job__lane=job.lane).exists()


def _add_steps(
    job: Job,
    name: str,
    *,
    count: int = 1,
    queue: str = DEFAULT_QUEUE,
    delay: timedelta = timedelta(0),
) -> None:
    priority = JobKind.by_name[job.kind].priority
    terms = {"job": job, "name": name, "queue": queue, "priority": priority}
    # SQLite compares times as text, and a sum has more digits: it would not be due at once.
    due = Now() + delay if delay else Now()
    Step.objects.bulk_create(Step(index=index, not_before=due, **terms) for index in range(count))
    transaction.on_commit(lambda: wake(queue, count))
