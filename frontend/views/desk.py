"""The correction desk, and a student's own progress."""

from django.http import HttpRequest

from annotator.annotation import progress
from annotator.annotation.alone import works_alone
from annotator.annotation.models import Flag
from annotator.entities.selectors import has_entities
from annotator.guideline import rendering
from annotator.guideline import selectors as guideline
from annotator.projects.label_serializers import LabelSerializer
from annotator.projects.models import Membership, Profile, Project, Role
from frontend.practice import practice
from frontend.templatetags.unsent import storage_owner
from frontend.views.pages import Context, page_of, project_page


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
    return {
        "own": progress.own_progress(membership),
        "page": page_of(request, progress.finished_work(membership), size=20),
    }
