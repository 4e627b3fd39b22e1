"""Starting a project, and changing its settings and people."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.annotation.assigning import release_work
from annotator.annotation.life import is_annotator
from annotator.guideline.starter import starter_for
from annotator.guideline.versions import publish
from annotator.lifecycle.archiving import set_archived
from annotator.lifecycle.copying import copy_setup
from annotator.projects import people, schemes, services
from annotator.projects.access import Archived
from annotator.projects.models import Membership, Project
from annotator.quality.resettling import resettle_work_of
from annotator.tagging.models import RuleSettings
from annotator.tagging.services import start_with_an_empty_layer
from annotator.training import services as training
from annotator.training.adopting import copy_model
from annotator.workflows import nesting


@transaction.atomic
def create_project(
    *, user: User | None, scheme: str = "", labels: Sequence[Mapping[str, Any]] = (), **terms: Any
) -> Project:
    scheme = scheme or ("" if labels else schemes.USUAL)
    given = {label["name"]: label for label in labels}
    preset = [each | dict(given.get(each["name"], {})) for each in schemes.labels_in(scheme)]
    taken = {label["name"] for label in preset}
    labels = [*preset, *(label for label in labels if label["name"] not in taken)]
    project = _empty_project(user, terms | {"labels": labels})
    if chosen := schemes.rule_choices_in(scheme):
        RuleSettings.objects.create(project=project, chosen=chosen)
    publish(project=project, user=user, markdown=starter_for(project.label_names()))
    return project


@transaction.atomic
def start_from(*, source: Project, user: User, name: str) -> Project:
    project = _empty_project(user, {"name": name, "labels": (), "nested": source.nested})
    copy_setup(source=source, project=project, user=user)
    copy_model(source=source, project=project, user=user)
    return project


def _empty_project(user: User | None, terms: Mapping[str, Any]) -> Project:
    project = services.create_project(user=user, **terms)
    start_with_an_empty_layer(project)
    training.prepare_project(project)
    return project


@transaction.atomic
def change_settings(*, project: Project, user: User, changes: Mapping[str, Any]) -> Project:
    settings = {name: value for name, value in changes.items() if name != "archived"}
    if changes.get("archived") is False:
        set_archived(project=project, user=user, archived=False)
    if settings:
        _apply_settings(project, user, settings)
    if changes.get("archived"):
        set_archived(project=project, user=user, archived=True)
    return project


def _apply_settings(project: Project, user: User, changes: Mapping[str, Any]) -> None:
    if project.archived:
        raise Archived
    policy = project.live_policy
    if "nested" in changes:
        project.hold_nesting()
    if switches_off := project.nested and changes.get("nested") is False:
        nesting.refuse_if_in_use(project)
    services.change_settings(project=project, user=user, changes=changes)
    if switches_off:
        nesting.follow_switching_off(project)
    if project.live_policy != policy:
        training.refresh_highlights(project=project, user=None)


@transaction.atomic
def change_member(*, membership: Membership, user: User, changes: Mapping[str, Any]) -> Membership:
    membership.project.lock()
    membership.refresh_from_db(fields=["left_out"])
    was_left_out = membership.left_out
    people.change_member(membership=membership, user=user, changes=changes)
    if not is_annotator(membership):
        release_work(project=membership.project, user=membership.user)
    if membership.left_out != was_left_out:
        resettle_work_of(membership)
    return membership
