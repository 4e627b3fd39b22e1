from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request

from annotator.common.api import Endpoint, IdField, operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.lifecycle import matching
from annotator.lifecycle.backups import backups_holding
from annotator.lifecycle.importing import start_import
from annotator.lifecycle.project_file import LARGEST_FILE
from annotator.projects.access import ProjectEndpoint, may_create_projects
from annotator.projects.models import Membership
from annotator.projects.serializers import MemberSerializer, member_of


class ProjectFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="An export in the format `project`.")


class ProjectArchives(Endpoint):
    largest_file = LARGEST_FILE

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not may_create_projects(self.user):
            raise PermissionDenied

    @operation(takes=ProjectFileSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Import a project, supervised by the caller. The job's `result.project` is its id."""
        return start_import(user=self.user, **data)


class Arrivals(ProjectEndpoint):
    @operation(gives=MemberSerializer, paged=True)
    def get(self) -> QuerySet[Membership]:
        """The people who came with the project's file, and are not matched to an account."""
        return matching.unmatched(self.project)


class MatchSerializer(serializers.Serializer):
    member = IdField(help_text="A member who has an account here.")


class Match(ProjectEndpoint):
    @operation(takes=MatchSerializer, gives=MemberSerializer)
    def post(self, member_id: int, data: dict[str, Any]) -> Membership:
        """Credit this person's work to a member, for good. The member's role stays as it is."""
        arrival = self.project.memberships.get(pk=member_id)
        member = member_of(self.project, data["member"])
        assert member is not None
        return matching.match(arrival=arrival, member=member, user=self.user)


class Backups(ProjectEndpoint):
    @operation()
    def get(self) -> dict[str, list[str]]:
        """The names of the `backups` that hold the project, and would outlast its deletion."""
        return {"backups": [backup.name for backup in backups_holding(self.project)]}


urlpatterns = [path("project-archives/", ProjectArchives.as_view())]
project_urlpatterns = [
    path("arrivals/", Arrivals.as_view()),
    path("arrivals/<id:member_id>/match/", Match.as_view()),
    path("backups/", Backups.as_view()),
]
