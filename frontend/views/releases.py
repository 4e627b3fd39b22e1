from django.http import HttpRequest

from annotator.projects.models import Membership, Role
from annotator.releases.card import LICENCES
from annotator.releases.jobs import Releasing
from frontend.views.pages import Context, project_page


@project_page(Role.SUPERVISOR, "project/releases.html")
def releases(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    last = project.jobs.filter(kind=Releasing.name).order_by("id").last()
    return {
        "releases": project.releases.all(),
        "licences": list(LICENCES),
        "typed": last.params if last else {},
    }
