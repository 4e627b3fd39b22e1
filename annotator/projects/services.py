"""Creating a project and changing its settings and labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import get_language

from annotator.projects import audit
from annotator.projects.models import Label, Project, Role
from models_engine.messages import Message, Refusal

MAX_LABELS = 50
DEFAULT_LABELS = ({"name": "PER"}, {"name": "LOC"}, {"name": "ORG"})
CHINESE_TITLES = {"PER": "人名", "LOC": "地名", "ORG": "机构名"}
PALETTE = (
    "#c2410c", "#15803d", "#1d4ed8", "#a21caf", "#0e7490",
    "#a16207", "#be123c", "#4d7c0f", "#6d28d9", "#57534e",
)  # fmt: skip


@transaction.atomic
def create_project(
    *,
    user: User | None,
    name: str,
    labels: Sequence[Mapping[str, Any]] = DEFAULT_LABELS,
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


@transaction.atomic
def add_label(
    *,
    project: Project,
    user: User | None,
    name: str,
    title: str = "",
    colour: str = "",
    key: str | None = None,
) -> Label:
    project.lock()
    existing = list(project.labels.all())
    if any(label.name.casefold() == name.casefold() for label in existing):
        raise Refusal("The project already has the label %(label)s.", label=name)
    if len(existing) >= MAX_LABELS:
        raise Refusal("A project can have at most %(limit)s labels.", limit=MAX_LABELS)
    if key is None:
        taken = {label.key for label in existing}
        key = next((digit for digit in "123456789" if digit not in taken), "")
    _take_key(project, key)
    audit.record(project, user, Message("Added the label %(label)s.", label=name))
    colour = colour or PALETTE[len(existing) % len(PALETTE)]
    title = title or usual_title(name)
    return project.labels.create(name=name, title=title, colour=colour, key=key)


@transaction.atomic
def change_label(*, label: Label, user: User, changes: Mapping[str, Any]) -> Label:
    project = label.project
    project.lock()
    if changes.get("key", label.key) != label.key:
        _take_key(project, changes["key"])
    changed = audit.apply_changes(label, changes)
    if not project.label_names():
        raise Refusal("A project needs at least one label.")
    if changed:
        what = Message(
            "Changed the label %(label)s (%(changes)s).", label=label.name, changes=changed
        )
        audit.record(project, user, what)
    return label


def usual_title(label: str) -> str:
    """In the language of the request."""
    return CHINESE_TITLES.get(label, "") if get_language() == "zh-hans" else ""


def _take_key(project: Project, key: str) -> None:
    project.labels.filter(key=key).update(key="")
