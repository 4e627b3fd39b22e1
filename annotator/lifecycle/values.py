"""Holds a file's values to what their columns may contain. SQLite would store anything."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from annotator.projects.label_fields import LabelField
from annotator.projects.naming import name_behind

_TYPES: dict[str, set[type]] = {
    "BinaryField": {bytes},
    "BooleanField": {bool, int},
    "FloatField": {float, int},
}
_WHOLE_NUMBERS = ("IntegerField", "AutoField", "ForeignKey", "OneToOneField")


def checked(field: Any, column: Sequence[Any]) -> Sequence[Any]:
    """As both databases take them. Raises what `project_file.reading` takes for damage."""
    kind = field.get_internal_type()
    allowed = _TYPES.get(kind, {int} if kind.endswith(_WHOLE_NUMBERS) else {str})
    if not set(map(type, column)) <= allowed | ({type(None)} if field.null else set()):
        raise TypeError
    _check_values(field, column)
    convert: Any = {"BooleanField": bool, "DateTimeField": _time, "DateField": _day}.get(kind)
    return [None if value is None else convert(value) for value in column] if convert else column


def _check_values(field: Any, column: Sequence[Any]) -> None:
    rules = field.deconstruct()[3].get("validators", ())
    is_float = field.get_internal_type() == "FloatField"
    if not (rules or field.choices or is_float):
        return
    for value in set(column) - {None, "" if field.blank else None}:
        if field.choices and value not in dict(field.flatchoices):
            raise ValueError
        if is_float and not math.isfinite(value):
            raise ValueError
        for rule in rules:
            rule(name_behind(value) if isinstance(field, LabelField) else value)


def _time(text: str) -> str:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo or not 1900 < moment.year < 9000:
        raise ValueError
    return str(moment)


def _day(text: str) -> str:
    return str(date.fromisoformat(text))
