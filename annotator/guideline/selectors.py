"""Reading the guideline and the questions."""

from typing import Any

from django.db.models import QuerySet

from annotator.guideline import rendering
from annotator.guideline.models import GuidelineVersion, Question
from annotator.projects import naming
from annotator.projects.models import Membership, Project

_MOST_NEWS = 100


def current_version(project: Project) -> GuidelineVersion:
    return project.guideline_versions.latest("number")


def labels_of(project: Project) -> rendering.Labels:
    """Earlier versions use the names that labels had then."""
    titles = {label.name: label.shown_title for label in project.labels.all()}
    return rendering.Labels((*naming.active().former_names, *titles), tuple(titles.items()))


def changes_since(number: int, version: GuidelineVersion) -> list[rendering.Difference]:
    project = version.project
    old = project.guideline_versions.filter(number=number).first()
    return rendering.differences(old.text, version.text, labels_of(project)) if old else []


def questions_of(project: Project) -> QuerySet[Question]:
    return project.questions.select_related(
        "assignment__user",
        "assignment__item__sentence",
        "assignment__item__batch",
        "ruling__version",
    ).defer("ruling__version__markdown")


def open_questions(project: Project) -> QuerySet[Question]:
    return questions_of(project).filter(answered_at=None)


def open_question_count(project: Project) -> int:
    return open_questions(project).count()


def questions_for(membership: Membership) -> QuerySet[Question]:
    """A student sees only their own, since a question shows how its asker tagged."""
    questions = questions_of(membership.project)
    return questions if membership.reviews else questions.filter(assignment__user=membership.user)


def news_for(membership: Membership) -> dict[str, Any]:
    """The changes and answers that this member has not been shown."""
    project, seen = membership.project, max(membership.guideline_seen, 1)
    is_behind = seen < project.guideline_version
    version = current_version(project) if is_behind else None
    unseen = questions_of(project).filter(assignment__user=membership.user, answer_seen=False)
    return {
        "version": version.number if version else seen,
        "changes": changes_since(seen, version) if version else [],
        "answers": unseen.exclude(answered_at=None)[:_MOST_NEWS],
    }
