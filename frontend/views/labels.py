"""A project's labels, and merging and splitting them."""

from django.http import HttpRequest

from annotator.annotation.models import Purpose
from annotator.annotation.sizes import entity_counts
from annotator.projects import naming
from annotator.projects.models import Membership, Role
from annotator.quality.sending_back import late_labels, unasked_by_set
from annotator.relabelling import usage
from annotator.relabelling.splitting import recent_split
from frontend.views.pages import Context, project_page
from models_engine.text.spans import INNER


@project_page(Role.SUPERVISOR, "labels/labels.html")
def labels(request: HttpRequest, membership: Membership) -> Context:
    project, now = membership.project, naming.active()
    counts = entity_counts(project)
    return {
        "rows": [
            (label, counts[label.name], now.earlier_names(label.name))
            for label in project.labels.all()
        ],
        "late_labels": [
            (label, not now.never_reshaped([label.name]), _by_set(sets))
            for label, sets in late_labels(project).items()
        ],
        "read_flat": _by_set(unasked_by_set(project, INNER)) if project.nested else [],
        "last_split": recent_split(project),
    }


def _by_set(counts: dict[str, int]) -> list[tuple[str, object, int]]:
    return [(purpose, Purpose(purpose).label, count) for purpose, count in counts.items()]


@project_page(Role.SUPERVISOR, "labels/merge.html")
def merge(request: HttpRequest, membership: Membership, label_id: int) -> Context:
    project = membership.project
    label, read = project.labels.get(pk=label_id), usage.read_for(project)
    return {
        "label": label,
        "tags": entity_counts(project)[label.name],
        "targets": [
            (other, sum(n for s, n in read.items() if (label.name in s) != (other.name in s)))
            for other in project.labels.filter(archived=False).exclude(pk=label.pk)
        ],
    }


@project_page(Role.SUPERVISOR, "labels/split.html")
def split(request: HttpRequest, membership: Membership, label_id: int) -> Context:
    label = membership.project.labels.get(pk=label_id)
    used = usage.described(label)
    return {"label": label, "used": used, "sets": _by_set(used["sets"])}
