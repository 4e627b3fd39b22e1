"""Adding and changing a project's labels. `naming` says how the rest follows."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects import audit, naming
from annotator.projects.models import Label, Project
from annotator.projects.schemes import usual_preset
from models_engine.label_mapping import mapped
from models_engine.lexicon.labels import label_spelling
from models_engine.messages import Message, Refusal
from models_engine.text.spans import Span

MAX_LABELS = 50
LONGEST_NAME = 40
PALETTE = (
    "#c2410c", "#15803d", "#1d4ed8", "#a21caf", "#0e7490",
    "#a16207", "#be123c", "#4d7c0f", "#6d28d9", "#57534e",
)  # fmt: skip


def hold(project: Project) -> None:
    """Locks the project, and takes up changes to its labels since the request began."""
    project.lock()
    project.refresh_from_db(fields=["label_changes"])
    naming.activate(project.naming)


def former_labels(project: Project) -> dict[str, str]:
    """What the labels in force were once called, for files from that time."""
    if not (former := naming.active().former_names):
        return {}
    labels = project.label_names()
    taken = {name.casefold() for name in project.label_names(with_archived=True)}
    return {
        old: new for old, new in former.items() if new in labels and old.casefold() not in taken
    }


def meant(spans: Sequence[Span], version: int | None) -> Sequence[Span]:
    """With today's labels, for spans that were made under that version of the naming."""
    if not (now := naming.active()).version:
        return spans
    return mapped(spans, {name: now.meant(name, version) for name in {s.label for s in spans}})


def take_in(project: Project, spans: Sequence[Span], version: int | None) -> Sequence[Span]:
    """As `meant`, for people's work. Call in its transaction, before any item is locked."""
    before, found = naming.active(), meant(spans, version)
    if not (lost := before.deleted & {before.code(span.label) for span in found}):
        return found
    for code in sorted(lost):
        _bring_back(project, code)
    return mapped(found, {s.label: naming.active().name(before.code(s.label)) for s in found})


def asked_under(project: Project, version: int, asked: Collection[str] | None) -> frozenset[str]:
    """What is covered today by an answer that was asked for these, or all, under that version."""
    now = naming.active()
    with naming.using(then := now.as_of(version)):
        marks = then.marks(project.in_force() if asked is None else asked)
    return now.covered(frozenset(marks))


def held(label: Label) -> Label:
    hold(project := label.project)
    return project.labels.get(pk=label.pk)


def note_change(project: Project, act: str, code: str, **terms: Any) -> int:
    """Gives the new version of the naming. Call `hold` first."""
    project.label_changes = [*project.label_changes, {"act": act, "code": code, **terms}]
    project.save(update_fields=["label_changes"])
    naming.activate(project.naming)
    return len(project.label_changes)


@transaction.atomic
def add_label(
    *,
    project: Project,
    user: User | None,
    name: str,
    colour: str = "",
    key: str | None = None,
    preset: str | None = None,
    **texts: str,
) -> Label:
    hold(project)
    existing = list(project.labels.all())
    _check_name(name, existing)
    if len(existing) >= MAX_LABELS:
        raise Refusal("A project can have at most %(limit)s labels.", limit=MAX_LABELS)
    if key is None:
        taken = {label.key for label in existing}
        key = next((digit for digit in "123456789" if digit not in taken), "")
    _take_key(project, key)
    audit.record(project, user, Message("Added the label %(label)s.", label=name))
    if (code := _new_code(project, name)) != name:
        note_change(project, naming.RENAME, code, name=name)
    used = {label.colour for label in existing}
    unused = (each for each in PALETTE if each not in used)
    colour = colour or next(unused, PALETTE[len(existing) % len(PALETTE)])
    preset = usual_preset(name) if preset is None else preset
    return project.labels.create(name=name, colour=colour, key=key, preset=preset, **texts)


def _check_name(name: str, others: list[Label]) -> None:
    if any(label_spelling(label.name) == label_spelling(name) for label in others):
        raise Refusal("The project already has the label %(label)s.", label=name)


def _new_code(project: Project, name: str) -> str:
    """The name itself, unless another label has had it."""
    with naming.as_stored():
        codes = [code.casefold() for code in project.labels.values_list("name", flat=True)]
    if name.casefold() in codes or naming.active().has_used(name):
        return f"{name[: LONGEST_NAME - 7]}~{len(codes)}"
    return name


@transaction.atomic
def change_label(*, label: Label, user: User, changes: Mapping[str, Any]) -> Label:
    """Anything but its name. A scheme's text that comes back as it was shown stays the scheme's."""
    project = label.project
    project.lock()
    shown = {"title": label.shown_title, "description": label.shown_description}
    changes = {name: new for name, new in changes.items() if new != shown.get(name)}
    if any(changes.get(text) == "" == getattr(label, text) for text in shown):
        audit.apply_changes(label, shown | {"preset": ""})  # The scheme's own text is taken away.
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


def rename(*, label: Label, user: User, name: str) -> Message:
    """For a `held` label. Gives the entry in the log, as `merge` does."""
    project = label.project
    _check_name(name, list(project.labels.exclude(pk=label.pk)))
    what = Message("Renamed the label %(old)s to %(new)s.", old=label.name, new=name)
    note_change(project, naming.RENAME, naming.active().code(label.name), name=name)
    label.name = name
    audit.record(project, user, what)
    return what


def merge(*, label: Label, into: Label, user: User, synonyms: bool) -> Message:
    project, code = label.project, naming.active().code
    if label == into:
        raise Refusal("Choose another label to merge %(label)s into.", label=label.name)
    if into.archived:
        raise Refusal("The label %(label)s is archived.", label=into.name)
    note_change(project, naming.MERGE, code(label.name), into=code(into.name), synonyms=synonyms)
    what = Message("Merged the label %(old)s into %(new)s.", old=label.name, new=into.name)
    audit.record(project, user, what)
    return what


def split(*, label: Label, user: User, **terms: Any) -> Label:
    """Gives the new label."""
    project = label.project
    if label.archived:
        raise Refusal("The label %(label)s is archived.", label=label.name)
    new = add_label(project=project, user=user, **terms)
    code = naming.active().code
    note_change(project, naming.SPLIT, code(label.name), new=code(new.name))
    what = Message("Split the label %(new)s off %(old)s.", old=label.name, new=new.name)
    audit.record(project, user, what)
    return new


def delete(*, label: Label, user: User) -> None:
    project = label.project
    note_change(project, naming.DELETE, naming.active().code(label.name))
    if not project.label_names():
        raise Refusal("A project needs at least one label.")
    audit.record(project, user, Message("Deleted the label %(label)s.", label=label.name))


def _bring_back(project: Project, code: str) -> None:
    """As an archived label: work that uses it was on its way when it was deleted."""
    hold(project)
    if code not in naming.active().deleted:
        return
    names = (
        c["name"] for c in reversed(project.label_changes) if c["code"] == code and "name" in c
    )
    wanted = name = next(names, code)
    taken = {each.casefold() for each in project.label_names(with_archived=True)}
    for number in range(2, len(taken) + 2):
        if name.casefold() in taken:
            name = f"{wanted[: LONGEST_NAME - 4]} {number}"
    note_change(project, naming.RENAME, code, name=name)
    project.labels.filter(name=name).update(archived=True, key="")
    what = Message("Work with the deleted label %(label)s arrived. It is now archived.", label=name)
    audit.record(project, None, what)


def _take_key(project: Project, key: str) -> None:
    project.labels.filter(key=key).update(key="")
