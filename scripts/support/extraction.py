"""Finds the translatable text in the source, with Django's makemessages."""

import ast
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import polib
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import makemessages

PACKAGES = ("annotator", "frontend", "models_engine")
COMMAND_LINE = Path("annotator", "cli")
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
        for module in COMMAND_LINE.glob("*.py"):
            _mark_help(module)
        Path("locale").mkdir()
        return {domain: _extract_here(domain) for domain in KEYWORDS}


def _mark_help(module: Path) -> None:
    """Repeats its help texts as messages, which gettext can find."""
    source = module.read_text("utf-8")
    marks = "".join(f"Message({text!r})\n" for text in _help_texts(ast.parse(source)))
    module.write_text(source + marks, "utf-8")


def _help_texts(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        match node:
            case ast.keyword(arg="help", value=ast.Constant(value=str(text))):
                yield text
            case ast.FunctionDef(name="command" | "cli") if docstring := ast.get_docstring(node):
                yield docstring


def _extract_here(domain: str) -> list[polib.POEntry]:
    command = makemessages.Command()
    command.xgettext_options = [*command.xgettext_options, *KEYWORDS[domain]]
    call_command(command, locale=[LANGUAGE], domain=domain, verbosity=0)
    found = Path("locale", LANGUAGE, "LC_MESSAGES", f"{domain}.po")
    return list(polib.pofile(str(found), encoding="utf-8")) if found.exists() else []
