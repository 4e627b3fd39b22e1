"""``--help`` and click's own messages, in the language of the user's system.

The catalogue takes each command's docstring and each option's ``help``, and the
libraries' own words from `annotator.library_messages`.
"""

import gettext
import inspect
import os

import click

from annotator.cli.output import LOCALE, LOCALE_FOLDER, catalogue, system_language, translated
from models_engine.messages import Message

_KINDS_OF_VALUE = {
    "text": Message("TEXT"),
    "integer": Message("INTEGER"),
    "integer range": Message("INTEGER"),
    "float": Message("NUMBER"),
    "float range": Message("NUMBER"),
}


def translate_click() -> None:
    """click and argparse ask gettext's default domain, which goes by the environment alone."""
    if system_language() != "en":
        os.environ["LANGUAGE"] = LOCALE
        gettext.bindtextdomain("django", LOCALE_FOLDER)
        gettext.textdomain("django")


def with_translated_help(command: click.Command) -> click.Command:
    translate = catalogue().gettext
    if command.help:
        command.help = translate(inspect.cleandoc(command.help))
        command.short_help = command.help.partition("\n\n")[0]  # Or click would cut it off.
    for option in command.params:
        if isinstance(option, click.Option) and option.help:
            option.help = translate(option.help)
        if isinstance(option, click.Option) and (kind := _KINDS_OF_VALUE.get(option.type.name)):
            option.metavar = option.metavar or translated(kind)
    command.options_metavar = translated(Message("[OPTIONS]"))
    if isinstance(command, click.Group):
        command.subcommand_metavar = translated(Message("COMMAND [ARGS]..."))
    return command
