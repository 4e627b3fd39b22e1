from rest_framework import serializers

from annotator.common.serializers import LabelMapField
from annotator.corpus.models import Upload
from annotator.exchange.nesting import NESTING_CHOICES
from models_engine.formats.options import OFFSET_UNITS, SPAN_ENDS
from models_engine.formats.reading import FORMATS


class ReadingSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Upload.Role.choices, required=False)
    preview = serializers.BooleanField(default=False, help_text="Report, and store nothing.")
    format = serializers.ChoiceField(list(FORMATS), required=False, allow_blank=True)
    encoding = serializers.CharField(max_length=30, required=False, allow_blank=True)
    column = serializers.CharField(max_length=200, required=False, allow_blank=True)
    offset_unit = serializers.ChoiceField(OFFSET_UNITS, required=False, allow_blank=True)
    span_end = serializers.ChoiceField(SPAN_ENDS, required=False, allow_blank=True)
    label_map = LabelMapField(
        required=False, help_text="From the file's labels to the project's; \"\" drops a label."
    )
    create_labels = serializers.BooleanField(
        default=False, help_text="Add the labels that the project lacks, after mapping."
    )
    unchecked_labels = serializers.ListField(
        child=serializers.CharField(max_length=100),
        required=False,
        max_length=500,
        help_text="The project's labels that a seed, dev or test file was not tagged for.",
    )
    tag_names = serializers.ListField(
        child=serializers.CharField(max_length=100), required=False, max_length=500
    )
    nesting = serializers.ChoiceField(
        NESTING_CHOICES,
        required=False,
        allow_blank=True,
        help_text="For nested spans: `switch` the project to nested names, or keep one layer.",
    )
    join_lines = serializers.BooleanField(default=False)
    chapters = serializers.BooleanField(
        default=False, help_text="Cut texts at their chapter headings, into a document each."
    )
    skip_bad = serializers.BooleanField(default=False, help_text="Leave out bad records.")


class NewUploadSerializer(ReadingSerializer):
    file = serializers.FileField(max_length=255, allow_empty_file=True)
    role = serializers.ChoiceField(Upload.Role.choices, default=Upload.Role.CORPUS)


class UploadSerializer(serializers.ModelSerializer):
    documents = serializers.IntegerField(source="documents_count")
    sentences = serializers.IntegerField(source="sentences_count")
    state = serializers.ChoiceField(Upload.State.choices)
    error = serializers.CharField(source="report.error", allow_null=True)

    class Meta:
        model = Upload
        fields = [
            "id", "name", "role", "options", "published", "state", "job", "error", "missing_rows",
            "documents", "sentences", "characters", "created_at",
        ]  # fmt: skip


class UploadReportSerializer(UploadSerializer):
    findings = serializers.JSONField(
        source="report.findings", allow_null=True, help_text="Of its last preview or import."
    )

    class Meta(UploadSerializer.Meta):
        fields = [*UploadSerializer.Meta.fields, "findings"]
