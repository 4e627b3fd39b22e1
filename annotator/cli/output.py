"""Messages on standard error, in the language of the user's system."""

import gettext
import locale
import os
from functools import cache
from importlib.resources import files

import click

from models_engine.messages import Message

LOCALE_FOLDER, LOCALE = str(files("frontend") / "locale"), "zh_Hans"


def system_language() -> str:
    language = os.environ.get("LANGUAGE") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh-hans" if language.lower().startswith(("zh", "chinese")) else "en"


@cache
def catalogue() -> gettext.NullTranslations:
    if system_language() == "en":
        return gettext.NullTranslations()
    return gettext.translation("django", LOCALE_FOLDER, [LOCALE])


def translated(message: Message) -> str:
    return message.render(catalogue().gettext)


def say(message: Message) -> None:
    click.echo(translated(message), err=True)
