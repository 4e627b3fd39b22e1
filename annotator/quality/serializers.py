from rest_framework import serializers

from annotator.annotation.models import Purpose
from annotator.common.api import IdField
from annotator.common.serializers import spans_field
from annotator.corpus.assembly import LONGEST_GIVEN_SENTENCE
from annotator.projects.label_serializers import naming_field


def _note() -> serializers.CharField:
    return serializers.CharField(
        max_length=2_000, allow_blank=True, default="", help_text="Students see it."
    )


class SetFilterSerializer(serializers.Serializer):
    set = serializers.ChoiceField(Purpose.values, allow_blank=True, default="")


class FlagFilterSerializer(serializers.Serializer):
    all = serializers.BooleanField(default=False, help_text="Also skips that need nothing.")


class FlagAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=2_000, help_text="The student reads it.")


class AdjudicationSerializer(serializers.Serializer):
    spans = spans_field()
    base_revision = IdField(allow_null=True, help_text="As the sentence's review gave it.")
    reason = _note()
    naming = naming_field()


class ReturnSerializer(serializers.Serializer):
    note = _note()


class MendingSerializer(serializers.Serializer):
    lines = serializers.CharField(
        max_length=4 * LONGEST_GIVEN_SENTENCE,
        trim_whitespace=False,
        help_text="The sentence's text, with or without either neighbour's, a sentence a line.",
    )


class SendBackSerializer(serializers.Serializer):
    author = IdField(help_text="A member's id.")
    reader = IdField(allow_null=True, default=None, help_text="A member's id. Default: the author.")
    since = serializers.DateField(allow_null=True, default=None)
    note = _note()


class ConsistencyRequestSerializer(serializers.Serializer):
    doubts = serializers.BooleanField(default=True, help_text="This trains five models.")


class VariationSerializer(serializers.Serializer):
    text = serializers.CharField()
    ways = serializers.ListField(child=serializers.DictField())


class LabelRequestSerializer(serializers.Serializer):
    sets = serializers.ListField(
        child=serializers.ChoiceField(Purpose.values),
        default=Purpose.values,
        min_length=1,
        max_length=len(Purpose.values),
    )
