"""The automatic backups: their names, when one is due, and which are kept."""

import logging
import time
from collections.abc import Callable, Hashable
from datetime import datetime
from pathlib import Path

from django.conf import settings

from annotator.upkeep import status
from annotator.upkeep.archive import POOL, open_archive
from annotator.upkeep.backing_up import DRAFT_SUFFIX, write_backup
from annotator.upkeep.locks import upkeep_lock
from annotator.upkeep.schema import has_rows
from models_engine.messages import Refusal

logger = logging.getLogger(__name__)

MANUAL, DAILY, BEFORE_UPGRADE, BEFORE_RESTORE = (
    "zhuanming", "daily", "before-upgrade", "before-restore",
)  # fmt: skip
_TIME = "%Y-%m-%d-%H%M%S"
_TIME_PATTERN = "####-##-##-######".replace("#", "[0-9]")
_DAYS, _WEEKS, _MONTHS, _UPGRADES = 7, 4, 6, 3


def backup_folder() -> Path:
    return settings.BACKUP_FOLDER or settings.HOME / "backups"


def new_name(kind: str) -> str:
    return f"{kind}-{datetime.now().strftime(_TIME)}.zip"


def backups_of(kind: str) -> list[Path]:
    """Newest first."""
    return sorted(backup_folder().glob(f"{kind}-{_TIME_PATTERN}.zip"), reverse=True)


def _time_of(daily: Path) -> datetime:
    return datetime.strptime(daily.stem, f"{DAILY}-{_TIME}")


def add_backup(kind: str) -> Path:
    """Call with the upkeep lock."""
    while (target := backup_folder() / new_name(kind)).exists():
        time.sleep(0.2)
    try:
        with status.recording(target):
            # Not its parents: they may be a disk that is not plugged in.
            target.parent.mkdir(mode=0o700, exist_ok=True)
            write_backup(target, pooled=True)
    except Refusal as refusal:
        status.record_failure(refusal.message)
        raise
    return target


def daily_backup_is_due() -> bool:
    """By the calendar, so that a laptop that runs for an hour gets one on each day of use."""
    days = {_time_of(backup).date() for backup in backups_of(DAILY)}
    return datetime.now().date() not in days and has_rows("projects_project")


def make_daily_backup() -> Path | None:
    """None if it is not due: of several servers, only the first makes it."""
    with upkeep_lock():
        if not daily_backup_is_due():
            return None
        try:
            return add_backup(DAILY)
        finally:
            rotate()


def rotate() -> None:
    """Call with the upkeep lock. Periods without a backup do not count, so a holiday loses none."""
    daily, upgrades = backups_of(DAILY), backups_of(BEFORE_UPGRADE)
    try:
        kept = {
            *daily[:_DAYS],
            *_newest_of_each(daily, lambda it: _time_of(it).isocalendar()[:2])[:_WEEKS],
            *_newest_of_each(daily, lambda it: _time_of(it).timetuple()[:2])[:_MONTHS],
            # By schema: a failing upgrade that is retried must not push out the first backup.
            *_newest_of_each(upgrades, _migrations_in)[:_UPGRADES],
        }
        for backup in {*daily, *upgrades} - kept:
            backup.unlink()
        for draft in backup_folder().glob(f".*{DRAFT_SUFFIX}"):
            draft.unlink()
        _empty_pool()
    except (OSError, Refusal) as error:
        logger.warning("Old backups could not all be removed: %s", error)


def _newest_of_each(backups: list[Path], key: Callable[[Path], Hashable]) -> list[Path]:
    return sorted({key(backup): backup for backup in reversed(backups)}.values(), reverse=True)


def _migrations_in(backup: Path) -> Hashable:
    try:
        with open_archive(backup) as archive:
            return frozenset(archive.migrations)
    except Refusal:
        return backup


def _empty_pool() -> None:
    """Of what no backup needs. Renamed ones count too."""
    needed: set[str] = set()
    for backup in backup_folder().glob("[!.]*.zip"):
        try:
            with open_archive(backup) as archive:
                needed.update(archive.manifest.files.values())
        except Refusal:
            if backup.name.startswith((DAILY, BEFORE_UPGRADE, BEFORE_RESTORE)):
                raise  # Perhaps a newer version's, which needs files too.
    pool = backup_folder() / POOL
    for file in [*pool.glob("[0-9a-f]" * 64), *pool.glob(f".*{DRAFT_SUFFIX}")]:
        if file.name not in needed:
            file.unlink()
