"""The log of who changed what in a project."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model

from annotator.projects.models import AuditEvent, Project
from models_engine.messages import Message


def record(project: Project, user: User | None, what: Message) -> None:
    AuditEvent.objects.create(project=project, user=user, what=what)


def apply_changes(row: Model, changes: Mapping[str, Any]) -> str:
    """Saves the fields that differ, and describes them for the log; empty if none does."""
    before = {name: getattr(row, name) for name in changes if getattr(row, name) != changes[name]}
    for name in before:
        setattr(row, name, changes[name])
    row.save(update_fields=list(before))
    return ", ".join(f"{name}: {old} → {changes[name]}" for name, old in before.items())
