"""Migrates the database, after a backup of it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from annotator.upkeep import backup_folder, locks, ownership, schema
from annotator.upkeep.restoring import conclude_restore
from annotator.upkeep.versions import refuse_old_services
from models_engine.messages import Refusal

logger = logging.getLogger(__name__)


@contextmanager
def safe_to_migrate() -> Iterator[None]:
    """Of several servers that start together, the first finds the work and the others wait."""
    refuse_old_services()
    with locks.migration_lock():
        conclude_restore()
        schema.refuse_newer_database()
        if settings.AUTOMATIC_BACKUPS and schema.pending_migrations() and schema.holds_data():
            _back_up()
        yield
        ownership.claim_folder_if_unmarked()


def _back_up() -> None:
    logger.info("Making a backup before the database is upgraded.")
    try:
        with locks.upkeep_lock():
            backup_folder.add_backup(backup_folder.BEFORE_UPGRADE)
            backup_folder.rotate()
    except Refusal as refusal:
        raise Refusal(
            "The database was not upgraded, because it could not be backed up first. %(reason)s "
            "Free some space, or name another folder in ZHUANMING_BACKUPS.",
            reason=refusal.message,
        ) from None
