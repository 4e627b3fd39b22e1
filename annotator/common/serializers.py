"""Spans and label mappings as the API takes and gives them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.common.wire import too_deep, within_limits
from models_engine.text.spans import Span

MAX_SPANS = 5_000


class SpanSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "start": serializers.IntegerField(help_text="In Unicode code points."),
            "end": serializers.IntegerField(help_text="Excluded."),
            "label": serializers.CharField(max_length=100),
            "confidence": serializers.FloatField(read_only=True, required=False),
        }

    def to_internal_value(self, data: Any) -> Span:
        return Span(**super().to_internal_value(data))


class ShortListField(serializers.ListField):
    """Counts the items before it checks each of them, which is slow."""

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and self.max_length and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)


def spans_field(**options: Any) -> serializers.ListField:
    return ShortListField(child=SpanSerializer(), max_length=MAX_SPANS, **options)


class KeepingSerializer(serializers.Serializer):
    title = serializers.CharField(
        max_length=100, allow_blank=True, help_text="A name. Giving one also keeps it."
    )
    kept = serializers.BooleanField(help_text="What is kept is never pruned.")

    def validate(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {"kept": True} | changes if changes.get("title") else changes


def _label() -> serializers.CharField:
    return serializers.CharField(max_length=100, allow_blank=True)


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class LabelMapField(serializers.JSONField):
    """An object; in a multipart form, the same as JSON text."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            given = within_limits(super().to_internal_value(data))
        except RecursionError:
            raise too_deep() from None
        mapping = serializers.DictField(child=_label()).run_validation(given)
        serializers.ListField(child=_label(), max_length=500).run_validation(list(mapping))
        return mapping
