"""Making, fetching and deleting a release."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.common.files import in_home
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.releases.jobs import Releasing, check_name_is_free, digest_of
from annotator.releases.models import Release
from models_engine.messages import Message, Refusal


def start_release(*, project: Project, user: User, **terms: Any) -> Job:
    """`terms` are those of `NewReleaseSerializer`."""
    check_name_is_free(project, terms["name"])
    title = Message("Release the dataset %(name)s", name=terms["name"])
    return enqueue(Releasing, project=project, user=user, title=title, params=terms, merge=True)


def intact_file(release: Release) -> Path:
    """Other bytes must never go out under its name."""
    path = in_home(release.path)
    if not path.is_file() or digest_of(path) != release.sha256:
        raise Refusal(
            "The file of the release “%(name)s” is missing or damaged. Restore it from a backup.",
            name=release.name,
        )
    return path


@transaction.atomic
def delete_release(*, release: Release, user: User) -> None:
    def remove_file() -> None:
        with suppress(OSError):  # Being downloaded on Windows. It is then a leftover.
            in_home(release.path).unlink()

    release.delete()
    audit.record(release.project, user, Message("Deleted the release %(name)s.", name=release.name))
    transaction.on_commit(remove_file)
