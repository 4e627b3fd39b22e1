from typing import Any

from rest_framework import serializers

from annotator.annotation.models import Assignment, Flag
from annotator.annotation.receipts import Receipt
from annotator.common.api import IdField
from annotator.common.messages import localised
from annotator.common.serializers import SpanSerializer, spans_field
from annotator.corpus.serializers import document_ids
from annotator.jobs.serializers import JobSerializer
from annotator.projects.label_serializers import naming_field
from annotator.projects.serializers import MemberField
from models_engine.messages import Refusal
from models_engine.method.selection import SELECTED, STRATEGIES

MAX_ASSIGNMENTS = 1_000
MAX_DRAWN_CHARACTERS = 10**10


def _counts_by_label() -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField())


class SeedDrawSerializer(serializers.Serializer):
    characters = serializers.IntegerField(
        min_value=1, max_value=MAX_DRAWN_CHARACTERS, required=False, help_text="To be drawn."
    )
    documents = document_ids(required=False, help_text="In place of `characters`: queued whole.")
    member = MemberField(help_text="Who gets the `documents`; default: anyone.")
    strategy = serializers.ChoiceField(
        STRATEGIES,
        default=SELECTED,
        help_text="`selected`: what the live model doubts most, chosen again as it improves.",
    )
    overlap_share = serializers.FloatField(
        min_value=0, max_value=1, required=False, help_text="Default: the project's setting."
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if "documents" in data and "characters" in data:
            raise Refusal("Give either characters to draw or documents, not both.")
        if "documents" not in data and "characters" not in data:
            required = self.fields["characters"].error_messages["required"]
            raise serializers.ValidationError({"characters": required}, "required")
        if "documents" not in data and data["member"]:
            raise Refusal("Only documents can be given to one member.")
        return data


class WorkRequestSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=0, max_value=MAX_ASSIGNMENTS, default=10)


class ReasonSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(Flag.Reason.choices)
    note = serializers.CharField(max_length=2_000, allow_blank=True, default="")


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    spans = SpanSerializer(many=True)
    candidates = SpanSerializer(many=True, help_text="Other readings and near misses.")
    word_ends = serializers.ListField(child=serializers.IntegerField())
    label_scores = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="By character."
    )
    before = serializers.ListField(child=serializers.CharField())
    after = serializers.ListField(child=serializers.CharField())
    blind = serializers.BooleanField()
    labels = serializers.ListField(child=serializers.CharField(), help_text="Those asked about.")
    nested = serializers.BooleanField(help_text="A span may lie inside another.")
    naming = serializers.IntegerField(help_text="Goes up when labels are renamed. Send it back.")
    remembers = serializers.BooleanField(help_text="Names that people tag reach its highlights.")
    team_tags = serializers.DictField(child=_counts_by_label(), allow_null=True)
    flag = ReasonSerializer(allow_null=True, help_text="The caller's, while it stands.")
    revision = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(Assignment.State.values)
    note = serializers.CharField(allow_blank=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class SwitchedOffSerializer(serializers.Serializer):
    highlighter = serializers.CharField(help_text="A model, `desk`, `rules`, `import` or `lists`.")
    label = serializers.CharField()  # type: ignore[assignment]
    edits_lost = serializers.IntegerField(help_text="Over its last highlights of that label.")


class HighlightStatusSerializer(serializers.Serializer):
    highlighter = serializers.CharField(help_text="`desk`: the model that follows corrections.")
    desk_sentences = serializers.IntegerField(allow_null=True, help_text="What that has learnt.")
    desk_trained_at = serializers.DateTimeField(allow_null=True)
    switched_off = SwitchedOffSerializer(many=True)


class ActSerializer(serializers.Serializer):
    submission_id = serializers.CharField(
        max_length=64,
        required=False,
        allow_null=True,
        help_text="Chosen by the client. A repeat stores nothing.",
    )
    active_ms = serializers.FloatField(min_value=0, required=False, allow_null=True)

    def validate_submission_id(self, value: str | None) -> str:
        return value or ""

    def validate_active_ms(self, value: float | None) -> int:
        return round(value or 0)


class SubmissionSerializer(ActSerializer):
    spans = spans_field()
    shown = spans_field(
        required=False, help_text="The highlights that were seen. Without it, the last ones sent."
    )
    base_revision = IdField(
        required=False,
        allow_null=True,
        help_text="The revision that was edited; null for none. Without it, the latest.",
    )
    guideline_version = IdField(
        required=False,
        allow_null=True,
        help_text="The version that held when the answer was made. Without it, the current one.",
    )
    naming = naming_field()
    withdraws_flag = serializers.BooleanField(
        default=False, help_text="Take back the caller's flag on this sentence."
    )


class ReceiptSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    conflict = serializers.BooleanField()
    counts = serializers.BooleanField()
    message = serializers.SerializerMethodField(help_text="Why it is kept without counting.")

    def get_message(self, receipt: Receipt) -> str:
        return localised(receipt.message) if receipt.message else ""


class SkipSerializer(ActSerializer, ReasonSerializer):
    pass


class StringSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=200, trim_whitespace=False)


class NextBatchSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True, help_text="What to wait for before asking for work again.")
    waiting = serializers.IntegerField(help_text="Sentences that can be assigned now.")
