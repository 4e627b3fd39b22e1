"""Naming, downloading and deleting a model version."""

from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotator.common.files import in_home
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.training.label_maps import todays_labels
from annotator.training.publishing import RemoveModel
from annotator.training.selectors import usable_version, visible_versions
from models_engine.messages import Message, Refusal
from models_engine.travel.zips import write_zip


def packed_model(*, project: Project, number: int) -> tuple[ModelVersion, IO[bytes]]:
    """With its zip, which goes when it is closed."""
    with transaction.atomic():
        project.lock()  # So that it is not pruned meanwhile.
        version = usable_version(project, number)
        project.versions.filter(pk=version.pk).update(kept=True)
    file = TemporaryFile(dir=settings.HOME)  # noqa: SIM115
    write_zip(in_home(version.path), file, todays_labels(version))
    file.seek(0)
    return version, file


@transaction.atomic
def describe_model(
    *, project: Project, user: User, number: int, changes: Mapping[str, Any]
) -> ModelVersion:
    project.lock()
    version = usable_version(project, number)
    if changed := audit.apply_changes(version, changes):
        what = Message("Changed %(name)s (%(changes)s).", name=version.name, changes=changed)
        audit.record(project, user, what)
    return version


@transaction.atomic
def delete_model(*, project: Project, user: User, number: int) -> Job:
    """If it is live, the best of the others takes over."""
    project.lock()
    version = visible_versions(project).exclude(path="").get(number=number)
    if not version.kind.trains:
        raise Refusal("Remove %(model)s where it was brought.", model=version.name)
    at_work = project.jobs.filter(kind__startswith=f"{version.engine}-", state__in=Job.UNFINISHED)
    if at_work.exists():
        raise Refusal(
            "A job may be using %(model)s. Wait for it, or cancel it.", model=version.name
        )
    title = Message("Delete the model %(name)s", name=version.name)
    params = {"remove": number}
    return enqueue(RemoveModel, project=project, user=user, title=title, params=params, merge=True)
