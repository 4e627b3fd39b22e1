"""A release's README.md: a header for `datasets`, then the same facts in Chinese and English."""

import re
from importlib.resources import files
from typing import Any

from django.template import Context, Engine, Library

from annotator.releases.dataset import PARTS, PEOPLE
from annotator.releases.facts import LANGUAGES
from models_engine.formats import dataset_card
from models_engine.text.records import HELD_BACK

LICENCES = {
    "CC BY 4.0": "cc-by-4.0",
    "CC BY-SA 4.0": "cc-by-sa-4.0",
    "CC BY-NC 4.0": "cc-by-nc-4.0",
    "CC BY-NC-SA 4.0": "cc-by-nc-sa-4.0",
    "CC0 1.0": "cc0-1.0",
    "MIT": "mit",
    "Apache 2.0": "apache-2.0",
}
"""With their names on the Hugging Face hub."""

register = Library()


@register.filter
def plain(typed: object) -> str:
    return dataset_card.as_text(str(typed or "")) or "–"


@register.filter
def points(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


@register.filter
def fenced(typed: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", typed))])
    return "\n".join([f"{fence}text", *typed.splitlines(), fence])


def card(facts: dict[str, Any], features: list[dict[str, Any]]) -> str:
    engine = Engine(builtins=[__name__])
    context = Context(facts | _for_tables(facts), autoescape=False, use_l10n=False)
    sources = (files("annotator.releases") / "data" / f"card.{key}.md" for key in LANGUAGES)
    bodies = [engine.from_string(path.read_text("utf-8")).render(context) for path in sources]
    return _header(facts, features) + re.sub(r"\n{3,}", "\n\n", "\n" + "\n".join(bodies))


def _header(facts: dict[str, Any], features: list[dict[str, Any]]) -> str:
    configs: list[dict[str, Any]] = []
    for part in PARTS:
        own = (one for one in facts["files"] if one["part"] == part and one["split"] != HELD_BACK)
        if paths := [{"split": one["split"], "path": one["file"]} for one in own]:
            configs.append({"config_name": part, "data_files": paths, "default": part == PEOPLE})
    by_letters = {_letters(name): short for name, short in LICENCES.items()}
    licence = by_letters.get(_letters(facts["licence"]), "other" if facts["licence"] else "unknown")
    return dataset_card.header(
        facts["title"],
        license=licence,
        configs=configs,
        dataset_info=[{"config_name": c["config_name"], "features": features} for c in configs],
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _for_tables(facts: dict[str, Any]) -> dict[str, Any]:
    in_splits = [one for one in facts["files"] if one["split"] != HELD_BACK]
    return {
        "labels": [
            label | {"counts": [one["labels"].get(label["name"], 0) for one in in_splits]}
            for label in facts["labels"]
        ],
        "in_splits": in_splits,
        "parts": {one["part"] for one in facts["files"]},
        "has_held_back": len(in_splits) < len(facts["files"]),
        "set_rows": [
            {"split": split, "counts": [sets.get(name, 0) for name in ("seed", "dev", "test")]}
            for split, sets in facts["project_sets"].items()
            if sets.keys() - {HELD_BACK}
        ],
    }
