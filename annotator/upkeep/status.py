"""How the last backup went. It is kept in a file, since the database may be what has failed."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.utils import timezone

from annotator.common.messages import MessageDecoder, MessageEncoder
from models_engine.messages import Message, Refusal
from models_engine.storage import atomic_file

logger = logging.getLogger(__name__)

_OVERDUE = timedelta(days=2)


@dataclass
class BackupStatus:
    made_at: datetime | None
    file: str
    error: Message | None
    """Why an automatic backup has failed since."""

    @property
    def is_overdue(self) -> bool:
        return self.made_at is None or timezone.now() - self.made_at > _OVERDUE


def _status_file() -> Path:
    return settings.HOME / "last-backup.json"


def backup_status() -> BackupStatus:
    try:
        made_at, file, error = json.loads(_status_file().read_bytes(), cls=MessageDecoder)
    except (FileNotFoundError, ValueError):
        return BackupStatus(None, "", None)
    return BackupStatus(made_at and datetime.fromisoformat(made_at), file, error)


def _store(status: BackupStatus) -> None:
    made_at = status.made_at and status.made_at.isoformat()
    content = json.dumps([made_at, status.file, status.error], cls=MessageEncoder)
    # On a full disk the last status stands, and soon counts as overdue.
    with suppress(OSError), atomic_file(_status_file()) as file:
        file.write(content.encode("ascii"))


def record_failure(error: Message) -> None:
    logger.error("The backup failed: %s", str(error))
    last = backup_status()
    _store(BackupStatus(last.made_at, last.file, error))


@contextmanager
def recording(target: Path) -> Iterator[None]:
    """Records the backup that the block makes. Whatever stops it becomes a `Refusal`."""
    started = time.monotonic()
    try:
        yield
    except (OSError, DatabaseError) as error:
        raise Refusal(
            "The backup in %(folder)s could not be made: %(reason)s",
            folder=str(target.parent),
            reason=getattr(error, "strerror", None) or str(error),
        ) from None
    logger.info("Wrote the backup %s in %.1f s.", target, time.monotonic() - started)
    _store(BackupStatus(timezone.now(), str(target), None))
