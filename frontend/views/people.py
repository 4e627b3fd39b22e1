"""The project's members and invitations."""

from urllib.parse import urlsplit

from django.http import HttpRequest

from annotator.projects.models import Membership, Role
from annotator.projects.people import link_of, looks_after, usable_invitations
from annotator.serving.addresses import is_loopback
from frontend.views.pages import Context, project_page


@project_page(Role.SUPERVISOR, "project/people.html")
def people(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    links = {link_of(one, request): one for one in usable_invitations().filter(project=project)}
    return {
        "members": project.memberships.select_related("user").order_by("-active", "id"),
        "invitations": links.items(),
        "links_are_local": any(is_loopback(urlsplit(link).hostname or "") for link in links),
        "roles": Role.choices,
    }


@project_page(Role.SUPERVISOR, "project/person.html")
def person(request: HttpRequest, membership: Membership, member_id: int) -> Context:
    members = membership.project.memberships
    member = members.select_related("user").get(pk=member_id)
    others = members.filter(role=Role.SUPERVISOR, active=True).exclude(pk=member_id)
    return {
        "member": member,
        "may_rename": looks_after(membership.user, member.user),
        "is_last_supervisor": not others.exists(),
        "roles": Role.choices,
    }
