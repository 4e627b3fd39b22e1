"""The first version of a new project's guideline."""

from collections.abc import Sequence
from importlib.resources import files

from django.utils.translation import get_language

_COVERED = {"PER", "LOC", "ORG"}


def starter_for(labels: Sequence[str]) -> str:
    """In the language of the request. Labels that the starter does not know get a skeleton."""
    language = "zh" if (get_language() or "").startswith("zh") else "en"

    def part(name: str) -> str:
        return (files(__package__) / "data" / language / f"{name}.md").read_text("utf-8")

    covered = _COVERED if _COVERED.issubset(labels) else set()
    parts = [part("basics"), part("names")] if covered else [part("basics")]
    parts += [part("label").format(label=label) for label in labels if label not in covered]
    return "\n".join(parts)
