"""Creating a project and changing its settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects import audit
from annotator.projects.labels import add_label
from annotator.projects.models import Project, Role
from models_engine.messages import Message


@transaction.atomic
def create_project(
    *,
    user: User | None,
    name: str,
    labels: Sequence[Mapping[str, Any]],
    nested: bool = False,
) -> Project:
    project = Project.objects.create(name=name, nested=nested)
    if user:
        project.admit(user, role=Role.SUPERVISOR)
    audit.record(project, user, Message("Created the project."))
    for label in labels:
        add_label(project=project, user=user, **label)
    return project


@transaction.atomic
def change_settings(*, project: Project, user: User | None, changes: Mapping[str, Any]) -> Project:
    if changed := audit.apply_changes(project, changes):
        audit.record(project, user, Message("Changed settings (%(changes)s).", changes=changed))
    return project
