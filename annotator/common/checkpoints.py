"""Moves SQLite's log into the database, where SQLite cannot safely do it by itself.

Before 3.51.3, a checkpoint that begins as another connection commits can lose committed work
(https://sqlite.org/wal.html#walresetbug). So the settings turn off the automatic ones, and these
are made while nobody can commit.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.conf import settings

_SECONDS_BETWEEN_LOOKS = 0.1


@contextmanager
def safe_checkpoints() -> Iterator[None]:
    if not settings.SERVER_CHECKPOINTS:
        yield
        return
    database, stopping = Path(settings.DATABASES["default"]["NAME"]), threading.Event()

    def look() -> None:
        while not stopping.wait(_SECONDS_BETWEEN_LOOKS):
            # The next look tries again. Those who write say what is wrong with the disk.
            with suppress(OSError, sqlite3.Error):
                if Path(f"{database}-wal").stat().st_size > settings.SQLITE_LOG_BYTES:
                    checkpoint(database)

    thread = threading.Thread(target=look, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def checkpoint(database: Path) -> None:
    with closing(sqlite3.connect(database)) as guard, closing(sqlite3.connect(database)) as mover:
        guard.execute("BEGIN IMMEDIATE")
        mover.execute("PRAGMA wal_checkpoint(PASSIVE)")
