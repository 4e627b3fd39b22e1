"""Where the neural tagger stands, and what its time would buy."""

from typing import Any

from django.db.models import QuerySet, Sum

from annotator.corpus.selectors import corpus_size
from annotator.jobs.selectors import has_worker
from annotator.neural.models import NeuralSettings
from annotator.projects.models import Project
from annotator.tagging.models import BROUGHT, ModelVersion
from annotator.tagging.overlays import top_overlay
from annotator.tagging.selectors import live_layer
from annotator.training.selectors import seed_characters, versions_of
from models_engine.neural.extra import ENGINE
from models_engine.neural.planning import depths_of, plan_training
from models_engine.registry import ENCODER_QUEUE

TRAINING_SHARE = 0.5
"""The most of a round's time that fine-tuning takes."""

# The default encoder on two ordinary cores. They serve until the first run has measured its own.
_USUAL = {"depth": 12, "layer_seconds": 6e-5, "characters_per_second": 2_600}


def settings_of(project: Project) -> NeuralSettings:
    """Unsaved while the project has the defaults."""
    return NeuralSettings.objects.filter(project=project).first() or NeuralSettings(project=project)


def neural_versions(project: Project) -> QuerySet[ModelVersion]:
    """Those that this project has trained."""
    return versions_of(project, ENGINE).exclude(details__settings__method=BROUGHT)


def live_version(project: Project) -> ModelVersion | None:
    version = top_overlay(live_layer(project))
    return version if version and version.engine == ENGINE else None


def status(project: Project, minutes: int | None = None) -> dict[str, Any]:
    """`minutes` asks for the estimate with another budget than the project's."""
    settings, version = settings_of(project), live_version(project)
    last_run = project.neural_rounds.first()
    tagged = version.overlay.aggregate(sum=Sum("characters", default=0))["sum"] if version else 0
    return {
        "encoder": settings.encoder,
        "minutes": settings.minutes,
        "available": has_worker(ENCODER_QUEUE.name),
        "trained": neural_versions(project).exists(),
        "live": version and version.name,
        "tagged_characters": tagged,
        "error": last_run and last_run.error,
        "estimate": _estimate(project, settings, settings.minutes if minutes is None else minutes),
    }


def _estimate(project: Project, settings: NeuralSettings, minutes: int) -> dict[str, Any]:
    seeds, known = seed_characters(project), 0
    pace, depths = _USUAL, depths_of(int(_USUAL["depth"]))
    if last := neural_versions(project).filter(details__encoder=settings.encoder).first():
        pace, depths = last.details, [last.details["plan"]["depth"]]
        known = min(last.seed_characters, seeds)
    plan = plan_training(
        new=seeds - known,
        known=known,
        depths=depths,
        layer_seconds=pace["layer_seconds"],
        seconds=60 * minutes * TRAINING_SHARE,
    )
    speed, corpus = pace["characters_per_second"], corpus_size(project)["characters"]
    uncorrected = max(corpus - seeds, 0)
    characters = min(round((60 * minutes - plan.seconds) * speed), uncorrected)
    return {
        "measured": last is not None,
        "training_minutes": round(plan.seconds / 60, 1),
        "tagging_minutes": round(characters / speed / 60, 1),
        "characters": characters,
        "share": characters / uncorrected if uncorrected else 1.0,
        "characters_per_minute": round(60 * speed),
        "minutes_for_everything": round(uncorrected / speed / 60, 1),
    }
