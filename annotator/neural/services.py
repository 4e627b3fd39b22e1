"""Asking for the neural tagger's work, and the rounds that it makes by itself."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.neural.models import NeuralSettings, Retagging, Round
from annotator.neural.selectors import live_version, settings_of
from annotator.neural.training import NeuralRun
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.slow.services import tag_more
from annotator.tagging.drivers import Driver
from annotator.tagging.models import ModelVersion
from annotator.training.run import TrainingRun
from annotator.training.selectors import last_quick_version, seed_characters
from annotator.training.services import check_enough_seeds
from models_engine.messages import Message, Refusal
from models_engine.neural.extra import ENGINE

FIRST_ROUND_CHARACTERS = 2_000
GROWTH = 1.2
"""A new round waits until the seeds have grown this much: less would not change the model."""
_TEACHING_SHARE = 2 / 3


@transaction.atomic
def change_settings(*, project: Project, user: User, changes: Mapping[str, Any]) -> None:
    project.lock()
    settings, _ = NeuralSettings.objects.get_or_create(project=project)
    if changed := audit.apply_changes(settings, changes):
        audit.record(project, user, Message("Changed settings (%(changes)s).", changes=changed))


def start_round(*, project: Project, user: User) -> Job:
    Driver.by_engine[ENGINE].require_worker()
    if not settings_of(project).minutes:
        raise Refusal("The neural tagger's time budget is 0. Give it some minutes first.")
    check_enough_seeds(project)
    return _train(project, user)


def retag(*, project: Project, user: User, minutes: float) -> Job:
    Driver.by_engine[ENGINE].require_worker()
    if not (version := live_version(project)):
        raise Refusal("No neural model is live. Train one first, or pin one.")
    return _tag(user, version, 60 * minutes, teaches=False)


@transaction.atomic
def advance(*, project: Project) -> None:
    """Starts the round's next part, if one is due. What was cancelled or failed is not retried."""
    project.lock()
    minutes = settings_of(project).minutes
    unfinished = project.jobs.filter(state__in=Job.UNFINISHED)
    if not (
        minutes
        and project.live_policy == Project.LivePolicy.BEST
        and Driver.by_engine[ENGINE].can_work(project)
    ):
        return
    if unfinished.filter(lane=NeuralRun.lane).exists():
        return
    version = live_version(project)
    if version and version.is_uploaded:
        version = None  # It may have learnt the test set, so it teaches nothing.
    tagging = Retagging.objects.filter(version__project=project, version=version)
    lesson = tagging.filter(teaches=True).first()
    left = 60 * minutes - version.details["plan"]["seconds"] if version else 0
    if version and not lesson and left > 0:
        _tag(None, version, _TEACHING_SHARE * left, teaches=True)
    elif _training_is_due(project):
        _train(project, None)
    elif version and lesson and lesson.seconds is not None and tagging.first() == lesson:
        # The quick model's doubts are worth more once it has been taught.
        is_taught = not unfinished.filter(kind=TrainingRun.name).exists()
        if is_taught and (left := left - lesson.seconds) > 0:
            _tag(None, version, left, teaches=False)


def _training_is_due(project: Project) -> bool:
    """By the seeds of the last quick run, so that a project trained only on request stays so."""
    quick = last_quick_version(project)
    last = project.neural_rounds.first()
    needed = GROWTH * last.seed_characters if last else 0
    return quick is not None and quick.seed_characters >= max(needed, FIRST_ROUND_CHARACTERS)


@transaction.atomic
def _train(project: Project, user: User | None) -> Job:
    settings, title = settings_of(project), Message("Train the neural tagger")
    params = {"encoder": settings.encoder, "minutes": settings.minutes}
    job = enqueue(NeuralRun, project=project, user=user, title=title, params=params, merge=True)
    terms = {"project": project, "seed_characters": seed_characters(project)}
    Round.objects.update_or_create(job=job, defaults=terms)
    return job


@transaction.atomic
def _tag(user: User | None, version: ModelVersion, seconds: float, *, teaches: bool) -> Job:
    job = tag_more(version=version, user=user, teaches=teaches, seconds=seconds)
    Retagging.objects.create(version=version, job=job, teaches=teaches)
    return job
