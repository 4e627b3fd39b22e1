import math
from typing import Any

from rest_framework import serializers

from annotator.common.api import IdField
from annotator.common.serializers import ShortListField
from annotator.corpus.models import LONGEST_NAME
from annotator.projects.serializers import MemberField

_MOST_AT_ONCE = 10_000


def document_ids(**options: Any) -> serializers.ListField:
    return ShortListField(child=IdField(), allow_empty=False, max_length=_MOST_AT_ONCE, **options)


def _words(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=300, allow_blank=True, default="", help_text=help_text)


class DocumentQuerySerializer(serializers.Serializer):
    search = _words("A part of the name, the source or a value of the metadata.")
    key = _words("Only documents that have this metadata.")
    value = _words("Only those with this whole value, under `key` or any.")
    withdrawn = serializers.BooleanField(allow_null=True, default=None)
    member = MemberField(help_text="Only those that were given to this member.")


class HolderSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The member's.")
    name = serializers.CharField()


class DocumentSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "id": serializers.IntegerField(),
            "name": serializers.CharField(),
            "source": serializers.CharField(help_text="The file that it came from."),
            "meta": serializers.DictField(),
            "sentences": serializers.IntegerField(),
            "characters": serializers.IntegerField(),
            "checked_characters": serializers.IntegerField(),
            "checked_share": serializers.FloatField(),
            "given_out": serializers.BooleanField(help_text="It was queued whole."),
            "member": HolderSerializer(allow_null=True, help_text="Who has it."),
            "withdrawn": serializers.BooleanField(),
        }


class DocumentChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    meta = serializers.DictField(help_text="The keys to set. Null removes one.")
    withdrawn = serializers.BooleanField()

    def validate_meta(self, meta: dict[str, Any]) -> dict[str, Any]:
        key = serializers.CharField(max_length=100, trim_whitespace=False)
        _check_texts(meta)
        return {key.run_validation(name): value for name, value in meta.items()}


def _check_texts(value: Any) -> None:
    """For what no database stores: NUL, half a surrogate pair, or an infinite number."""
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_texts(inner)
    elif isinstance(value, str):
        serializers.CharField(allow_blank=True).run_validation(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise serializers.ValidationError(serializers.FloatField().error_messages["invalid"])


class WithdrawalSerializer(serializers.Serializer):
    documents = document_ids()
    withdrawn = serializers.BooleanField(default=True, help_text="False restores them.")
