"""Who may do what. Pages and the API both ask here."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.common.api import Endpoint
from annotator.common.compiled import compiled_once
from annotator.projects.models import Membership, Profile, Project, Role


@compiled_once
def _active_membership(user: Any, project: Any) -> QuerySet[Membership]:
    memberships = Membership.objects.select_related("project", "user")
    return memberships.filter(user=user, project=project, active=True)


def require_role(user: User, project_id: int, role: Role) -> Membership:
    """To an outsider the project does not exist; a member who may not is told so."""
    if not (found := _active_membership(user.pk, project_id)):
        raise Http404
    [membership] = found
    if not membership.may(role):
        raise PermissionDenied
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
        self.membership = require_role(self.user, kwargs["project_id"], role or self.role)
        self.project = self.membership.project
