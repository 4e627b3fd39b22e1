"""The comparison table."""

from typing import Any

from django.db.models import Q, QuerySet

from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.selectors import highlighting_of
from annotator.training.models import System
from models_engine.neural.extra import ENGINE as NEURAL


def visible_versions(project: Project) -> QuerySet[ModelVersion]:
    """A run's models appear together with its highlights, when it has succeeded."""
    return project.versions.filter(job__state=Job.State.SUCCEEDED)


def neural_versions(project: Project) -> QuerySet[ModelVersion]:
    return visible_versions(project).filter(engine=NEURAL)


def visible_systems(project: Project) -> QuerySet[System]:
    return project.systems.filter(Q(version=None) | Q(version__in=visible_versions(project)))


def comparison(project: Project) -> list[dict[str, Any]]:
    """Versions, newest first and each with its components; then baselines and outside systems."""
    highlighting = highlighting_of(project)
    systems = list(visible_systems(project).defer("predictions").select_related("version"))
    if highlighting_of(project).layer.sources != highlighting.layer.sources:
        return comparison(project)  # A run has published between the two readings.
    rows = []
    for system in systems:
        if system.kind in (System.Kind.COMPONENT, System.Kind.SHARE):
            continue
        row = _describe(system) | {
            "live": system.kind != System.Kind.OUTSIDE and system.name in highlighting.layer.sources
        }
        if version := system.version:
            parts = [s for s in systems if s.version_id == version.pk and s != system]
            row |= {
                "version": version.number,
                "engine": version.engine,
                "pinned": version == highlighting.pinned,
                "created_at": version.created_at,
                "seed_sentences": version.seed_sentences,
                "seed_characters": version.seed_characters,
                "details": version.details,
                "components": [_describe(part) | {"weight": part.weight} for part in parts],
            }
        rows.append(row)
    return sorted(rows, key=lambda row: -row.get("version", 0))


def _describe(system: System) -> dict[str, Any]:
    return {
        "id": system.pk,
        "kind": system.kind,
        "name": system.name,
        "title": system.title or system.name,
        "scores": system.scores,
    }
