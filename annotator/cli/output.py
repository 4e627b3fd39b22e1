"""Messages on standard error, in the language of the user's system."""

import ctypes
import errno
import gettext
import locale
import os
import sys
from functools import cache

import click

from annotator.locales import LOCALE_FOLDERS
from models_engine.messages import Message

LOCALE_FOLDER, LOCALE = str(LOCALE_FOLDERS[0]), "zh_Hans"


def system_language() -> str:
    chosen = (os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    # "C" is no choice. Python itself may set it, and so do some terminals on Windows.
    language = next((each for each in chosen if each.split(".")[0] not in ("", "C", "POSIX")), "")
    return "zh-hans" if (language or _display_language()).lower().startswith("zh") else "en"


def _display_language() -> str:
    """Windows has it in no variable, and its locale gives only the format of dates and numbers."""
    if sys.platform == "win32":
        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


@cache
def catalogue() -> gettext.NullTranslations:
    if system_language() == "en":
        return gettext.NullTranslations()
    current, stored = (gettext.translation("django", each, [LOCALE]) for each in LOCALE_FOLDERS)
    current.add_fallback(stored)
    return current


def translated(message: Message) -> str:
    return message.render(catalogue().gettext)


def explained(error: OSError) -> Message:
    reason = error.strerror or str(error)
    if error.filename is None:
        return Message("The system reports: %(reason)s.", reason=reason)
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return Message(
            "%(path)s cannot be used (%(reason)s). Check that this account may change it and its "
            "folder, and that no other program has it open.",
            path=str(error.filename),
            reason=reason,
        )
    return Message("%(path)s cannot be used (%(reason)s).", path=str(error.filename), reason=reason)


def say(message: Message) -> None:
    click.echo(translated(message), err=True)
