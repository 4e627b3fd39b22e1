from pathlib import Path

import click

from annotator.cli.output import say
from annotator.serving.background import exit_with, yield_to_other_programs
from annotator.startup import set_up_django
from models_engine.messages import Message, Refusal


@click.command()
@click.argument("target", required=False, type=click.Path(path_type=Path))
@click.option("--daily", is_flag=True, help="Make today's automatic backup, unless it exists.")
@click.option("--parent", type=int, hidden=True)
def command(target: Path | None, daily: bool, parent: int | None) -> None:
    """Save everything in one file, even while the server runs.

    TARGET is a new file or a folder; by default, the backup folder. The file's path is printed.
    """
    if daily and target:
        raise Refusal("Daily backups go to the folder named in ZHUANMING_BACKUPS.")
    if parent:
        yield_to_other_programs()
        exit_with(parent)
    set_up_django()
    from annotator.serving.database import database_refusals
    from annotator.upkeep.backup_folder import make_daily_backup

    with database_refusals():
        written = make_daily_backup() if daily else _back_up(target)
    if written and not parent:
        click.echo(written)


def _back_up(target: Path | None) -> Path:
    from django.conf import settings

    from annotator.upkeep import locks, schema, status
    from annotator.upkeep.backing_up import write_backup
    from annotator.upkeep.backup_folder import MANUAL, backup_folder, new_name
    from annotator.upkeep.restoring import conclude_restore

    with locks.migration_lock():
        conclude_restore()
    if not schema.holds_data():
        raise Refusal(
            "There is nothing to back up in %(folder)s. Check ZHUANMING_HOME and DATABASE_URL.",
            folder=str(settings.HOME),
        )
    if target is None:
        target = backup_folder()
        target.mkdir(mode=0o700, exist_ok=True)
    with locks.upkeep_lock():
        target = (target / new_name(MANUAL) if target.is_dir() else target).resolve()
        if target.exists():
            raise Refusal("%(file)s exists already. Choose another name.", file=str(target))
        with status.recording(target):
            manifest = write_backup(target)
    for path in manifest.missing:
        say(Message("%(file)s is missing here, and so in the backup.", file=path))
    return target
