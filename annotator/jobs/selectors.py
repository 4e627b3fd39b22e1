from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from annotator.jobs.models import Worker

HEARTBEAT_SECONDS = 2
_LONGEST_SILENCE = timedelta(seconds=15)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - _LONGEST_SILENCE)
