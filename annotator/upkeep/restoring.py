"""Restores a backup, all or nothing.

Its files are unpacked into a staging folder, and the database's commit decides: after it they are
moved into place, and without it they are dropped. Whoever starts next completes a restore that
was killed in between.
"""

import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import Timeout

from annotator.annotation.models import Assignment
from annotator.common.files import in_home
from annotator.jobs.kinds import JobKind, RunningStep
from annotator.jobs.models import Job, Step
from annotator.jobs.services import end_step
from annotator.upkeep import locks, ownership, schema
from annotator.upkeep.archive import FOLDERS, Archive
from annotator.upkeep.backup_folder import BEFORE_RESTORE, add_backup
from annotator.upkeep.replacing import continue_ids_after, replacing_tables
from models_engine.keeping import is_worth_sharing
from models_engine.messages import Message, Refusal
from models_engine.storage import atomic_file, share_file, write_json

logger = logging.getLogger(__name__)

_REPLACED_FOLDERS = (*FOLDERS, "work")


def _staging() -> Path:
    return in_home("restoring")


def restore(archive: Archive, *, replace: bool) -> Path | None:
    """Gives the backup or folder in which the earlier data is kept, if there was any."""
    with _alone():
        archive.check()
        is_damaged = schema.damage() is not None
        if not is_damaged:
            conclude_restore()
        holds_data = is_damaged or schema.holds_data()
        if holds_data and not replace:
            raise Refusal(
                "This installation holds data already. Add --replace to replace it; a backup of "
                "it is made first."
            )
        kept = add_backup(BEFORE_RESTORE) if holds_data and not is_damaged else None
        # Without a database that can be backed up, whatever lies here is set aside as it is.
        aside = in_home(f"replaced-{datetime.now():%Y-%m-%d-%H%M%S}")
        if is_damaged:
            _set_database_aside(aside)
        has_own_files = kept is not None and ownership.folder_belongs_to_database()
        _load(archive, _staging() / "old" if has_own_files else aside)
        conclude_restore()
    logger.info("Restored the backup %s.", archive.path)
    return kept or (aside if aside.exists() else None)


@contextmanager
def _alone() -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(locks.embedded_server_lock())
            held.enter_context(locks.migration_lock())
            is_in_use = bool(locks.running_processes()) or _has_other_clients()
        except Timeout:
            is_in_use = True
        if is_in_use:
            raise Refusal(
                "A server, a worker or another program is using this installation. Stop them all, "
                "then restore."
            )
        with locks.upkeep_lock():
            yield


def _has_other_clients() -> bool:
    """Such as a worker that was started with another home folder."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone() is not None


def _set_database_aside(aside: Path) -> None:
    connection.close()
    aside.mkdir()
    database = Path(connection.settings_dict["NAME"])
    for file in (database.with_name(database.name + end) for end in ("-wal", "-shm", "")):
        if file.exists():
            shutil.move(file, aside)


def _load(archive: Archive, old_files: Path) -> None:
    shutil.rmtree(_staging(), ignore_errors=True)
    with ExitStack() as on_failure, replacing_tables(archive):
        on_failure.callback(shutil.rmtree, _staging(), ignore_errors=True)
        for folder in _REPLACED_FOLDERS:
            (_staging() / folder).mkdir(parents=True)
        unpack_files(archive, _staging().joinpath)
        old = old_files.relative_to(settings.HOME).as_posix()
        write_json(_staging() / "journal.json", {"birth": schema.birth(), "old_files": old})
        on_failure.pop_all()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def unpack_files(archive: Archive, target_of: Callable[[str], Path]) -> None:
    """What models have in common is shared between them again."""
    of_models: dict[str, Path] = {}
    for path, digest in archive.manifest.files.items():
        target, is_of_model = target_of(path), path.startswith("models/")
        if is_of_model and digest in of_models:
            target.parent.mkdir(parents=True, exist_ok=True)
            share_file(of_models[digest], target)
        else:
            with archive.open_file(digest) as source, atomic_file(target) as copy:
                shutil.copyfileobj(source, copy)
        if is_of_model and is_worth_sharing(target):
            of_models[digest] = target  # The newest, since a disk limits the names of one file.


def conclude_restore() -> None:
    """Call with the migration lock. It can be repeated after a crash at any point."""
    if not _staging().exists():
        return
    try:
        journal = json.loads((_staging() / "journal.json").read_bytes())
    except (FileNotFoundError, ValueError):
        journal = None
    if journal and journal["birth"] == schema.birth():
        _move_files_in(in_home(journal["old_files"]))
        ownership.claim_folder()
        call_command("migrate", verbosity=0, interactive=False)
        _end_running_jobs()
        _pass_over_lost_assignments()
        (_staging() / "journal.json").unlink()
    shutil.rmtree(_staging(), ignore_errors=True)


def _move_files_in(old_files: Path) -> None:
    for name in _REPLACED_FOLDERS:
        if (_staging() / name).exists():
            folder = in_home(name)
            if any(folder.glob("*")):
                old_files.mkdir(exist_ok=True)
                folder.rename(old_files / name)
            elif folder.exists():
                folder.rmdir()
            (_staging() / name).rename(folder)


def _end_running_jobs() -> None:
    """Their work folders are in no backup. Waiting jobs, and those that must finish, go on."""
    Step.objects.update(lease=None, lease_until=None, attempts=0)
    reason = Message("This job was running when the restored backup was made. Start it again.")
    for job in Job.objects.filter(state=Job.State.RUNNING):
        if JobKind.by_name[job.kind].cancellable and (step := job.steps.first()):
            end_step(RunningStep(step), reason, {})


def _pass_over_lost_assignments() -> None:
    """Browsers keep unsent tags under their assignment's id, which must get no other sentence.

    The last id that was given out is not known, but ids have risen more slowly than this clock.
    """
    continue_ids_after(Assignment._meta.db_table, time.time_ns() // 10**6)
