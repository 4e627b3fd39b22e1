from typing import Any

from rest_framework import serializers

from annotator.annotation.drawing import DOMAIN
from annotator.annotation.models import Purpose
from annotator.annotation.serializers import MAX_DRAWN_CHARACTERS
from annotator.annotation.splits import DEV, HELD_OUT, TEST
from annotator.planning.services import ENGINES
from annotator.planning.work_sheet import CONTENT_TYPES
from models_engine.messages import Refusal
from models_engine.scoring.errors import Kind

_PROPOSED = "Default: what suits the corpus and the people, as `GET evaluation-sets/` gives it."


class EvaluationDrawSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField([Purpose.DEV.value, Purpose.TEST.value])
    characters = serializers.IntegerField(
        min_value=1, max_value=MAX_DRAWN_CHARACTERS, required=False, help_text=_PROPOSED
    )
    balance_by = serializers.ListField(
        child=serializers.CharField(max_length=100),
        default=[DOMAIN],
        max_length=5,
        help_text="Metadata keys.",
    )
    proportional = serializers.BooleanField(
        default=False, help_text="Give each domain its share of the corpus, not an equal share."
    )
    by_documents = serializers.BooleanField(
        default=False, help_text="Draw whole documents, none of which has seeds."
    )
    blind = serializers.BooleanField(default=True)
    annotators = serializers.IntegerField(
        min_value=1, max_value=2, required=False, help_text=_PROPOSED
    )


class OutlookQuerySerializer(serializers.Serializer):
    engine = serializers.CharField(required=False, max_length=20)
    on = serializers.ChoiceField([TEST, DEV, HELD_OUT], required=False)


class CurveRunSerializer(serializers.Serializer):
    engine = serializers.ChoiceField(ENGINES, required=False)


class ErrorQuerySerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "model": serializers.CharField(required=False, help_text="By default the live one."),
            "kind": serializers.ChoiceField([kind.value for kind in Kind], required=False),
            "label": serializers.CharField(required=False),
            "domain": serializers.CharField(required=False),
        }


class WorkSheetQuerySerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        day: dict[str, Any] = {"default": None, "allow_null": True}
        return {
            "from": serializers.DateField(**day, help_text="The first day, in the server's zone."),
            "to": serializers.DateField(**day, help_text="The last day, which is included."),
            "format": serializers.ChoiceField(list(CONTENT_TYPES), default="csv"),
        }

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["from"] and attrs["to"] and attrs["from"] > attrs["to"]:
            raise Refusal("The first day is after the last.")
        return attrs
