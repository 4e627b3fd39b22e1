"""Logs when each job starts and how long it has taken."""

import logging
from typing import Any

from django.db import transaction
from django.db.models.signals import post_init, post_save
from django.dispatch import receiver

from annotator.jobs.models import Job

logger = logging.getLogger(__name__)


@receiver(post_init, sender=Job)
def remember_state(instance: Job, **_: Any) -> None:
    vars(instance)["_logged_state"] = vars(instance).get("state")


@receiver(post_save, sender=Job)
def log_times(instance: Job, **_: Any) -> None:
    job = instance
    if vars(job)["_logged_state"] == job.state or job.started_at is None:
        return
    remember_state(job)
    if job.finished_at:
        what, took = "ran for", job.finished_at - job.started_at
    else:
        what, took = "started after waiting", job.started_at - job.created_at
    facts = job.pk, job.kind, job.project_id, what, took.total_seconds()
    transaction.on_commit(lambda: logger.info("Job %s (%s) of project %s %s %.1f s.", *facts))
