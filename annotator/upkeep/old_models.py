"""Which model versions are kept, and pruning the others."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.annotation.splits import DEV, HELD_OUT
from annotator.jobs.models import Job
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import highlighting_of
from annotator.training.models import System
from annotator.training.publishing import RefreshHighlights
from annotator.training.retiring import remove_files, retire
from annotator.training.selectors import seed_characters, visible_versions
from annotator.training.teaching import possible_teachers
from models_engine.messages import Message
from models_engine.registry import SLOW

_YOUNG = timedelta(hours=1)
_MOST_YOUNG = 5
"""Of each quick engine. An hour of frequent runs would fill the disk."""
_NEWEST_SLOW = 2
_CURVE_STEP = 1.5
"""The learning curve keeps a point for each growth of the seeds by this factor."""


def pruned_versions(project: Project) -> list[dict[str, Any]]:
    return [
        {
            "name": version.name,
            "version": version.number,
            "engine": version.engine,
            "created_at": version.created_at,
            "seed_characters": version.seed_characters,
            "scores": version.last_scores,
        }
        for version in project.versions.filter(path="").defer("details")
    ]


def prune_models(project: Project) -> list[str]:
    """Gives the names of the versions that have lost their files."""
    if not (_unneeded(project) or _unneeded_components(project).exists()):
        return []  # As nearly always, and then nobody has to wait for the lock.
    with transaction.atomic():
        project.lock()  # No job starts and nothing is pinned meanwhile.
        versions = _unneeded(project)
        folders = [folder for version in versions for folder in retire(version)]
        components = _unneeded_components(project)
        folders += components.values_list("path", flat=True)
        components.delete()
        names = [version.name for version in versions]
        if names:
            audit.record(
                project, None, Message("Pruned old models: %(names)s.", names=", ".join(names))
            )
        transaction.on_commit(lambda: remove_files(project, folders), robust=True)
    return names


def _slow_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(state__in=Job.UNFINISHED, lane__regex=f"^({'|'.join(SLOW)})")


def _is_busy(project: Project) -> bool:
    """A job may be scoring or choosing among the quick models, or be about to pin one."""
    others = project.jobs.filter(state__in=Job.UNFINISHED).exclude(pk__in=_slow_jobs(project))
    return others.filter(Q(state=Job.State.RUNNING) | Q(kind=RefreshHighlights.name)).exists()


def _unneeded(project: Project) -> list[ModelVersion]:
    if _is_busy(project):
        return []
    versions = list(visible_versions(project).exclude(path=""))
    kept = _in_use(project) | _worth_keeping(project, versions)
    is_slow_busy = _slow_jobs(project).exists()
    kept |= {version.pk for version in versions if version.kept}
    return [v for v in versions if v.pk not in kept and not (v.is_slow and is_slow_busy)]


def _unneeded_components(project: Project) -> QuerySet[System]:
    """Those of a version that is kept only for its own scores. They outweigh it many times."""
    components = project.systems.filter(kind=System.Kind.COMPONENT, version__published=True)
    if _is_busy(project):
        return components.none()
    owners = project.versions.filter(pk__in=components.values("version")).defer("details")
    kept = _in_use(project) | {version.pk for version in _recent(list(owners))}
    return components.exclude(version__in=list(filter(None, kept))).defer("predictions")


def _in_use(project: Project) -> set[int | None]:
    used = {highlighting_of(project).pinned_id}
    for layer in project.layers.filter(replaced_at=None):
        used |= {layer.version_id, *(overlay["version"] for overlay in layer.overlays)}
    teachers = possible_teachers(project, seed_characters(project))
    return used | {version.pk for version in teachers}


def _worth_keeping(project: Project, newest_first: Sequence[ModelVersion]) -> set[int]:
    systems = project.systems.filter(kind=System.Kind.VERSION)
    scores = dict(systems.values_list("version", "scores"))
    families = defaultdict(list)
    for version in newest_first:
        if not version.is_uploaded:
            families[version.engine, version.details.get("encoder")].append(version)

    def f_of(version: ModelVersion) -> float:
        own = scores.get(version.pk, {})
        return (own.get(DEV) or own.get(HELD_OUT) or {}).get("f") or 0

    kept = []
    for family in families.values():
        kept.append(max(family, key=f_of))
        if family[0].is_slow:
            kept += family[:_NEWEST_SLOW]  # The next round continues one of these.
            kept += filter(_is_young, family)
        else:
            kept += _recent(family)
            kept += {_place_on_curve(version): version for version in reversed(family)}.values()
    return {version.pk for version in kept}


def _recent(newest_first: Sequence[ModelVersion]) -> list[ModelVersion]:
    return [*newest_first[: settings.KEPT_MODELS], *filter(_is_young, newest_first[:_MOST_YOUNG])]


def _is_young(version: ModelVersion) -> bool:
    return version.created_at >= timezone.now() - _YOUNG


def _place_on_curve(version: ModelVersion) -> tuple[bool, bool, int]:
    step = int(math.log(version.seed_characters + 1, _CURVE_STEP))
    return version.learns_from_seeds, version.is_taught, step
