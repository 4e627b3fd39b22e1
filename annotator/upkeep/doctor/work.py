"""Checks that jobs get done: the broker, the workers and the steps that wait."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now
from redis import Redis, RedisError

from annotator.common.files import in_home
from annotator.jobs.kinds import DEFAULT_QUEUE
from annotator.jobs.models import Job, Step, Worker
from annotator.jobs.selectors import HEARTBEAT_SECONDS, live_workers
from annotator.upkeep import locks
from annotator.upkeep.doctor.findings import OK, PROBLEM, WARNING, Finding
from models_engine.messages import Message

_LONG_WAIT = timedelta(minutes=10)


def broker() -> Finding:
    if not settings.REDIS_URL:
        return Finding(OK, Message("The broker is embedded."))
    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5
        ) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        return Finding(
            PROBLEM,
            Message(
                "Redis does not answer (%(reason)s). Check that it is running, and REDIS_URL.",
                reason=str(error),
            ),
        )
    return Finding(OK, Message("Redis answers."))


def workers() -> Iterator[Finding]:
    with locks.migration_lock():
        here = set(locks.running_processes())
    workers = dict(live_workers().values_list("name", "queue"))
    strangers = _still_beating(set(workers) - here)
    workers = {name: queue for name, queue in workers.items() if name in here | strangers}
    if not (here or workers):
        yield Finding(
            WARNING, Message("Zhuanming is not running. Start it with “zhuanming serve”.")
        )
        return
    if DEFAULT_QUEUE in workers.values():
        yield Finding(OK, Message("Workers that answer: %(count)s.", count=len(workers)))
    else:
        yield Finding(
            PROBLEM,
            Message(
                "No worker answers, so no job will run. Start one with “zhuanming worker”, and "
                "read the log."
            ),
        )
    if strangers:
        yield Finding(
            PROBLEM,
            Message(
                "These workers do not share this home folder: %(names)s. Give them the same "
                "folder as ZHUANMING_HOME.",
                names=", ".join(sorted(strangers)),
            ),
        )
    wanted = set(Step.objects.exclude(queue=DEFAULT_QUEUE).values_list("queue", flat=True))
    for queue in sorted(wanted.difference(workers.values())):
        yield Finding(
            WARNING,
            Message(
                "A job waits for a %(queue)s worker. Start one with “zhuanming worker --queue "
                "%(queue)s”, or cancel the job.",
                queue=queue,
            ),
        )


def _still_beating(names: set[str]) -> set[str]:
    """A worker that has just been stopped counts as live for some seconds more."""
    before = dict(Worker.objects.filter(name__in=names).values_list("name", "seen_at"))
    if before:
        time.sleep(2 * HEARTBEAT_SECONDS)
    after = Worker.objects.filter(name__in=before).values_list("name", "seen_at")
    return {name for name, seen_at in after if seen_at > before[name]}


def jobs() -> Iterator[Finding]:
    long_ago = Now() - _LONG_WAIT
    steps = Step.objects.filter(queue__in=live_workers().values("queue"))
    busy = steps.filter(lease_until__gt=Now()).values("queue")
    neglected = steps.filter(Q(lease_until__lt=long_ago) | Q(lease=None, not_before__lt=long_ago))
    stuck = {*neglected.exclude(queue__in=busy).values_list("job", flat=True)}
    stuck |= {*Job.objects.filter(state=Job.State.RUNNING, steps=None).values_list("pk", flat=True)}
    if stuck:
        yield Finding(
            PROBLEM,
            Message(
                "These jobs are stuck: %(ids)s. Restart the workers, or cancel the jobs on the "
                "first page.",
                ids=", ".join(map(str, sorted(stuck))),
            ),
        )
    else:
        yield Finding(OK, Message("No job is stuck."))
    if failed := Job.objects.filter(
        state=Job.State.FAILED, finished_at__gt=Now() - timedelta(days=1)
    ).count():
        yield Finding(
            WARNING,
            Message(
                "Jobs that failed in the last day: %(count)s. The projects' pages and the log in "
                "%(folder)s say why.",
                count=failed,
                folder=str(in_home("logs")),
            ),
        )
