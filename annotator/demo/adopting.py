"""Administrators get the demo, however their account is made: Django's commands make some."""

from typing import Any

from django.contrib.auth.models import User

from annotator.projects.models import Project, Role
from annotator.projects.services import usual_title


def give_demo_to_new_administrator(instance: User, created: bool, **_: Any) -> None:
    if created and instance.is_superuser:
        for project in Project.objects.filter(is_demo=True):
            if not project.memberships.exists():
                _adopt_language(project)
            project.admit(instance, role=Role.SUPERVISOR)


def _adopt_language(project: Project) -> None:
    """The demo is made before any browser has said which language its user reads."""
    labels = project.label_names()
    for name in labels:
        project.labels.filter(name=name).update(title=usual_title(name))
