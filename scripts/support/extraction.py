"""Finds the translatable text in the source, with Django's makemessages."""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import polib
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import makemessages

PACKAGES = ("annotator", "frontend", "models_engine")
LANGUAGE = "zh_Hans"
KEYWORDS = {"django": ["--keyword=Message", "--keyword=Refusal"], "djangojs": []}


def extract(root: Path) -> dict[str, list[polib.POEntry]]:
    """Each domain's messages, untranslated.

    Works on a copy without the catalogues, so that gettext neither writes in the checkout nor
    guesses translations from similar messages.
    """
    if not settings.configured:
        settings.configure()
    not_source = shutil.ignore_patterns("__pycache__", "data", "locale", "vendor")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for package in PACKAGES:
            shutil.copytree(root / package, package, ignore=not_source)
        Path("locale").mkdir()
        return {domain: _extract_here(domain) for domain in KEYWORDS}


def _extract_here(domain: str) -> list[polib.POEntry]:
    command = makemessages.Command()
    command.xgettext_options = [*command.xgettext_options, *KEYWORDS[domain]]
    call_command(command, locale=[LANGUAGE], domain=domain, verbosity=0)
    found = Path("locale", LANGUAGE, "LC_MESSAGES", f"{domain}.po")
    return list(polib.pofile(str(found), encoding="utf-8")) if found.exists() else []
