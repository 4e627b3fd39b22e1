from rest_framework import serializers

from annotator.planning.services import ENGINES
from annotator.training.sets import DEV, HELD_OUT, TEST
from models_engine.scoring.errors import Kind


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
