from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from annotator.common.api import MAX_ID, IdField
from annotator.common.serializers import ShortListField
from annotator.projects.models import Label
from models_engine.lexicon.labels import labels_typed

_MOST_SORTED_NAMES = 20_000


class _LabelSerializer(serializers.ModelSerializer):
    def to_internal_value(self, data: Any) -> Any:
        """A Chinese keyboard types wide spaces."""
        if isinstance(data, Mapping) and isinstance(name := data.get("name"), str):
            data = data.copy() if isinstance(data, QueryDict) else dict(data)
            data["name"] = " ".join(name.split())
        return super().to_internal_value(data)


class LabelSerializer(_LabelSerializer):
    class Meta:
        model = Label
        fields = ["id", "name", "title", "description", "colour", "key", "archived"]

    def to_representation(self, label: Label) -> dict[str, Any]:
        shown = {"title": label.shown_title, "description": label.shown_description}
        return super().to_representation(label) | shown


class NewLabelSerializer(_LabelSerializer):
    """A label, or just its name."""

    class Meta:
        model = Label
        fields = ["name", "title", "description", "colour", "key"]
        extra_kwargs = {"colour": {"required": False}}

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({"name": data} if isinstance(data, str) else data)


class NewLabelsField(ShortListField):
    """A list of labels, or their names in one string as people type them."""

    def get_value(self, dictionary: Any) -> Any:
        value = super().get_value(dictionary)
        if value in ("", [""]):
            return serializers.empty
        from_form = isinstance(dictionary, QueryDict) and isinstance(value, list)
        return ",".join(map(str, value)) if from_form else value

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, str):
            data = labels_typed(data)
        return super().to_internal_value(data)


class LabelMergeSerializer(serializers.Serializer):
    into = IdField(help_text="The id of the label that stays.")
    synonyms = serializers.BooleanField(
        default=False,
        help_text="The two mean the same, so a sentence that was read for either is complete.",
    )


def _names(help_text: str) -> ShortListField:
    name = serializers.CharField(max_length=200, trim_whitespace=False)
    return ShortListField(
        child=name, max_length=_MOST_SORTED_NAMES, default=list, help_text=help_text
    )


class LabelSplitSerializer(NewLabelSerializer):
    """The new label."""

    moved = _names("Names that get the new label wherever people gave them the old one.")
    kept = _names("Names that rightly have the old label.")
    queue = serializers.BooleanField(
        default=True, help_text="Queue the sentences with any other name for students."
    )

    class Meta(NewLabelSerializer.Meta):
        fields = [*NewLabelSerializer.Meta.fields, "moved", "kept", "queue"]


class UsedNameSerializer(serializers.Serializer):
    text = serializers.CharField()
    count = serializers.IntegerField()


class LabelUsageSerializer(serializers.Serializer):
    sentences = serializers.IntegerField()
    sets = serializers.DictField(child=serializers.IntegerField())
    distinct_names = serializers.IntegerField()
    names = UsedNameSerializer(many=True)


class SchemeLabelSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    description = serializers.CharField()


class SchemeSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    labels = SchemeLabelSerializer(many=True)


def naming_field() -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=0,
        max_value=MAX_ID,
        required=False,
        allow_null=True,
        help_text="As it came with the sentence, so that labels may be renamed meanwhile. Without "
        "it, a name means the label that had it last.",
    )
