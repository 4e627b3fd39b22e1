from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator.jobs.kinds import DEFAULT_QUEUE
from annotator.jobs.models import Job, Worker

HEARTBEAT_SECONDS = 2
_LONGEST_SILENCE = timedelta(seconds=15)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - _LONGEST_SILENCE)


def has_worker(queue: str) -> bool:
    return live_workers().filter(queue=queue).exists()


def waits_for_worker(job: Job) -> bool:
    if not job.is_unfinished:
        return False
    queue = next((step.queue for step in job.steps.all()), DEFAULT_QUEUE)
    return not has_worker(queue)
