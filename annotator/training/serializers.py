from rest_framework import serializers

from annotator.common.api import IdField
from annotator.common.serializers import LabelMapField, SpanSerializer
from annotator.tagging.models import BOOTSTRAP, SEED_METHOD, WordListFile
from annotator.training.services import ENGINES

MAX_TAGGED_CHARACTERS = 100_000


class TrainingSerializer(serializers.Serializer):
    method = serializers.ChoiceField(
        [SEED_METHOD, BOOTSTRAP], default=SEED_METHOD, help_text="`bootstrap` uses no corrections."
    )
    iterate = serializers.BooleanField(
        default=False, help_text="Re-annotate and retrain until the tags stop changing."
    )
    engines = serializers.ListField(
        child=serializers.ChoiceField(ENGINES),
        required=False,
        min_length=1,
        max_length=len(ENGINES),
    )


class PinSerializer(serializers.Serializer):
    version = IdField(allow_null=True, help_text="A version's number; null lets the best one win.")


class OutsideSystemSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    file = serializers.FileField(max_length=255)
    label_map = LabelMapField(default=dict)


class UploadedModelSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=255, help_text="A zip from `models/{number}/file/`.")
    label_map = LabelMapField(default=dict, help_text="Labels that it leaves out are proposed.")


class LabelMapSerializer(serializers.Serializer):
    label_map = LabelMapField(help_text='From its own labels to the project\'s; "" drops one.')


class NewWordListSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=255)
    replaces_default = serializers.BooleanField(default=False)
    ordinary = serializers.BooleanField(
        default=False, help_text="The lines without a label are ordinary words, not names."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        label = serializers.CharField(max_length=40, allow_blank=True, default="")
        return super().get_fields() | {"label": label}


class WordListSerializer(serializers.ModelSerializer):
    class Meta:
        model = WordListFile
        fields = ["id", "name", "label", "replaces_default", "words", "names"]


class TextsSerializer(serializers.Serializer):
    """Give `text` or `texts`."""

    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    texts = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        required=False,
        max_length=1_000,
    )


class TaggedTextSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)
    spans = SpanSerializer(many=True)


class TaggedSerializer(serializers.Serializer):
    model = serializers.CharField()
    results = TaggedTextSerializer(many=True)
    spans = SpanSerializer(many=True, required=False, help_text="Those of `text`, if it was given.")
