"""A project's labels."""

from django.http import HttpRequest

from annotator.annotation.models import Purpose
from annotator.projects.models import Membership, Role
from annotator.quality.sending_back import late_labels, unasked_by_set
from frontend.views.pages import Context, project_page
from models_engine.text.spans import INNER


@project_page(Role.SUPERVISOR, "labels/labels.html")
def labels(request: HttpRequest, membership: Membership) -> Context:
    project = membership.project
    return {
        "all_labels": project.labels.all(),
        "late_labels": [(label, _by_set(counts)) for label, counts in late_labels(project).items()],
        "read_flat": _by_set(unasked_by_set(project, INNER)) if project.nested else [],
    }


def _by_set(counts: dict[str, int]) -> list[tuple[str, object, int]]:
    return [(purpose, Purpose(purpose).label, count) for purpose, count in counts.items()]
