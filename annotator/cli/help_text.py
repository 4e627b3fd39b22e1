"""``--help`` and click's own messages, in the language of the user's system.

The catalogue takes each command's docstring and each option's ``help``.
"""

import gettext
import inspect
import os

import click

from annotator.cli.output import LOCALE, LOCALE_FOLDER, catalogue, system_language
from models_engine.messages import Message

# What users often see of click. Named here only so that the catalogue takes it.
_CLICK_MESSAGES = (
    Message("Usage:"),
    Message("Options"),
    Message("Commands"),
    Message("Show this message and exit."),
    Message("Show the version and exit."),
    Message("default: {default}"),
    Message("required"),
    Message("Error: {message}"),
    Message("Try '{command} {option}' for help."),
    Message("Invalid value for {param_hint}: {message}"),
    Message("Missing argument"),
    Message("Missing option"),
    Message("No such option {name!r}."),
    Message("No such command {name!r}."),
    Message("{name} {filename!r} does not exist."),
    Message("{value} is not in the range {range}."),
    Message("Aborted!"),
)


def translate_click() -> None:
    """click asks gettext's default domain, which goes by the environment alone."""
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
    return command
