from typing import Any

from rest_framework import serializers

from annotator.annotation.models import Purpose
from annotator.annotation.splits import IN_NO_SET
from annotator.common.messages import localised
from annotator.common.serializers import SpanSerializer
from annotator.concordance.changes import Action, Change, Outcome
from annotator.concordance.models import Fix
from annotator.concordance.query import Position, Query, Source, Tagged
from annotator.projects.models import Project
from annotator.projects.serializers import LoginField, MemberField, member_of
from models_engine.messages import Refusal
from models_engine.text.spans import unknown_label

LONGEST_STRING = 200
MOST_CHOSEN = 2_000


def _string(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=LONGEST_STRING, allow_blank=True, default="", **options)


def _choice(values: list[str], **options: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField(values, allow_blank=True, default="", **options)


def _note() -> serializers.CharField:
    return serializers.CharField(
        max_length=2_000, allow_blank=True, default="", help_text="Students see it."
    )


class QuerySerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "text": _string(help_text="Matched exactly. Without it, every entity is a match."),
            "label": _string(help_text="An entity with this label overlaps the match."),
            "tagged": _choice(Tagged.values),
            "student": MemberField(help_text="The id of the member who answered it."),
            "source": _choice(Source.values),
            "set": _choice([*Purpose.values, IN_NO_SET]),
            **super().get_fields(),
        }


class SearchSerializer(QuerySerializer):
    cursor = serializers.RegexField(r"\A[0-9]{1,15}(-[0-9]{1,15}){2,3}\Z", default=str(Position()))
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=50)


class SelectionSerializer(QuerySerializer):
    chosen = serializers.ListField(
        child=serializers.RegexField(r"\A[0-9]{1,15}(:[0-9]{1,9}){1,2}\Z"),
        required=False,
        max_length=MOST_CHOSEN,
        help_text="The ids of some matches. Without it, all of them.",
    )


class ChangeSerializer(SelectionSerializer):
    action = serializers.ChoiceField(Action.values)
    new_label = _string(help_text="For `tag`, without it each name keeps its label.")
    entity = _string(help_text="For `tag`: the name, if it is shorter or longer than `text`.")
    spare = serializers.ListField(
        child=serializers.CharField(max_length=10_000, allow_blank=True),
        required=False,
        max_length=MOST_CHOSEN,
        help_text="For `tag`: the model's longer names to leave whole. Default: those that have "
        "another label, or that people have tagged too. With nesting, also shorter names with "
        "the same label.",
    )
    note = _note()
    digest = _string(help_text="From a preview: refuse if the fix would now do anything else.")


class QueueSerializer(SelectionSerializer):
    note = _note()
    member = MemberField(help_text="Who gets them; default: anyone.")


class HitSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "id": serializers.CharField(),
            "sentence": serializers.IntegerField(),
            "text": serializers.CharField(),
            "start": serializers.IntegerField(),
            "end": serializers.IntegerField(),
            "spans": SpanSerializer(many=True),
            "source": serializers.CharField(),
            "status": serializers.CharField(allow_null=True, help_text="Null if it is unread."),
            "set": serializers.CharField(allow_null=True, help_text="Null if it is unread."),
            "author": serializers.CharField(allow_null=True, help_text="A login."),
            "author_name": serializers.CharField(allow_null=True),
            **super().get_fields(),
        }


class HitsSerializer(serializers.Serializer):
    results = HitSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Follow it even after a short page.")
    searched = serializers.FloatField(help_text="The share of the unread text gone through.")


class ExampleSerializer(HitSerializer):
    outcome = serializers.CharField(help_text=", ".join(Outcome.values))
    after = SpanSerializer(many=True)


class SummarySerializer(serializers.Serializer):
    occurrences = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")
    sentences = serializers.DictField(child=serializers.IntegerField(), help_text="By set.")
    touches_evaluation = serializers.BooleanField(help_text="It changes dev or test sentences.")
    at_desks = serializers.IntegerField(help_text="Sentences that a student has open.")


class FixPreviewSerializer(SummarySerializer):
    digest = serializers.CharField()
    longer_names = serializers.ListField(
        child=serializers.DictField(), help_text="The model's: `text`, `count` and `spared`."
    )
    examples = ExampleSerializer(many=True)


class FixSerializer(serializers.ModelSerializer):
    title = serializers.SerializerMethodField()
    author = LoginField(source="author.username")
    summary = SummarySerializer()

    class Meta:
        model = Fix
        fields = ["id", "title", "note", "author", "summary", "created_at", "undone_at", "kept"]

    def get_title(self, fix: Fix) -> str:
        return localised(fix.title)


def _known(label: str, labels: list[str]) -> str:
    if label and label not in labels:
        raise Refusal(unknown_label(label, labels))
    return label


def query_from(project: Project, data: dict[str, Any]) -> Query:
    if data["tagged"] in (Tagged.OTHERWISE, Tagged.NOT) and not data["text"]:
        raise Refusal("Enter a string to see how it is tagged.")
    if data["tagged"] == Tagged.NOT and data["label"]:
        raise Refusal("A string that is not tagged has no label. Search without the label.")
    return Query(
        text=data["text"],
        label=_known(data["label"], project.label_names(with_archived=True)),
        tagged=data["tagged"],
        student=member_of(project, data["student"]),
        source=data["source"],
        set=data["set"],
        chosen=frozenset(data["chosen"]) if "chosen" in data else None,
    )


def change_from(project: Project, data: dict[str, Any]) -> Change:
    label = _known(data["new_label"], project.label_names())
    spare = frozenset(data["spare"]) if "spare" in data else None
    return Change(query_from(project, data), data["action"], label, data["entity"], spare)


def position_from(cursor: str) -> Position:
    return Position(*map(int, cursor.split("-")))
