"""Messages on standard error, in the language of the user's system."""

import gettext
import locale
import os
from functools import cache
from importlib.resources import files

import click

from models_engine.messages import Message


def system_language() -> str:
    language = os.environ.get("LANGUAGE") or os.environ.get("LANG") or locale.getlocale()[0] or ""
    return "zh-hans" if language.lower().startswith(("zh", "chinese")) else "en"


@cache
def _catalogue() -> gettext.NullTranslations:
    if system_language() == "en":
        return gettext.NullTranslations()
    return gettext.translation("django", str(files("frontend") / "locale"), ["zh_Hans"])


def translated(message: Message) -> str:
    return message.render(_catalogue().gettext)


def say(message: Message) -> None:
    click.echo(translated(message), err=True)
