"""Asking for training, scoring and new highlights."""

from collections.abc import Sequence
from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from annotator.annotation.models import Purpose
from annotator.annotation.sizes import (
    corrected_characters,
    entity_counts,
    seed_sentences,
)
from annotator.corpus.selectors import blocks_of, corpus_size
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.tagging.models import BOOTSTRAP, SEED_METHOD
from annotator.tagging.selectors import live_layer
from annotator.training.models import System, TrainingTrigger
from annotator.training.publishing import MODELS_LANE, RefreshHighlights, Rescore
from annotator.training.run import TrainingRun, training_input
from annotator.training.selectors import lost_versions, usable_version
from annotator.training.sets import current_sets
from models_engine.loading import UNTRAINED
from models_engine.messages import Message, Refusal
from models_engine.method.workspace import check_input

ENGINES = ("trigram", "crf")
_TRIES_FOR_EACH_AMOUNT = 10
_SURELY_ENOUGH = 500
"""With so many seeds and as many entities, nobody waits while they are read and counted."""


def prepare_project(project: Project) -> None:
    TrainingTrigger.objects.create(project=project)
    for name in UNTRAINED:
        project.systems.create(kind=System.Kind.BASELINE, name=name)


def check_enough_seeds(project: Project) -> None:
    """Refuses as the run itself would."""
    sentences = seed_sentences(project)
    if min(sentences, entity_counts(project, [Purpose.SEED]).total()) < _SURELY_ENOUGH:
        check_input(training_input(project, current_sets(project), []))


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
        if not corpus_size(project)["sentences"]:
            raise Refusal("The baseline bootstrap learns from unlabelled text. Add some first.")
        title, engines = Message("Baseline bootstrap"), ["trigram"]
    else:
        check_enough_seeds(project)
        title = Message("Training")
    params = {"method": method, "iterate": iterate, "engines": [e for e in ENGINES if e in engines]}
    return enqueue(TrainingRun, project=project, user=user, title=title, params=params, merge=True)


def train_if_possible(*, project: Project) -> bool:
    """For runs that nobody has asked for, and whose refusal nobody would read."""
    with suppress(Refusal):
        start_training(project=project, user=None)
        return True
    return False


def train_if_due(*, project: Project) -> None:
    """Starts a run once the project's set amount of new corrections has come together."""
    if not (amount := project.auto_train_characters):
        return
    corrected = corrected_characters(project)
    due = TrainingTrigger.objects.filter(project=project, characters__lte=corrected - amount)
    if due.exists():
        with transaction.atomic():
            project.lock()
            if due.update(characters=corrected) and not train_if_possible(project=project):
                soon = corrected - amount + amount // _TRIES_FOR_EACH_AMOUNT + 1
                TrainingTrigger.objects.filter(project=project).update(characters=soon)


def forget_withdrawn_labels(*, project: Project) -> None:
    # The learning curve's models have learnt from sets that no longer exist.
    project.systems.filter(kind=System.Kind.SHARE).delete()
    rescore(project=project)


def rescore(*, project: Project) -> Job:
    title = Message("Recompute the scores")
    return enqueue(Rescore, project=project, user=None, title=title, merge=True)


def refresh_highlights(*, project: Project, user: User | None) -> Job:
    title = Message("Highlight the corpus again")
    return enqueue(RefreshHighlights, project=project, user=user, title=title, merge=True)


def follow_rules(*, project: Project) -> None:
    """After a change of labels or word lists, which the first highlighter takes up at once."""
    if not blocks_of(project).exists():
        return
    if live_layer(project).version is None:
        refresh_highlights(project=project, user=None)
    else:
        rescore(project=project)


def replace_lost_models(*, project: Project) -> None:
    """The best of the rest goes live, and a project that trains by itself gets a new one."""
    is_under_way = project.jobs.filter(lane=MODELS_LANE, state__in=Job.UNFINISHED).exists()
    if not is_under_way and lost_versions(project):
        refresh_highlights(project=project, user=None)
        if project.auto_train_characters:
            train_if_possible(project=project)


@transaction.atomic
def pin(*, project: Project, user: User, number: int | None) -> Job:
    """Keeps a version live, which also rolls back to it; None lets the best one win again."""
    project.lock()  # So that it is not pruned meanwhile.
    if number:
        title = Message("Put %(name)s live and pin it", name=usable_version(project, number).name)
    else:
        title = Message("Unpin the model")
    return enqueue(
        RefreshHighlights, project=project, user=user, title=title, params={"pin": number}
    )
