from typing import Any

from rest_framework import serializers

from annotator.common.api import MAX_ID, IdField
from annotator.common.serializers import spans_field
from annotator.projects.label_serializers import naming_field
from models_engine.messages import Refusal


class PlaceSerializer(serializers.Serializer):
    at = IdField(required=False, help_text="From the paragraph that holds this sentence.")
    after = IdField(required=False, help_text="What follows this sentence.")
    before = IdField(required=False, help_text="What precedes this sentence.")
    share = serializers.IntegerField(
        required=False, min_value=0, max_value=1000, help_text="So many thousandths into the text."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) > 1:
            raise Refusal("Give only one of %(names)s.", names=", ".join(self.fields))
        return attrs


class MarkingSerializer(serializers.Serializer):
    """But for the spans, each is as the document's text gave it."""

    spans = spans_field()
    base_revision = IdField(allow_null=True)
    naming = naming_field()
    last_fix = serializers.IntegerField(min_value=0, max_value=MAX_ID, default=0)
    in_force = serializers.ListField(
        child=serializers.CharField(max_length=40), min_length=1, max_length=1_000
    )
