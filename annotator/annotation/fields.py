"""A column for a set of labels, which both databases can search. It stores `Naming.marks`."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.db import models

from annotator.projects import naming


@lru_cache(maxsize=256)
def _unpacked(stored: str) -> frozenset[str]:
    return frozenset(filter(None, stored.split("\n")))


class LabelSetField(models.Field):
    _pyi_private_set_type: frozenset[str]
    _pyi_private_get_type: frozenset[str]

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> frozenset[str] | None:
        if value is None:
            return None
        now = naming.active()
        return now.covered(_unpacked(value)) if now.version else _unpacked(value)

    def get_prep_value(self, value: Any) -> str:
        return value if isinstance(value, str) else packed(value)


def packed(labels: Iterable[str]) -> str:
    return _lines(naming.active().marks(labels))


def _lines(marks: Iterable[str]) -> str:
    return "\n".join(["", *sorted(marks), ""])


def having(column: str, label: str) -> models.Q:
    def holds(mark: str) -> models.Q:
        return models.Q(**{f"{column}__contains": _lines([mark])})

    return naming.active().covers(label, holds)
