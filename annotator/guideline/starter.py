"""The first version of a new project's guideline. Its two languages agree line by line."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from django.utils.translation import get_language

from annotator.common import phrases

_COVERED = {"PER", "LOC", "ORG"}
_LABEL = re.compile(r"\b(PER|LOC|ORG)\b|\{(label)\}", re.ASCII)


def _part(name: str, language: str) -> str:
    return (files(__package__) / "data" / language / f"{name}.md").read_text("utf-8")


def starter_for(labels: Sequence[str]) -> str:
    """In the language of the request. Labels that the starter does not know get a skeleton."""
    language = "zh" if (get_language() or "").startswith("zh") else "en"

    def part(name: str) -> str:
        return _part(name, language)

    covered = _COVERED if _COVERED.issubset(labels) else set()
    parts = [part("basics"), part("names")] if covered else [part("basics")]
    parts += [part("label").format(label=label) for label in labels if label not in covered]
    return "\n".join(parts)


@cache
def own_lines() -> phrases.Phrases:
    """Those that the product writes into a guideline, whatever their labels are called now."""

    def lines(language: str) -> list[str]:
        text = "".join(_part(name, language) for name in ("basics", "names", "label"))
        return _LABEL.sub(r"%(\1\2)s", text).splitlines()

    headings = [(f"## {english}", f"## {chinese}") for english, chinese in phrases.headings()]
    return phrases.Phrases([*zip(lines("en"), lines("zh"), strict=True), *headings])
