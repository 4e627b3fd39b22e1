"""The comparison table."""

from typing import Any

from django.db.models import Q, QuerySet

from annotator.annotation.models import Purpose
from annotator.annotation.sizes import batch_sizes, of_set, settled
from annotator.projects.models import Project
from annotator.tagging.models import SEED_METHOD, ModelVersion
from annotator.tagging.selectors import highlighting_of
from annotator.tagging.taggers import has_files, working
from annotator.training.models import System
from models_engine.messages import Refusal
from models_engine.registry import SLOW


def visible_versions(project: Project) -> QuerySet[ModelVersion]:
    """A run's models appear together with its highlights, when it has succeeded."""
    return project.versions.filter(published=True)


def last_quick_version(project: Project) -> ModelVersion | None:
    """Of the last run that learnt from the seeds."""
    quick = visible_versions(project).exclude(engine__in=SLOW)
    return quick.filter(details__settings__method=SEED_METHOD).first()


def seed_characters(project: Project) -> int:
    return sum(settled(size.characters) for size in of_set(batch_sizes(project), Purpose.SEED))


def lost_versions(project: Project) -> list[ModelVersion]:
    """Those that are live or pinned, though their files are gone or damaged."""
    highlighting = highlighting_of(project)
    layer = highlighting.layer
    ids = {layer.version_id, highlighting.pinned_id, *(o["version"] for o in layer.overlays)}
    return [
        version
        for version in project.versions.filter(pk__in=list(filter(None, ids)))
        if is_lost(version)
    ]


def is_lost(version: ModelVersion) -> bool:
    # Only its own worker can load a slow model.
    return not (has_files(version.path) if version.is_slow else working(version))


def usable_version(project: Project, number: int) -> ModelVersion:
    version = visible_versions(project).get(number=number)
    if not version.path:
        raise Refusal(
            "The files of %(model)s have been removed to save space. Choose a newer version.",
            model=version.name,
        )
    if is_lost(version):
        raise Refusal(
            "The files of %(model)s are missing or damaged. Choose another version, or train "
            "again.",
            model=version.name,
        )
    return version


def versions_of(project: Project, *engines: str) -> QuerySet[ModelVersion]:
    return visible_versions(project).filter(engine__in=engines)


def visible_systems(project: Project) -> QuerySet[System]:
    return project.systems.filter(Q(version=None) | Q(version__in=visible_versions(project)))


def comparison(project: Project) -> list[dict[str, Any]]:
    """Versions, newest first and each with its components; then baselines and outside systems."""
    highlighting = highlighting_of(project)
    systems = list(visible_systems(project).defer("predictions").select_related("version"))
    if highlighting_of(project).layer.sources != highlighting.layer.sources:
        return comparison(project)  # A run has published between the two readings.
    rows, labels = [], project.label_names()
    for system in systems:
        if system.kind in (System.Kind.COMPONENT, System.Kind.SHARE):
            continue
        row = _describe(system) | {
            "live": system.kind != System.Kind.OUTSIDE and system.name in highlighting.layer.sources
        }
        if system.kind == System.Kind.OUTSIDE:
            row["label_map"] = system.label_map
        if version := system.version:
            parts = [s for s in systems if s.version_id == version.pk and s != system]
            row |= {
                "version": version.number,
                "engine": version.engine,
                "brought": system.is_brought,
                "uploaded": version.is_uploaded,
                "named": version.title,
                "kept": version.kept,
                "deletable": version.kind.trains,
                "downloadable": not version.kind.is_metered,
                "pinned": version == highlighting.pinned,
                "lost": not has_files(version.path),
                "missing_labels": [label for label in labels if label not in version.labels],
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
