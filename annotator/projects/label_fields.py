"""Columns that hold labels. They store codes and give names; see `naming`.

To migrations they are plain columns, so those see the codes.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.db import models
from django.db.models import lookups

from annotator.projects import naming

Convert = Callable[[str], str]


class LabelField(models.CharField):
    _pyi_private_set_type: str
    _pyi_private_get_type: str

    def deconstruct(self) -> Any:
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.CharField", args, options

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return value and naming.active().name(value)

    def get_prep_value(self, value: Any) -> Any:
        return naming.active().code(super().get_prep_value(value))


@LabelField.register_lookup
class _AmongCodes(lookups.In):
    lookup_name = "code_in"
    prepare_rhs = False


@LabelField.register_lookup
class _AmongLabels(_AmongCodes):
    """A merged label is stored under several codes."""

    lookup_name = "in"

    def __init__(self, lhs: Any, rhs: Any) -> None:
        if not hasattr(rhs, "resolve_expression"):
            rhs = [code for name in rhs for code in naming.active().codes(name)]
        super().__init__(lhs, rhs)


@LabelField.register_lookup
class _IsLabel(_AmongLabels):
    lookup_name = "exact"

    def __init__(self, lhs: Any, rhs: Any) -> None:
        super().__init__(lhs, [rhs])


class LabelledJSONField(models.JSONField):
    """A subclass says where its labels are."""

    def converted(self, value: Any, convert: Convert) -> Any:
        raise NotImplementedError

    def deconstruct(self) -> Any:
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.JSONField", args, options

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        value, now = super().from_db_value(value, expression, connection), naming.active()
        return self.converted(value, now.name) if value and now.version else value

    def get_prep_value(self, value: Any) -> Any:
        value, now = super().get_prep_value(value), naming.active()
        has_labels = now.version and isinstance(value, dict | list) and value
        return self.converted(value, now.code) if has_labels else value


def _in_spans(value: Any, convert: Convert) -> Any:
    if isinstance(value, dict):
        return {
            key: convert(each)
            if key == "label" and isinstance(each, str)
            else _in_spans(each, convert)
            for key, each in value.items()
        }
    if not isinstance(value, list):
        return value
    if not all(
        isinstance(each, dict) and {"start", "end", "label"} <= each.keys() for each in value
    ):
        return [_in_spans(each, convert) for each in value]
    # Two spans with one extent become one when their labels are merged.
    by_key: dict[tuple[int, int, str], dict[str, Any]] = {}
    for span in value:
        key = span["start"], span["end"], convert(span["label"])
        by_key[key] = span | by_key.get(key, {}) | {"label": key[2]}
    return list(by_key.values())


def _in_values(mapping: dict[str, Any], convert: Convert) -> dict[str, Any]:
    return {key: label and convert(label) for key, label in mapping.items()}


def _in_list(labels: list[str], convert: Convert) -> list[str]:
    return list(dict.fromkeys(map(convert, labels)))


class SpansField(LabelledJSONField):
    """Objects with a ``label``, at any depth."""

    def converted(self, value: Any, convert: Convert) -> Any:
        return _in_spans(value, convert)


class AnalysisField(LabelledJSONField):
    """Spans, and ``label_scores``."""

    def converted(self, value: Any, convert: Convert) -> Any:
        sums: dict[str, list[float]] = {}
        for own, scores in value["label_scores"].items():
            others = sums.get(label := convert(own))
            sums[label] = [*map(sum, zip(scores, others, strict=True))] if others else scores
        return _in_spans(value | {"label_scores": None}, convert) | {"label_scores": sums}


class SpanKeyField(LabelledJSONField):
    def converted(self, value: Any, convert: Convert) -> Any:
        start, end, label, *rest = value
        return [start, end, convert(label), *rest]


class LabelListField(LabelledJSONField):
    """Each keeps its place, so a merged label is there twice."""

    def converted(self, value: Any, convert: Convert) -> Any:
        return list(map(convert, value))


class LabelChoicesField(LabelledJSONField):
    """An object whose values are labels, or empty."""

    def converted(self, value: Any, convert: Convert) -> Any:
        return _in_values(value, convert)


class ScoresField(LabelledJSONField):
    """By set. Those of merged labels cannot be added up, and lack until they are measured anew."""

    def converted(self, value: Any, convert: Convert) -> Any:
        def by_label(scores: dict[str, Any]) -> dict[str, Any]:
            parts = Counter(map(convert, scores))
            return {convert(own): each for own, each in scores.items() if parts[convert(own)] == 1}

        return {on: each | {"labels": by_label(each["labels"])} for on, each in value.items()}


class LabelSettingsField(LabelledJSONField):
    """Objects with ``labels``, a ``label_map`` and the like, at any depth."""

    def converted(self, value: Any, convert: Convert) -> Any:
        if isinstance(value, list):
            return [self.converted(each, convert) for each in value]
        if not isinstance(value, dict):
            return value
        return {key: self._entry(key, each, convert) for key, each in value.items()}

    def _entry(self, key: str, value: Any, convert: Convert) -> Any:
        if key in ("labels", "unchecked_labels") and isinstance(value, list):
            return _in_list(value, convert)
        if key == "class_weights":
            return {convert(label): weights for label, weights in value.items()}
        return _in_values(value, convert) if key == "label_map" else self.converted(value, convert)


class FindingsField(LabelledJSONField):
    """What each of a file's own labels ``becomes``."""

    def converted(self, value: Any, convert: Convert) -> Any:
        if not isinstance(value.get("labels"), list):
            return value
        rows = [
            r | {"becomes": r.get("becomes") and convert(r["becomes"])} for r in value["labels"]
        ]
        unused = _in_list(value.get("unused_labels", []), convert)
        return value | {"labels": rows, "unused_labels": unused}
