"""Keeps one account from filling the workers' queue."""

from typing import Any

from django.utils.translation import gettext
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotator.jobs.models import Job

MOST_UNFINISHED = 50
_RETRY_SECONDS = 10


class JobThrottle(BaseThrottle):
    """Jobs in a lane do not count: they take turns, so any number of them holds up nobody else."""

    def allow_request(self, request: Request, view: Any) -> bool:
        handler = getattr(view, str(request.method).lower(), None)
        if not getattr(handler, "starts_job", False):
            return True
        own = Job.objects.filter(created_by=view.user, lane="", state__in=Job.UNFINISHED)
        if own.count() < MOST_UNFINISHED:
            return True
        refusal = Throttled(
            detail=gettext("Too many of your jobs are waiting. Try again when some have ended.")
        )
        refusal.wait = _RETRY_SECONDS  # type: ignore[attr-defined]
        raise refusal
