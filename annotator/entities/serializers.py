from typing import Any

from rest_framework import serializers

from annotator.common.api import IdField
from annotator.common.messages import localised
from annotator.common.serializers import ShortListField, spans_field
from annotator.entities import linking
from annotator.entities.models import LONGEST_NAME, LONGEST_REF, Change, Entity
from annotator.projects.serializers import LoginField

_MOST_ALIASES = 500


class Labelled(serializers.Serializer):
    """A field cannot be declared as `label`, which every serializer has of its own."""

    needs_label = True

    def get_fields(self) -> dict[str, serializers.Field]:
        optional = not self.needs_label
        label = serializers.CharField(max_length=100, required=not optional, allow_blank=optional)
        return {"label": label, **super().get_fields()}


def _names(**options: Any) -> serializers.ListField:
    name = serializers.CharField(max_length=LONGEST_NAME)
    return ShortListField(child=name, max_length=_MOST_ALIASES, **options)


def _optional(max_length: int, **options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=max_length, required=False, allow_blank=True, **options)


class NewEntitySerializer(Labelled):
    name = serializers.CharField(max_length=LONGEST_NAME)
    aliases = _names(required=False)
    ref = _optional(LONGEST_REF, help_text="An id or any URI. Nothing is fetched.")
    note = _optional(5_000)


class BriefEntitySerializer(serializers.ModelSerializer):
    class Meta:
        model = Entity
        fields = ["id", "name", "label", "homonym", "ref", "note"]


class EntitySerializer(BriefEntitySerializer):
    aliases = serializers.SerializerMethodField(help_text="Besides its name.")

    class Meta(BriefEntitySerializer.Meta):
        fields = [*BriefEntitySerializer.Meta.fields, "aliases"]

    def get_aliases(self, entity: Entity) -> list[str]:
        return [alias.text for alias in entity.aliases.all() if alias.text != entity.name]


class ChangedEntitySerializer(EntitySerializer):
    change = serializers.IntegerField(help_text="The id by which this can be undone.")

    class Meta(EntitySerializer.Meta):
        fields = [*EntitySerializer.Meta.fields, "change"]


class EntityQuerySerializer(Labelled):
    needs_label = False
    search = _optional(LONGEST_REF, help_text="Part of a name or alias, or a whole ref.")


class MergeSerializer(Labelled):
    needs_label = False
    names = _names(required=False, help_text="Strings that have the `label`.")
    entities = ShortListField(child=IdField(), max_length=_MOST_ALIASES, required=False)
    name = _optional(
        LONGEST_NAME, help_text="Default: that of the first entity, or the first name."
    )


class SplitSerializer(serializers.Serializer):
    aliases = _names(help_text="They become an entity of their own.")


class RegisterSerializer(Labelled):
    needs_label = False
    file = serializers.FileField(max_length=255)


class EntityChangeSerializer(serializers.ModelSerializer):
    title = serializers.SerializerMethodField()
    author = LoginField(source="author.username", allow_null=True)

    class Meta:
        model = Change
        fields = ["id", "title", "author", "created_at", "undone_at"]

    def get_title(self, change: Change) -> str:
        return localised(change.title)


class LookUpSerializer(serializers.Serializer):
    spans = spans_field(help_text="They need not be stored.")


class _Settlement(Labelled):
    entity = IdField(allow_null=True, default=None, help_text="Null: none of those that fit.")
    clear = serializers.BooleanField(default=False, help_text="Take the settlement back.")


class MentionLinkSerializer(_Settlement):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    scope = serializers.ChoiceField([linking.MENTION, linking.DOCUMENT], default=linking.MENTION)


class DocumentLinkSerializer(_Settlement):
    text = serializers.CharField(max_length=LONGEST_NAME, trim_whitespace=False)


class LinkedSerializer(Labelled):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    entity = BriefEntitySerializer(allow_null=True)
    by = serializers.CharField(help_text="`mention`, `file`, `document`, `alias`, or empty.")
    ambiguous = serializers.BooleanField(help_text="Several fit, and nothing has decided.")
    candidates = BriefEntitySerializer(many=True)
