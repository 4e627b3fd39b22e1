from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.common.api import IdField
from annotator.concordance.serializers import LONGEST_STRING, HitSerializer
from annotator.guideline import rendering
from annotator.guideline.differences import KEY, Choices
from annotator.guideline.models import GuidelineVersion, Question, Ruling
from annotator.guideline.selectors import changes_since, labels_of
from annotator.guideline.versions import MOST_CHARACTERS
from annotator.jobs.serializers import JobSerializer
from annotator.projects.models import Project
from annotator.projects.serializers import LoginField

LONGEST_NOTE = 2_000
_MOST_CHOICES = 5_000


def _optional(length: int, **options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=length, allow_blank=True, default="", **options)


def _ids() -> serializers.ListField:
    return serializers.ListField(child=IdField(), max_length=500, default=list)


class SectionSerializer(serializers.Serializer):
    html = serializers.CharField()
    text = serializers.CharField()


class DifferenceSerializer(serializers.Serializer):
    added = serializers.BooleanField(help_text="Otherwise the line was removed.")
    html = serializers.CharField()


class GuidelineVersionSerializer(serializers.ModelSerializer):
    summary = serializers.CharField(source="shown_summary")
    author = LoginField(source="author.username", allow_null=True)

    class Meta:
        model = GuidelineVersion
        fields = ["number", "summary", "author", "created_at"]


class GuidelineSerializer(GuidelineVersionSerializer):
    sections = serializers.SerializerMethodField()
    changes = serializers.SerializerMethodField(help_text="Against the version before.")

    class Meta:
        model = GuidelineVersion
        fields = [*GuidelineVersionSerializer.Meta.fields, "markdown", "sections", "changes"]

    @extend_schema_field(SectionSerializer(many=True))
    def get_sections(self, version: GuidelineVersion) -> Any:
        sections = rendering.sections_of(version.text, labels_of(version.project))
        return [section._asdict() for section in sections]

    @extend_schema_field(DifferenceSerializer(many=True))
    def get_changes(self, version: GuidelineVersion) -> Any:
        return [change._asdict() for change in changes_since(version.number - 1, version)]


class DraftSerializer(serializers.Serializer):
    markdown = serializers.CharField(max_length=MOST_CHARACTERS, allow_blank=True)


class GuidelineEditSerializer(serializers.Serializer):
    markdown = serializers.CharField(max_length=MOST_CHARACTERS)
    summary = _optional(300)
    base_version = IdField(
        default=None, allow_null=True, help_text="Refuse if this is no longer the current version."
    )


class NewQuestionSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "question_id": _optional(64, help_text="Chosen by the client. A repeat adds nothing."),
            "start": serializers.IntegerField(),
            "end": serializers.IntegerField(),
            "label": _optional(40),
            "note": _optional(LONGEST_NOTE),
        }


class QuestionSerializer(serializers.ModelSerializer):
    student = LoginField(source="assignment.user.username")
    sentence = serializers.CharField()
    text = serializers.CharField()
    answer_html = serializers.SerializerMethodField()
    version = serializers.IntegerField(
        source="ruling.version.number", allow_null=True, help_text="Of the ruling that answers it."
    )

    class Meta:
        model = Question
        fields = [
            "id", "assignment", "student", "sentence", "start", "end", "text", "label", "note",
            "created_at", "answer", "answer_html", "answered_at", "version",
        ]  # fmt: skip

    @cached_property
    def _labels(self) -> dict[int, rendering.Labels]:
        return {}

    def get_answer_html(self, question: Question) -> str:
        if question.project_id not in self._labels:
            self._labels[question.project_id] = labels_of(Project(pk=question.project_id))
        return rendering.html_of(question.answer, self._labels[question.project_id])


class QuestionFilterSerializer(serializers.Serializer):
    open = serializers.BooleanField(default=False, help_text="Only those without an answer.")


class AnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=LONGEST_NOTE, help_text="Markdown.")


class NewsSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    changes = DifferenceSerializer(many=True)
    answers = QuestionSerializer(many=True)


class SeenSerializer(serializers.Serializer):
    version = IdField()
    questions = _ids()


def _keys(help_text: str) -> serializers.ListField:
    child = serializers.RegexField(KEY)
    return serializers.ListField(
        child=child, max_length=_MOST_CHOICES, default=list, help_text=help_text
    )


class ChoicesSerializer(serializers.Serializer):
    """Gives `choices` in place of its two lists."""

    include = _keys(
        "Queue these too: sentences' ids, and kinds such as `inside:北京市` or `inside`."
    )
    exclude = _keys("Do not queue these. A sentence's id goes before its kinds.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        data["choices"] = Choices.of(data.pop("include"), data.pop("exclude"))
        return data


class SubjectSerializer(ChoicesSerializer):
    text = _optional(
        LONGEST_STRING, help_text="The string to look for; default: the example's names."
    )
    example = _optional(
        LONGEST_STRING, help_text="Such as [LOC 申城]博览会. Work that agrees is not touched."
    )
    questions = _ids()


class NewRulingSerializer(SubjectSerializer):
    rule = serializers.CharField(max_length=LONGEST_NOTE, help_text="Markdown.")
    requeue = serializers.BooleanField(default=True)


class GuidelineRulingSerializer(serializers.ModelSerializer):
    version = serializers.IntegerField(source="version.number")
    job = JobSerializer(allow_null=True, help_text="Queues the touched sentences, if any.")

    class Meta:
        model = Ruling
        fields = ["id", "version", "rule", "text", "example", "job"]


class KindSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="For `include` and `exclude`.")
    title = serializers.CharField()
    sentences = serializers.IntegerField()
    queued = serializers.BooleanField()


class FindingSerializer(HitSerializer):
    kinds = serializers.ListField(child=serializers.CharField(), help_text="Why it is listed.")


class TouchedSerializer(serializers.Serializer):
    text = serializers.CharField()
    kinds = KindSerializer(many=True)
    seed = FindingSerializer(many=True, help_text="Would be queued.")
    spared = FindingSerializer(many=True, help_text="Would be queued only if included.")
    evaluation = HitSerializer(many=True, help_text="Never queued; fix these in bulk.")
