"""The server's chores. It looks every few minutes, since it may be off at any fixed hour."""

import logging
import threading
import time
from contextlib import suppress

from django.conf import settings
from django.db import connection
from filelock import Timeout

from annotator.lifecycle.deleting import resume_deletions
from annotator.serving.children import start_child
from annotator.upkeep import status
from annotator.upkeep.backup_folder import backup_folder, daily_backup_is_due
from annotator.upkeep.locks import upkeep_lock
from annotator.upkeep.pruning import prune
from models_engine.messages import Message

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 5 * 60
_SECONDS_BEFORE_RETRY = 60 * 60


class Chores:
    def __init__(self) -> None:
        self._next_attempt = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._look_forever, daemon=True).start()

    def _look_forever(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            self.look()

    def look(self) -> None:
        for chore in (self._back_up, self._prune, resume_deletions):
            try:
                chore()
            except Exception:  # The next look tries again.
                logger.exception("The daily backup or the pruning failed.")
            finally:
                connection.close()

    def _back_up(self) -> None:
        """In a process of its own, so that it takes no turns from students' requests."""
        is_allowed = settings.AUTOMATIC_BACKUPS and time.monotonic() >= self._next_attempt
        if not (is_allowed and daily_backup_is_due()):
            return
        self._next_attempt = time.monotonic() + _SECONDS_BEFORE_RETRY
        backup = start_child("backup", "--daily", ZHUANMING_BACKUPS=str(backup_folder()))
        if backup.wait() and not status.backup_status().error:
            status.record_failure(Message("It stopped early. The server's log has the details."))

    def _prune(self) -> None:
        with suppress(Timeout), upkeep_lock().acquire(timeout=0):
            prune()
