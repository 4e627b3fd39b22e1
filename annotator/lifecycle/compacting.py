"""Deleted rows stay readable in a database's files until these are rewritten."""

import shutil
from datetime import timedelta
from tempfile import gettempdir

from django.conf import settings
from django.db import connection
from django.utils import timezone

from annotator.annotation.models import Revision
from annotator.jobs.models import Job, Step
from annotator.lifecycle.tables import project_tables
from annotator.upkeep.backing_up import RESERVE_BYTES
from models_engine.messages import Message

_QUICK_BYTES = 64 * 1024**2
"""Rewriting so much holds saves up for about a second."""
_QUIET = timedelta(minutes=1)
_PATIENCE_MS = 200


def obstacle(job: Job) -> Message | None:
    """Why the database cannot be rewritten now. Nobody can save while SQLite does it."""
    if connection.vendor != "sqlite":
        return None
    size = (_pragma("page_count") - _pragma("freelist_count")) * _pragma("page_size")
    needed = 2 * size + min(size, RESERVE_BYTES)
    if min(shutil.disk_usage(folder).free for folder in (settings.HOME, gettempdir())) < needed:
        return Message(
            "Waiting for %(megabytes)s MB of free disk space, to rewrite the database",
            megabytes=needed // 1024**2,
        )
    last = Revision.objects.order_by("-id").values_list("created_at", flat=True).first()
    is_saving = last and abs(timezone.now() - last) < _QUIET
    is_working = Step.objects.exclude(job=job).exclude(lease=None).exists()
    if size > _QUICK_BYTES and (is_saving or is_working):
        return Message("Waiting for a minute in which nobody works, to rewrite the database")
    return None


def rewrite_database() -> None:
    if connection.in_atomic_block:  # Neither database can.
        return
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
        else:
            # The planner's statistics hold samples of the text.
            names = ", ".join(table.name for table in project_tables())
            cursor.execute(f"VACUUM (ANALYZE) {names}")


def empty_log() -> bool:
    """SQLite's log holds old pages too. False while somebody still reads them."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {_PATIENCE_MS}")
    try:
        return not _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout = {usual}")


def _pragma(command: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {command}")
        return cursor.fetchone()[0]
