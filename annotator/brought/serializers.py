from typing import Any

from rest_framework import serializers

from annotator.brought.models import USUAL_CAP
from annotator.common.serializers import LabelMapField
from annotator.training.teaching import MOST_TAUGHT_CHARACTERS


def _cap(**options: Any) -> serializers.IntegerField:
    text = "The most that the project may spend at this endpoint, what it has spent included."
    return serializers.IntegerField(min_value=0, max_value=10**12, help_text=text, **options)


class NewClassifierSerializer(serializers.Serializer):
    model = serializers.CharField(
        max_length=300, help_text="A name on the Hugging Face hub, or a folder on the server."
    )
    label_map = LabelMapField(default=dict, help_text="Labels that it leaves out are proposed.")


class NewLanguageModelSerializer(serializers.Serializer):
    endpoint = serializers.CharField(max_length=100, help_text="One of `endpoints`, by name.")
    send_text = serializers.BooleanField(default=False, help_text="The supervisor's agreement.")
    most_tokens = _cap(default=USUAL_CAP)


class CapSerializer(serializers.Serializer):
    most_tokens = _cap()


class LessonSerializer(serializers.Serializer):
    characters = serializers.IntegerField(
        min_value=100, max_value=MOST_TAUGHT_CHARACTERS, help_text="How much more it labels."
    )


class BroughtStatusSerializer(serializers.Serializer):
    unavailable = serializers.CharField(allow_null=True, help_text="Unless its worker runs, why.")
    name = serializers.CharField(allow_null=True, help_text="Of its version, if there is one.")
    origin = serializers.CharField(allow_null=True, help_text="The folder, hub name or endpoint.")
    live = serializers.BooleanField(help_text="False once another model has proved better.")
    reads_ahead = serializers.BooleanField(help_text="It highlights the next sentences.")
    teaches = serializers.BooleanField()
    label_map = LabelMapField()
    missing_labels = serializers.ListField(
        child=serializers.CharField(), help_text="The project's own model gives these."
    )
    tagged_characters = serializers.IntegerField()
    error = serializers.CharField(allow_null=True, help_text="Why its last job failed.")


class EndpointSerializer(serializers.Serializer):
    name = serializers.CharField()
    host = serializers.CharField()
    model = serializers.CharField()
    is_local = serializers.BooleanField(help_text="Its address is the server's own machine.")
    tokens_left = serializers.IntegerField(help_text="Of the administrator's cap for all projects.")


class UsageSerializer(serializers.Serializer):
    most_tokens = serializers.IntegerField()
    tokens = serializers.IntegerField()
    capped = serializers.BooleanField()
    requests = serializers.IntegerField()
    characters = serializers.IntegerField(help_text="All that was sent, the guideline included.")
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Names kept and dropped, and answers lost."
    )


class LanguageModelStatusSerializer(BroughtStatusSerializer):
    endpoints = EndpointSerializer(many=True)
    usage = UsageSerializer(allow_null=True)
    sending = serializers.DictField(
        child=serializers.IntegerField(), help_text="How much text it is sent, as an estimate."
    )
