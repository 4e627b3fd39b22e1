from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import path
from rest_framework.request import Request

from annotator.common.api import Endpoint, operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.lifecycle.deleting import start_deletion
from annotator.projects import audit, enrolling, people, tokens
from annotator.projects import serializers as shapes
from annotator.projects.access import ProjectEndpoint, may_create_projects, require_role
from annotator.projects.class_list import read_class_list
from annotator.projects.models import (
    AuditEvent,
    Invitation,
    Membership,
    Profile,
    Project,
    Role,
)
from annotator.workflows import projects as workflows


class Me(Endpoint):
    @operation(gives=shapes.MeSerializer)
    def get(self) -> Profile:
        """Who is logged in."""
        return Profile.objects.get_or_create(user=self.user)[0]

    @operation(takes=shapes.MeChangeSerializer, gives=shapes.MeSerializer)
    def patch(self, data: dict[str, Any]) -> Profile:
        """Change one's own name, or record that the practice is done."""
        people.rename(account=self.user, user=self.user, name=data.pop("name", None))
        profile = Profile.objects.get_or_create(user=self.user)[0]
        audit.apply_changes(profile, data)
        return profile


class MyToken(Endpoint):
    @operation(gives=shapes.TokenSerializer, status=201)
    def post(self) -> dict[str, str]:
        """Create the caller's API token, which is shown only here. Earlier ones stop working."""
        return {"token": tokens.new_token(self.user, ends_earlier=True)}

    @operation(gives=None)
    def delete(self) -> None:
        """Revoke the caller's API tokens."""
        tokens.revoke_tokens(self.user)


class Projects(Endpoint):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.method == "POST" and not may_create_projects(self.user):
            raise PermissionDenied

    @operation(gives=shapes.ProjectSerializer, paged=True)
    def get(self) -> QuerySet[Project]:
        """The caller's projects."""
        mine = Project.objects.filter(memberships__user=self.user, memberships__active=True)
        return mine.order_by("id")

    @operation(takes=shapes.NewProjectSerializer, gives=shapes.ProjectSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Project:
        """Create a project, supervised by the caller. By default it has PER, LOC and ORG."""
        if "start_from" in data:
            source = require_role(self.user, data["start_from"], Role.SUPERVISOR).project
            return workflows.start_from(source=source, user=self.user, name=data["name"])
        return workflows.create_project(user=self.user, **data)


class OneProject(ProjectEndpoint):
    open_when_archived = True
    reading_role = Role.STUDENT

    @operation(gives=shapes.ProjectSerializer)
    def get(self) -> Project:
        """The project's settings and labels."""
        return self.project

    @operation(takes=shapes.ProjectSerializer, gives=shapes.ProjectSerializer)
    def patch(self, data: dict[str, Any]) -> Project:
        """Change settings."""
        return workflows.change_settings(project=self.project, user=self.user, changes=data)

    @operation(takes=shapes.DeletionSerializer, gives=JobSerializer, status=202)
    def delete(self, data: dict[str, Any]) -> Job:
        """Delete an archived project for good. The job's `result.backups` still hold it."""
        return start_deletion(project=self.project, user=self.user, **data)


class Members(ProjectEndpoint):
    reading_role = Role.REVIEWER

    @operation(gives=shapes.MemberSerializer, paged=True)
    def get(self) -> QuerySet[Membership]:
        """Everyone who works or worked in the project."""
        return self.project.memberships.select_related("user")

    @operation(
        takes=shapes.NewMembersSerializer, gives=shapes.EnrolledSerializer, many=True, status=201
    )
    def post(self, data: dict[str, Any]) -> list[enrolling.Entry]:
        """Add people from a list. New accounts get a password, which is shown only here."""
        listed = read_class_list(data.pop("people")).people
        return enrolling.enrol(project=self.project, user=self.user, listed=listed, terms=data)


class MembersPreview(ProjectEndpoint):
    @operation(takes=shapes.NewMembersSerializer, gives=shapes.ClassListPreviewSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, Any]:
        """How a list is read, and what adding it would do. Nothing is stored."""
        listed, passed_over = read_class_list(data.pop("people"))
        entries = enrolling.plan(project=self.project, user=self.user, listed=listed, terms=data)
        return {"people": entries, "passed_over": passed_over}


class OneMember(ProjectEndpoint):
    @operation(takes=shapes.MemberChangeSerializer, gives=shapes.MemberSerializer)
    def patch(self, member_id: int, data: dict[str, Any]) -> Membership:
        """Change a name, login or terms. An inactive member's open sentences go to others."""
        membership = self.project.memberships.get(pk=member_id)
        return workflows.change_member(membership=membership, user=self.user, changes=data)


class PasswordReset(ProjectEndpoint):
    @operation(gives=shapes.CredentialsSerializer)
    def post(self, member_id: int) -> people.Credentials:
        """Give a member a new password."""
        membership = self.project.memberships.get(pk=member_id)
        return people.reset_password(membership=membership, user=self.user)


class Invitations(ProjectEndpoint):
    @operation(gives=shapes.InvitationSerializer, paged=True)
    def get(self) -> QuerySet[Invitation]:
        """The links that still work."""
        return people.usable_invitations().filter(project=self.project)

    @operation(takes=shapes.NewInvitationSerializer, gives=shapes.InvitationSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Invitation:
        """Make a link by which people create an account and join."""
        return people.invite(project=self.project, user=self.user, **data)


class OneInvitation(ProjectEndpoint):
    @operation(gives=None)
    def delete(self, invitation_id: int) -> None:
        """Revoke a link."""
        invitation = self.project.invitations.get(pk=invitation_id)
        people.revoke_invitation(invitation=invitation, user=self.user)


class AuditLog(ProjectEndpoint):
    @operation(gives=shapes.AuditEventSerializer, paged=True)
    def get(self) -> QuerySet[AuditEvent]:
        """Who changed what, newest first."""
        return self.project.audit_events.select_related("user")


urlpatterns = [
    path("me/", Me.as_view()),
    path("me/token/", MyToken.as_view()),
    path("projects/", Projects.as_view()),
]
project_urlpatterns = [
    path("", OneProject.as_view()),
    path("members/", Members.as_view()),
    path("members/preview/", MembersPreview.as_view()),
    path("members/<id:member_id>/", OneMember.as_view()),
    path("members/<id:member_id>/password/", PasswordReset.as_view()),
    path("invitations/", Invitations.as_view()),
    path("invitations/<id:invitation_id>/", OneInvitation.as_view()),
    path("audit-log/", AuditLog.as_view()),
]
