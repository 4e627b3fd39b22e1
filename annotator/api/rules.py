from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers

from annotator.common.api import operation
from annotator.projects.access import ProjectEndpoint
from annotator.tagging.models import NamePattern
from annotator.tagging.rule_settings import PATTERN_FIELDS, rule_labels
from annotator.training import rules
from models_engine.lexicon.patterns import LONGEST_PATTERN, Pattern


class RuleLabelSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "type": serializers.CharField(),
            "label": serializers.CharField(allow_null=True),
            "proposed": serializers.CharField(allow_null=True),
        }


class ChosenLabelsSerializer(serializers.Serializer):
    labels = serializers.DictField(
        child=serializers.CharField(max_length=40, allow_blank=True, allow_null=True),
        help_text="By type; null for none.",
    )


class NewPatternSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_PATTERN, help_text="Such as …公司 or 《…》.")
    is_regex = serializers.BooleanField(default=False)
    inside_only = serializers.BooleanField(
        default=False, help_text="Highlight only what “…” stands for."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"label": serializers.CharField(max_length=40)}


class TriedPatternSerializer(NewPatternSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        label = serializers.CharField(max_length=40, allow_blank=True, default="")
        return super().get_fields() | {"label": label}


class PatternSerializer(serializers.ModelSerializer):
    class Meta:
        model = NamePattern
        fields = ["id", *PATTERN_FIELDS]


class RuleLabels(ProjectEndpoint):
    @operation(gives=RuleLabelSerializer, many=True)
    def get(self) -> list[dict[str, Any]]:
        """The types that the built-in rules find, each with the label that it gets."""
        return rule_labels(self.project)

    @operation(takes=ChosenLabelsSerializer, gives=RuleLabelSerializer, many=True)
    def patch(self, data: dict[str, Any]) -> list[dict[str, Any]]:
        """Give some types another label, or none."""
        rules.choose_labels(project=self.project, user=self.user, labels=data.get("labels", {}))
        return rule_labels(self.project)

    @operation(gives=None)
    def delete(self) -> None:
        """Go back to the proposed labels."""
        rules.forget_choices(project=self.project, user=self.user)


class Patterns(ProjectEndpoint):
    @operation(gives=PatternSerializer, many=True)
    def get(self) -> QuerySet[NamePattern]:
        """The project's patterns."""
        return self.project.patterns.all()

    @operation(takes=NewPatternSerializer, gives=PatternSerializer, status=201)
    def post(self, data: dict[str, Any]) -> NamePattern:
        """Add a pattern. What it matches is highlighted at once."""
        return rules.add_pattern(project=self.project, user=self.user, pattern=Pattern(**data))


class OnePattern(ProjectEndpoint):
    @operation(gives=None)
    def delete(self, pattern_id: int) -> None:
        """Stop using a pattern."""
        rules.remove_pattern(pattern=self.project.patterns.get(pk=pattern_id), user=self.user)


class PatternPreviews(ProjectEndpoint):
    open_when_archived = True

    @operation(takes=TriedPatternSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, Any]:
        """What a pattern finds in a sample of the corpus. Nothing is stored."""
        return rules.preview_pattern(self.project, Pattern(**data))


class OfferedPatterns(ProjectEndpoint):
    @operation(gives=NewPatternSerializer, many=True)
    def get(self) -> list[Pattern]:
        """Patterns that suit the project's labels."""
        return rules.offered_patterns(self.project)


project_urlpatterns = [
    path("rule-labels/", RuleLabels.as_view()),
    path("patterns/", Patterns.as_view()),
    path("patterns/<id:pattern_id>/", OnePattern.as_view()),
    path("pattern-previews/", PatternPreviews.as_view()),
    path("offered-patterns/", OfferedPatterns.as_view()),
]
