"""Looks for what stops an installation from working, or soon will."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from redis import Redis, RedisError

from annotator.common.files import in_home
from annotator.jobs.kinds import DEFAULT_QUEUE, NEURAL_QUEUE
from annotator.jobs.models import Job, Step, Worker
from annotator.jobs.selectors import HEARTBEAT_SECONDS, live_workers
from annotator.upkeep import locks, schema
from annotator.upkeep.backup_folder import backup_folder
from annotator.upkeep.ownership import folder_belongs_to_database
from annotator.upkeep.snapshot import paths_in_use
from annotator.upkeep.status import backup_status
from models_engine.messages import Message, Refusal
from models_engine.storage import MANIFEST

OK, WARNING, PROBLEM = "ok", "warning", "problem"

_LITTLE_SPACE, _TOO_LITTLE_SPACE = 2 * 1024**3, 200 * 1024**2
_LONG_WAIT = timedelta(minutes=10)


class Finding(NamedTuple):
    level: str
    message: Message


def examine() -> Iterator[Finding]:
    yield from _folders()
    yield _broker()
    try:
        database = _database()
        yield database
        if database.level == OK:
            yield from _workers()
            yield from _jobs()
            yield _files()
            yield _backup()
    except DatabaseError as error:
        yield Finding(
            PROBLEM,
            Message(
                "The database cannot be used: %(reason)s. Check that it is running, and "
                "DATABASE_URL.",
                reason=" ".join(str(error).split()),
            ),
        )


def _folders() -> Iterator[Finding]:
    has_own_folder = settings.BACKUP_FOLDER is not None
    for folder in [settings.HOME, *([backup_folder()] if has_own_folder else [])]:
        existing = folder if folder.exists() else folder.parent
        try:
            with tempfile.TemporaryFile(dir=existing):
                free = shutil.disk_usage(existing).free
        except OSError as error:
            yield Finding(
                PROBLEM,
                Message(
                    "Nothing can be written in %(folder)s (%(reason)s). Check the disk and the "
                    "folder's permissions.",
                    folder=str(folder),
                    reason=error.strerror or "",
                ),
            )
            continue
        facts = {"folder": str(folder), "gigabytes": f"{free / 1024**3:.1f}"}
        if free >= _LITTLE_SPACE:
            yield Finding(OK, Message("%(folder)s has %(gigabytes)s GB free.", **facts))
        else:
            yield Finding(
                WARNING if free >= _TOO_LITTLE_SPACE else PROBLEM,
                Message(
                    "%(folder)s has only %(gigabytes)s GB free. Run “zhuanming prune”, or move "
                    "old backups to another disk.",
                    **facts,
                ),
            )


def _broker() -> Finding:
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


def _database() -> Finding:
    if damage := schema.damage():
        return Finding(
            PROBLEM,
            Message(
                "The database is damaged (%(reason)s). Stop the server, and run “zhuanming "
                "restore --replace” with the newest backup in %(folder)s.",
                reason=" ".join(damage.split()),
                folder=str(backup_folder()),
            ),
        )
    try:
        schema.refuse_newer_database()
    except Refusal as refusal:
        return Finding(PROBLEM, refusal.message)
    if schema.pending_migrations() or in_home("restoring").exists():
        return Finding(
            WARNING,
            Message(
                "The database is not ready for this version yet. Start “zhuanming serve”, which "
                "migrates it."
            ),
        )
    return Finding(
        OK, Message("The database (%(kind)s) is up to date.", kind=connection.display_name)
    )


def _workers() -> Iterator[Finding]:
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
    if Step.objects.filter(queue=NEURAL_QUEUE).exists() and NEURAL_QUEUE not in workers.values():
        yield Finding(
            WARNING,
            Message(
                "A job waits for a neural worker. Start one with “zhuanming worker --queue "
                "neural”, or cancel the job."
            ),
        )


def _still_beating(names: set[str]) -> set[str]:
    """A worker that has just been stopped counts as live for some seconds more."""
    before = dict(Worker.objects.filter(name__in=names).values_list("name", "seen_at"))
    if before:
        time.sleep(2 * HEARTBEAT_SECONDS)
    after = Worker.objects.filter(name__in=before).values_list("name", "seen_at")
    return {name for name, seen_at in after if seen_at > before[name]}


def _jobs() -> Iterator[Finding]:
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
                "dashboard.",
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
                "Jobs that failed in the last day: %(count)s. The dashboards and the log in "
                "%(folder)s say why.",
                count=failed,
                folder=str(in_home("logs")),
            ),
        )


def _files() -> Finding:
    gone = {path for path in paths_in_use() if not _is_whole(in_home(path))}
    if missing := sorted(gone & paths_in_use()):  # Again, since pruning may be at work.
        return Finding(
            PROBLEM,
            Message(
                "Missing uploads and models: %(count)s, such as %(path)s. Check ZHUANMING_HOME, "
                "or restore a backup.",
                count=len(missing),
                path=missing[0],
            ),
        )
    if not folder_belongs_to_database():
        return Finding(
            WARNING,
            Message(
                "This home folder was set up with another database, so no file is pruned. Check "
                "DATABASE_URL. If it is right, delete the file “database-id” and restart."
            ),
        )
    return Finding(OK, Message("Every upload and model is there."))


def _is_whole(path: Path) -> bool:
    return path.is_file() or (path / MANIFEST).is_file()


def _backup() -> Finding:
    status = backup_status()
    if status.error:
        return Finding(
            PROBLEM, Message("The last automatic backup failed. %(reason)s", reason=status.error)
        )
    if status.made_at is None:
        return Finding(WARNING, Message("No backup has been made yet. Run “zhuanming backup”."))
    time_text = f"{timezone.localtime(status.made_at):%Y-%m-%d %H:%M}"
    if status.is_overdue:
        return Finding(
            WARNING,
            Message("The last backup is from %(time)s. Run “zhuanming backup”.", time=time_text),
        )
    return Finding(
        OK, Message("The last backup is from %(time)s: %(file)s", time=time_text, file=status.file)
    )
