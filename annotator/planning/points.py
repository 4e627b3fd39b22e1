"""The points of the learning curve: one engine's models, all scored on one set."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotator.annotation.splits import DEV, HELD_OUT, TEST
from annotator.planning.judging import held_out_flatters
from annotator.planning.models import Share
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import SEED_METHOD, ModelVersion
from annotator.tagging.selectors import live_layer
from annotator.training.models import System
from annotator.training.selectors import visible_systems
from models_engine.method.curves import Point, can_fit, spaced

ENOUGH_ENTITIES = 200
"""A smaller test set gives way to a larger dev or held-out set."""


class Scored(NamedTuple):
    characters: int
    model: str | None
    """None for a model that was trained only for the curve."""
    score: dict[str, Any]


@dataclass(frozen=True)
class Series:
    engine: str | None
    engines: list[str]
    on: str | None
    sets: list[str]
    models: list[Scored]
    flatters: bool = False
    """Its scores are those of documents that the models have learnt from."""

    def points(self, label: str | None = None) -> list[Point]:
        """Without the models for which there is nothing to score."""
        scores = ((m.characters, score_for(m.score, label)) for m in self.models)
        return [Point.of_score(characters, score) for characters, score in scores if score]


def score_for(score: dict[str, Any], label: str | None) -> dict[str, Any] | None:
    part = score["labels"].get(label) if label else score
    return part if part and part["gold"] else None


def series_of(project: Project, engine: str | None = None, on: str | None = None) -> Series:
    """Of the wanted engine and set if there are such, or else of the most telling ones."""
    by_engine, live = _systems_by_engine(project)
    if not by_engine:
        return Series(None, [], None, [], [])
    if engine not in by_engine:

        def merit(name: str) -> tuple[bool, bool, int]:
            sizes = [characters for characters, _ in by_engine[name]]
            return can_fit(sizes), name == live, sizes[-1]

        engine = max(sorted(by_engine), key=merit)
    sized = by_engine[engine]
    systems = project.systems.defer("predictions").in_bulk([pk for _, pk in sized])
    # A share may have been replaced since the first query.
    found = [(characters, systems[pk]) for characters, pk in sized if pk in systems]
    newest = found[-1][1].scores if found else {}
    sets = [name for name in (TEST, DEV, HELD_OUT) if newest.get(name, {}).get("gold")]
    flattering = [HELD_OUT] if HELD_OUT in sets and held_out_flatters(project) else []
    if on not in sets:
        fair = [name for name in sets if name not in flattering] or sets
        on = max(fair, key=lambda name: min(newest[name]["gold"], ENOUGH_ENTITIES), default=None)
    models = [
        Scored(characters, system.name or None, system.scores[on])
        for characters, system in found
        if on in system.scores
    ]
    return Series(engine, sorted(by_engine), on, sets, models, on in flattering)


def _systems_by_engine(project: Project) -> tuple[dict[str, list[tuple[int, int]]], str | None]:
    """Characters and system ids, and the live engine. Of equal sizes the newest version counts.

    Models that a slow one has taught lie on a higher curve, so they make a series of their own.
    Those from before a label was added lie on a lower one, and are left out.
    """
    by_engine, live, live_engine = defaultdict(list), live_layer(project).version_id, None
    shares = Share.objects.filter(system__project=project)
    for engine, characters, pk in shares.values_list("engine", "characters", "system_id"):
        by_engine[engine].append((characters, pk))
    versions = visible_systems(project).filter(
        kind=System.Kind.VERSION, version__details__settings__method=SEED_METHOD
    )
    rows = list(versions.order_by("id").values_list(
        "version_id", "version__engine", "version__details__settings__taught__sentences",
        "version__details__teachers",
        "version__seed_characters", "pk", "version__details__settings__labels",
    ))  # fmt: skip
    name_of = naming.active().name
    wanted = set(project.label_names()).intersection(map(name_of, rows[-1][-1])) if rows else set()
    for version_id, engine, taught, teachers, characters, pk, labels in rows:
        if not wanted.issubset(map(name_of, labels)):
            continue
        name = f"{engine}+{ModelVersion.engine_in(teachers[0])}" if taught else engine
        by_engine[name].append((characters, pk))
        if version_id == live:
            live_engine = name
    return {engine: spaced(sized) for engine, sized in by_engine.items()}, live_engine
