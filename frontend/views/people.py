"""The project's members and invitations."""

from django.http import HttpRequest

from annotator.projects.models import Membership, Role
from annotator.projects.people import usable_invitations
from frontend.views.pages import Context, project_page


@project_page(Role.SUPERVISOR, "project/people.html")
def people(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    return {
        "members": project.memberships.select_related("user").order_by("-active", "id"),
        "invitations": usable_invitations().filter(project=project),
        "roles": Role.choices,
    }
