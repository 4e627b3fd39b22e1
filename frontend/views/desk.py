"""The correction desk, and a student's own progress."""

from django.core.paginator import Page, Paginator
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from annotator.annotation import progress
from annotator.annotation.alone import works_alone
from annotator.annotation.models import Flag
from annotator.entities.selectors import has_entities
from annotator.guideline import rendering
from annotator.guideline import selectors as guideline
from annotator.projects.label_serializers import LabelSerializer
from annotator.projects.models import Membership, Profile, Project, Role
from annotator.quality import cases
from annotator.quality.selectors import own_flags
from frontend.practice import practice
from frontend.templatetags.unsent import storage_owner
from frontend.views.guideline import shown_question
from frontend.views.pages import Context, page_of, project_page

_LATEST = 5


def labels_for_editor(project: Project) -> list[Context]:
    return list(LabelSerializer(project.labels.filter(archived=False), many=True).data)


def editor_setup(membership: Membership) -> Context:
    """For a page that keeps unsent work in the browser."""
    return {
        "user": membership.user_id,
        "owner": storage_owner(membership.user),
        "project": membership.project_id,
        "labels": labels_for_editor(membership.project),
        "naming": membership.project.naming.version,
        "has_entities": has_entities(membership.project),
    }


@project_page(Role.STUDENT, "desk/desk.html")
def desk(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    version = guideline.current_version(project)
    setup = editor_setup(membership) | {
        "today": sum(day["sentences"] for day in progress.recent_days(membership, 1)),
        "alone": membership.supervises and works_alone(project),
        "guideline": version.number,
        "practised": Profile.objects.filter(user=membership.user, practice_done=True).exists(),
        "practice": practice(nested=project.nested),
    }
    return {
        "setup": setup,
        "own_store": "desk",
        "skip_reasons": Flag.Reason.choices,
        "guideline": rendering.sections_of(version.text, guideline.labels_of(project)),
    }


@project_page(Role.STUDENT, "desk/my_work.html")
def my_work(request: HttpRequest, membership: Membership) -> Context:
    """It has the latest questions and flags. With ``?all=`` it pages through one of those lists."""
    project = membership.project
    asked = guideline.questions_of(project).filter(assignment__user=membership.user)
    lists = {
        "questions": asked.order_by(Coalesce("answered_at", "created_at").desc(), "-id"),
        "flags": own_flags(project, membership.user),
    }
    whole = request.GET["all"] if request.GET.get("all") in lists else None
    pages: dict[str, Page] = {
        name: page_of(request, rows, size=20) if whole else Paginator(rows, _LATEST).page(1)
        for name, rows in lists.items()
        if whole in (None, name)
    }
    labels = guideline.labels_of(project)
    return {
        "own": progress.own_progress(membership),
        "page": None if whole else page_of(request, progress.finished_work(membership), size=20),
        "whole": whole,
        "pages": pages,
        "questions": [shown_question(each, labels) for each in pages.get("questions", ())],
        "flags": [
            cases.own_flag(flag) | {"reason_title": flag.get_reason_display()}
            for flag in pages.get("flags", ())
        ],
    }
