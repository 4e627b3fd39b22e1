"""What follows when a label is added, changed, renamed, merged, split or deleted."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.guideline.relabelling import follow_merge, follow_rename
from annotator.jobs.models import Job
from annotator.names.following import count_ahead
from annotator.projects import labels, naming
from annotator.projects.models import Label, Project
from annotator.relabelling import merging, splitting
from annotator.relabelling.usage import Usage
from annotator.tagging.rule_settings import rule_mapping, settings_of
from annotator.training import services as training
from models_engine.messages import Refusal


@transaction.atomic
def add_label(*, project: Project, user: User, **terms: Any) -> Label:
    label = labels.add_label(project=project, user=user, **terms)
    training.follow_rules(project=project)
    return label


@transaction.atomic
def change_label(*, label: Label, user: User, changes: Mapping[str, Any]) -> Label:
    label, changes = labels.held(label), dict(changes)
    project, before = label.project, (label.archived, label.title, _rule_codes(label.project))
    if (name := changes.pop("name", label.name)) != label.name:
        old, known = label.name, project.label_names(with_archived=True)
        with _keeping_rule_labels(project, old, name):
            what = labels.rename(label=label, user=user, name=name)
        follow_rename(project=project, user=user, old=old, new=name, labels=known, what=what)
        count_ahead(project=project)
    labels.change_label(label=label, user=user, changes=changes)
    if (label.archived, label.title, _rule_codes(project)) != before:
        training.follow_rules(project=project)
    return label


def _rule_codes(project: Project) -> dict[str, str | None]:
    with naming.in_codes():
        return rule_mapping(project)


@contextmanager
def _keeping_rule_labels(project: Project, old: str, new: str) -> Iterator[None]:
    """The rules propose labels by their names. What they gave before, they go on giving."""
    before = {kind: new if label == old else label for kind, label in rule_mapping(project).items()}
    yield
    settings = settings_of(project)
    wanted = {kind: label for kind, label in before.items() if label}
    # A narrower type may follow a choice that was just made for the wider one.
    while lost := wanted.items() - rule_mapping(project).items() - settings.chosen.items():
        settings.chosen |= dict(sorted(lost))
        settings.save()


@transaction.atomic
def merge_labels(*, label: Label, into: Label, user: User, synonyms: bool) -> Job:
    """It holds as soon as this commits. The job brings disputes and the register in line."""
    label, into = labels.held(label), labels.held(into)
    project, old = label.project, label.name
    _refuse_while_reshaping(project)
    known = project.label_names(with_archived=True)
    with _keeping_rule_labels(project, old, into.name):
        what = labels.merge(label=label, into=into, user=user, synonyms=synonyms)
    follow_merge(project=project, user=user, old=old, new=into.name, labels=known, what=what)
    training.follow_rules(project=project)
    return merging.start(project=project, user=user, old=old, into=into.name)


@transaction.atomic
def split_label(
    *,
    label: Label,
    user: User,
    moved: Collection[str],
    kept: Collection[str],
    queue: bool,
    **terms: Any,
) -> Job:
    label = labels.held(label)
    _refuse_while_reshaping(project := label.project)
    if both := sorted(set(moved) & set(kept)):
        raise Refusal("“%(text)s” cannot both move and stay.", text=both[0])
    new = labels.split(label=label, user=user, **terms)
    training.follow_rules(project=project)
    return splitting.start(label=label, new=new, user=user, moved=moved, kept=kept, queue=queue)


def delete_label(*, label: Label, user: User) -> None:
    usage = Usage(label)
    usage.refuse_if_used()  # The long look, which holds nobody up.
    with transaction.atomic():
        label = labels.held(label)
        _refuse_while_reshaping(project := label.project)
        usage.refuse_if_used_since(label)
        labels.delete(label=label, user=user)
        training.follow_rules(project=project)


def _refuse_while_reshaping(project: Project) -> None:
    kinds = (merging.MergeLabels.name, splitting.SplitLabel.name)
    if job := project.jobs.filter(kind__in=kinds, state__in=Job.UNFINISHED).first():
        raise Refusal("Wait for this job: %(job)s.", job=job.title)
