"""Sets of labels that a project can start with. Their texts are shown in the reader's language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils.translation import get_language

USUAL = "paper"


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / "schemes.toml").read_text("utf-8"))


def _in_language(entry: dict[str, Any], key: str) -> str:
    language = "zh" if (get_language() or "").startswith("zh") else "en"
    return entry.get(key, {}).get(language, "")


def scheme_names() -> list[str]:
    return list(_data()["schemes"])


def labels_in(scheme: str) -> list[dict[str, str]]:
    """For `add_label`, which gives them keys and colours in this order."""
    presets = _data()["schemes"].get(scheme, {}).get("labels", ())
    return [{"name": preset_name(preset), "preset": preset} for preset in presets]


def rule_choices_in(scheme: str) -> dict[str, str | None]:
    """Where the rules' own proposal for a type would not fit."""
    chosen = _data()["schemes"].get(scheme, {}).get("rules", {})
    return {name: label or None for name, label in chosen.items()}


def usual_preset(name: str) -> str:
    """PER, LOC and ORG mean the same in every project."""
    return next((each["preset"] for each in labels_in(USUAL) if each["name"] == name), "")


def preset_name(preset: str) -> str:
    return _data()["labels"].get(preset, {}).get("name", "")


def preset_text(preset: str, key: str) -> str:
    """Its ``title`` or ``description``."""
    return _in_language(_data()["labels"].get(preset, {}), key)


def described_schemes() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "title": _in_language(scheme, "title"),
            "labels": [
                {"name": label["name"]}
                | {key: preset_text(label["preset"], key) for key in ("title", "description")}
                for label in labels_in(name)
            ],
        }
        for name, scheme in _data()["schemes"].items()
    ]
