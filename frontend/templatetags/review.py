"""What other pages say about the quality of the corrections."""

from typing import Any

from django import template

from annotator.projects.models import Membership, Project
from annotator.quality.checks import without_checks
from annotator.quality.selectors import feedback_for, open_flags
from annotator.quality.students import singled_out

register = template.Library()


@register.inclusion_tag("frontend/review/notice.html")
def review_notice(project: Project) -> dict[str, Any]:
    return {
        "project": project,
        "flagged": open_flags(project).count(),
        "students": singled_out(project),
        "without_checks": without_checks(project),
    }


@register.inclusion_tag("frontend/review/feedback_link.html")
def feedback_link(membership: Membership) -> dict[str, Any]:
    project = membership.project
    return {"project": project, "changed": feedback_for(project, membership.user).count()}
