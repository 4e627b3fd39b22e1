"""Asking for training, scoring and new highlights."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from annotator.common.compiled import execute
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.tagging.models import Highlighting, ModelVersion
from annotator.training.models import TrainingTrigger
from annotator.training.publishing import RefreshHighlights, Rescore
from annotator.training.run import TrainingRun
from models_engine.messages import Message

ENGINES = ("trigram", "crf")
SEED_METHOD, BOOTSTRAP = "seed", "bootstrap"
_COUNT_UNLESS_DUE = """
    UPDATE training_trainingtrigger SET new_characters = new_characters + %s
    WHERE project_id = %s AND (%s = 0 OR new_characters + %s < %s)
"""


def start_training(
    *,
    project: Project,
    user: User | None,
    method: str = SEED_METHOD,
    iterate: bool = False,
    engines: Sequence[str] = ENGINES,
) -> Job:
    """One run at a time; further requests merge into one that follows it."""
    if method == BOOTSTRAP:
        title, engines = Message("Baseline bootstrap"), ["trigram"]
    else:
        title = Message("Training")
    params = {"method": method, "iterate": iterate, "engines": [e for e in ENGINES if e in engines]}
    return enqueue(TrainingRun, project=project, user=user, title=title, params=params, merge=True)


def count_corrections(*, project: Project, characters: int) -> None:
    """Starts a run once the project's set amount of new corrections has come together."""
    amount = project.auto_train_characters
    if execute(_COUNT_UNLESS_DUE, characters, project.pk, amount, characters, amount):
        return
    trigger = TrainingTrigger.objects.filter(project=project)
    with transaction.atomic():
        project.lock()
        trigger.update(new_characters=F("new_characters") + characters)
        if trigger.filter(new_characters__gte=amount).update(new_characters=0):
            start_training(project=project, user=None)


def rescore(*, project: Project) -> Job:
    title = Message("Recompute the scores")
    return enqueue(Rescore, project=project, user=None, title=title, merge=True)


def refresh_highlights(*, project: Project, user: User | None) -> Job:
    title = Message("Highlight the corpus again")
    return enqueue(RefreshHighlights, project=project, user=user, title=title, merge=True)


@transaction.atomic
def pin(*, project: Project, user: User, version: ModelVersion | None) -> Job:
    """Keeps a version live, which also rolls back to it; None lets the best one win again."""
    project.lock()
    Highlighting.objects.filter(project=project).update(pinned=version)
    what = (
        Message("Pinned the model %(name)s.", name=version.name)
        if version
        else Message("Unpinned the model.")
    )
    audit.record(project, user, what)
    return refresh_highlights(project=project, user=user)
