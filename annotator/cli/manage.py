from contextlib import ExitStack

import click

from annotator.cli.output import system_language
from annotator.startup import set_up_django


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run a Django command, such as createsuperuser or drf_create_token."""
    set_up_django()
    from django.utils import translation

    from annotator.cli.django_commands import TranslatedCommands
    from annotator.serving.database import database_refusals, prepare_database
    from annotator.upkeep.upgrading import safe_to_migrate

    # So that an account can be made before the server has ever run.
    if arguments[:1] in (("createsuperuser",), ("drf_create_token",), ("shell",)):
        prepare_database()
    with ExitStack() as guards:
        if arguments[:1] == ("migrate",):
            guards.enter_context(database_refusals())
            guards.enter_context(safe_to_migrate())
        guards.enter_context(translation.override(system_language()))
        TranslatedCommands(["zhuanming manage", *arguments]).execute()
