"""The list of projects, and a project's jobs, settings and log."""

from datetime import timedelta

from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotator.annotation.jobs import Replace, Reselect
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import Job
from annotator.jobs.selectors import waits_for_worker
from annotator.projects.access import may_create_projects
from annotator.projects.models import Membership, Project, Role
from annotator.projects.schemes import described_schemes
from annotator.quality.checks import without_checks
from annotator.slow.reading_ahead import ReadAhead
from annotator.slow.scoring import Scores
from annotator.training.desk_training import DeskTraining
from annotator.training.publishing import Rescore
from frontend.views.lifecycle import comings_and_goings
from frontend.views.pages import Context, page_of, project_page, user_of

_RECENT = timedelta(minutes=30)
_ROUTINE = (DeskTraining, Rescore, Reselect, Replace, Scores, ReadAhead)


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    every = list(user.memberships.filter(active=True).select_related("project"))
    memberships = [member for member in every if not member.project.archived]
    may_create = may_create_projects(user)
    if len(memberships) == 1 and not may_create:
        return redirect("desk", memberships[0].project_id)
    context = comings_and_goings(user) | {
        "memberships": memberships,
        "archived": [member for member in every if member.project.archived],
        "supervised": [member for member in reversed(every) if member.supervises],
        "may_create": may_create,
        "schemes": described_schemes(),
    }
    return render(request, "frontend/home.html", context)


@project_page(Role.SUPERVISOR, "parts/jobs.html")
def jobs_panel(request: HttpRequest, membership: Membership) -> Context:
    jobs = membership.project.jobs.prefetch_related("steps")
    unfinished = list(jobs.filter(state__in=Job.UNFINISHED).order_by("id")[:20])
    ended = jobs.filter(finished_at__gt=timezone.now() - _RECENT).order_by("-finished_at")
    kinds = [name for name, kind in JobKind.by_name.items() if issubclass(kind, _ROUTINE)]
    routine = Q(kind__in=kinds, state=Job.State.SUCCEEDED)
    # Such as the demo's imports, which would cover a newcomer's first page.
    before_their_time = Q(finished_at__lt=membership.user.date_joined, state=Job.State.SUCCEEDED)
    return {
        "unfinished": [
            (job, JobKind.by_name[job.kind].cancellable, waits_for_worker(job))
            for job in unfinished
        ],
        "ended": ended.exclude(routine | before_their_time)[:3],
        "last_ended": ended.values_list("pk", flat=True).first(),
    }


@project_page(Role.SUPERVISOR, "project/settings.html")
def settings(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    return {
        "policies": Project.LivePolicy.choices,
        "without_checks": without_checks(project),
    }


@project_page(Role.SUPERVISOR, "project/audit_log.html")
def audit_log(request: HttpRequest, membership: Membership) -> Context:
    return {"page": page_of(request, membership.project.audit_events.select_related("user"))}
