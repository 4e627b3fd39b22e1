"""Starts a project from what an earlier one has worked out. No text and no person comes along."""

import uuid
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User

from annotator.common.files import in_home
from annotator.guideline.versions import publish
from annotator.projects import audit, naming
from annotator.projects.models import Project
from annotator.tagging.list_files import word_lists_of
from annotator.tagging.models import RuleSettings
from annotator.tagging.rule_settings import settings_of
from models_engine.messages import Message
from models_engine.storage import share_file


def copy_setup(*, source: Project, project: Project, user: User) -> None:
    """Into a project that has no labels and no guideline yet. Call it in a transaction."""
    source.lock()
    source.refresh_from_db(fields=["label_changes", "guideline_version"])
    with naming.as_stored():
        _copy_rules(source, project)
    project.label_changes = source.label_changes
    project.save(update_fields=["label_changes"])
    naming.activate(project.naming)
    guideline = source.guideline_versions.get(number=source.guideline_version)
    publish(project=project, user=user, markdown=guideline.markdown)
    audit.record(project, user, Message("Started from the project %(name)s.", name=source.name))


def _copy_rules(source: Project, project: Project) -> None:
    _copy(source.labels.all(), project)
    _copy(source.patterns.all(), project)
    RuleSettings.objects.create(project=project, chosen=settings_of(source).chosen)
    lists = [each for each in word_lists_of(source) if in_home(each.path).exists()]
    for word_list in lists:
        # Under a name of its own, so that either project can be deleted.
        original, word_list.path = word_list.path, f"uploads/{uuid.uuid4().hex}"
        share_file(in_home(original), in_home(word_list.path))
    _copy(lists, project)


def _copy(rows: Iterable[Any], project: Project) -> None:
    for row in rows:
        row.pk, row.project = None, project
        row.save(force_insert=True)
