"""Archiving, moving and deleting a project, and what the list of projects shows of that."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from annotator.exchange.export_files import available_exports
from annotator.jobs.models import Job
from annotator.lifecycle.backups import backups_holding
from annotator.lifecycle.deleting import DeleteProject
from annotator.lifecycle.importing import ImportProject
from annotator.lifecycle.matching import unmatched
from annotator.lifecycle.project_file import LARGEST_FILE, PROJECT_FORMAT, SUFFIX
from annotator.projects.models import Membership, Role
from annotator.projects.stand_ins import login_of
from frontend.views.pages import Context, project_page

_SHOWN_FOR = timedelta(days=1)


@project_page(Role.SUPERVISOR, "lifecycle/manage.html")
def manage(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    return {
        "arrivals": [(each, login_of(each.user.username)) for each in unmatched(project)],
        "members": list(project.memberships.filter(active=True).select_related("user")),
        "file": next(
            (it for it in available_exports(project) if it.format == PROJECT_FORMAT), None
        ),
        "backups": backups_holding(project) if project.archived else [],
    }


def comings_and_goings(user: User) -> Context:
    """The imports and deletions of whole projects that this person has started of late."""
    recent = Q(state__in=Job.UNFINISHED) | Q(finished_at__gt=timezone.now() - _SHOWN_FOR)
    own = Job.objects.filter(recent, kind__in=[ImportProject.name, DeleteProject.name])
    own = own.filter(created_by=user).select_related("project")
    jobs = list(own[:5])
    return {
        "transfers": jobs,
        "is_transferring": any(job.is_unfinished for job in jobs),
        "project_file": {"suffix": SUFFIX, "largest": LARGEST_FILE},
    }
