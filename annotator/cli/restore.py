from datetime import datetime
from pathlib import Path

import click

from annotator.cli.output import say
from annotator.startup import set_up_django
from models_engine.messages import Message


@click.command()
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the data that is here, after backing it up.")
@click.option("--check", is_flag=True, help="Only read the backup through. Nothing changes.")
def command(backup: Path, replace: bool, check: bool) -> None:
    """Restore a backup, in either mode. Stop the server and its workers first."""
    set_up_django()
    from django.conf import settings

    from annotator.serving.database import database_refusals
    from annotator.upkeep.archive import open_archive
    from annotator.upkeep.restoring import restore

    with open_archive(backup.resolve()) as archive, database_refusals():
        time = f"{datetime.fromisoformat(archive.manifest.created_at).astimezone():%Y-%m-%d %H:%M}"
        if check:
            archive.check()
            say(Message("The backup of %(time)s is whole.", time=time))
            return
        if kept := restore(archive, replace=replace):
            say(Message("What was here before is kept in %(path)s.", path=str(kept)))
    say(
        Message(
            "Restored the backup of %(time)s in %(folder)s.", time=time, folder=str(settings.HOME)
        )
    )
