"""Who may do what. Pages and the API both ask here."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy
from rest_framework.exceptions import APIException
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.common.api import Endpoint
from annotator.projects import naming
from annotator.projects.models import Membership, Profile, Project, Role
from models_engine.messages import Message


def require_role(user: User, project_id: int, role: Role) -> Membership:
    """To an outsider the project does not exist; a member who may not is told so.

    The rest of the request is about this project, and reads labels by its names.
    """
    memberships = Membership.objects.select_related("project", "user")
    membership = get_object_or_404(memberships, user=user, project=project_id)
    if not membership.active:
        raise Http404(
            Message(
                "You are no longer a member of this project. The work that you had sent is kept. "
                "Its supervisor can let you back in."
            )
        )
    if not membership.may(role):
        raise PermissionDenied
    naming.activate(membership.project.naming)
    return membership


class Archived(APIException):
    status_code = 409
    default_code = "archived"
    default_detail = gettext_lazy(
        "This project is archived, so nothing in it can be changed until a supervisor brings it "
        "back."
    )


def require_access(endpoint: Endpoint, project_id: int, role: Role) -> Membership:
    """For a call to the API, through which every change comes."""
    membership = require_role(endpoint.user, project_id, role)
    only_reads = endpoint.request.method in SAFE_METHODS or endpoint.open_when_archived
    if membership.project.archived and not only_reads:
        raise Archived
    return membership


def may_create_projects(user: User) -> bool:
    """Everyone but those whose account was made for a class and who supervise nothing."""
    return (
        user.is_staff
        or not Profile.objects.filter(user=user, created_in__isnull=False).exists()
        or user.memberships.filter(role=Role.SUPERVISOR, active=True).exists()
    )


class ProjectEndpoint(Endpoint):
    """An endpoint under ``projects/{project_id}/``; for supervisors unless it says otherwise."""

    subject = "project_id"
    role = Role.SUPERVISOR
    reading_role: Role | None = None
    membership: Membership
    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = self.reading_role if request.method in SAFE_METHODS else None
        self.membership = require_access(self, kwargs["project_id"], role or self.role)
        self.project = self.membership.project
