from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from annotator.common.api import IdField
from annotator.common.messages import localised
from annotator.projects import naming
from annotator.projects.enrolling import Entry, Outcome
from annotator.projects.label_serializers import LabelSerializer, NewLabelSerializer, NewLabelsField
from annotator.projects.labels import MAX_LABELS
from annotator.projects.models import AuditEvent, Invitation, Membership, Project, Role
from annotator.projects.people import link_of
from annotator.projects.schemes import scheme_names
from annotator.projects.shown_names import own_name
from annotator.projects.stand_ins import login_of
from models_engine.messages import Refusal


class NewProjectSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    scheme = serializers.ChoiceField(
        scheme_names(),
        required=False,
        allow_blank=True,
        help_text="Its labels come before `labels`.",
    )
    labels = NewLabelsField(
        child=NewLabelSerializer(), required=False, min_length=1, max_length=MAX_LABELS
    )
    nested = serializers.BooleanField(default=False, help_text="A name may lie inside another.")
    start_from = IdField(
        required=False,
        help_text="A project that the caller supervises. Its labels, nesting, guideline, lists "
        "and model are taken over.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if "start_from" in data and "labels" in data:
            raise Refusal("A project that starts from another takes that one's labels.")
        if "start_from" not in data and data.get("scheme") == "" and not data.get("labels"):
            raise Refusal("A project needs at least one label.")
        return data


class DeletionSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, help_text="The project's, as confirmation.")


class ProjectSerializer(serializers.ModelSerializer):
    labels = serializers.SerializerMethodField()
    role = serializers.SerializerMethodField()
    archived = serializers.BooleanField(required=False, help_text="Hidden, and read-only.")

    class Meta:
        model = Project
        fields = [
            "id", "name", "role", "labels", "guideline_version", "auto_train_characters",
            "live_policy", "lease_minutes", "overlap_share", "check_share", "target_f", "nested",
            "archived",
        ]  # fmt: skip

    def get_labels(self, project: Project) -> list[dict[str, Any]]:
        with naming.using(project.naming):
            return list(LabelSerializer(project.labels.filter(archived=False), many=True).data)

    def get_role(self, project: Project) -> str:
        return project.memberships.get(user=self.context["request"].user).role


class LoginField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=150, validators=[User.username_validator], **options)

    def to_internal_value(self, data: Any) -> str:
        return User.normalize_username(super().to_internal_value(data))

    def to_representation(self, value: str) -> str:
        return login_of(value)


class NameField(serializers.CharField):
    """A person's name, on one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=150, allow_blank=True, **options)

    def to_internal_value(self, data: Any) -> str:
        return " ".join(super().to_internal_value(data).split())


class MemberSerializer(serializers.ModelSerializer):
    username = LoginField(source="user.username")
    name = serializers.SerializerMethodField(help_text="The login, if they have none.")

    class Meta:
        model = Membership
        fields = ["id", "username", "name", "role", "active", "left_out", "quota", "deadline"]

    def get_name(self, member: Membership) -> str:
        return own_name(member.user)


class MemberChangeSerializer(serializers.ModelSerializer):
    username = LoginField()
    name = NameField()

    class Meta:
        model = Membership
        fields = ["username", "name", "role", "active", "left_out", "quota", "deadline"]


class NewMembersSerializer(serializers.ModelSerializer):
    """Those who are members already get the role, quota and deadline that are given."""

    people = serializers.CharField(
        max_length=50_000,
        trim_whitespace=False,
        help_text="One person a line: a login, then optionally a name.",
    )
    role = serializers.ChoiceField(
        Role.choices, required=False, allow_null=True, help_text="Default: new ones are students."
    )

    class Meta:
        model = Membership
        fields = ["people", "role", "quota", "deadline"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in attrs.items() if value is not None}


class CredentialsSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="membership.id")
    username = serializers.CharField(source="membership.user.username")
    name = serializers.SerializerMethodField()
    password = serializers.CharField(allow_null=True, help_text="Null if the account existed.")

    def get_name(self, row: Any) -> str:
        return own_name(row.membership.user)


class OutcomeSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome])
    note = serializers.SerializerMethodField()

    def get_note(self, entry: Entry) -> str:
        return localised(entry.note)


class EnrolledSerializer(CredentialsSerializer, OutcomeSerializer):
    pass


class ListedPersonSerializer(OutcomeSerializer):
    line = serializers.IntegerField(source="person.line")
    username = serializers.CharField()
    name = serializers.CharField()


class ClassListPreviewSerializer(serializers.Serializer):
    people = ListedPersonSerializer(many=True)
    passed_over = serializers.ListField(
        child=serializers.CharField(), help_text="The lines that were not read as people."
    )


class NewInvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices, default=Role.STUDENT)
    days = serializers.IntegerField(min_value=1, max_value=90, default=7)
    uses = serializers.IntegerField(min_value=1, max_value=500, default=50)


class InvitationSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ["id", "url", "role", "expires_at", "uses_left"]

    def get_url(self, invitation: Invitation) -> str:
        return link_of(invitation, self.context["request"])


class AuditEventSerializer(serializers.ModelSerializer):
    user = LoginField(source="user.username", allow_null=True)
    what = serializers.CharField()

    class Meta:
        model = AuditEvent
        fields = ["at", "user", "what"]


class MeSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user.id", read_only=True)
    username = LoginField(source="user.username", read_only=True)
    name = serializers.CharField(source="user.first_name", read_only=True)
    practice_done = serializers.BooleanField()


class MeChangeSerializer(serializers.Serializer):
    name = NameField()
    practice_done = serializers.BooleanField()


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class MemberField(IdField):
    """A member's id, which a form's list may leave empty."""

    def __init__(self, **options: Any) -> None:
        super().__init__(default=None, allow_null=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(None if data == "" else data)


def member_of(project: Project, member_id: int | None) -> Membership | None:
    member = project.memberships.filter(pk=member_id).first() if member_id else None
    if member_id and not member:
        raise Refusal("The project has no member with the id %(id)s.", id=member_id)
    return member
