"""Which rows are a project's. It is worked out from the models, so a new table needs no code."""

from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import ForeignKey, Model, QuerySet

from annotator.projects.models import Project

OF_THE_INSTALLATION = {
    "projects.Profile",
    "projects.ApiToken",
    "jobs.Worker",
    "brought.Allowance",  # The consent to send text, and what was spent, hold only here.
}
LEFT_BEHIND = {
    "projects.Invitation",  # A secret.
    "jobs.Step",  # A file starts no work.
    # The rest is worked out again.
    "annotation.Tally",
    "annotation.DeskModel",
    "annotation.ChangedSentence",
    "names.NameIndex",
    "names.CountedBlock",
    "names.Name",
    "names.Piece",
    "names.Appearance",
}
"""Deleted with their project, but not moved."""
FILE_COLUMN = "path"


@dataclass(frozen=True)
class Table:
    model: type[Model]
    to_project: str
    """The lookup that leads from a row to its project."""
    forward: tuple[ForeignKey, ...]
    """Keys that may point to a row that comes later. They can be null."""

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def fields(self) -> list[Any]:
        return [field for field in self.model._meta.fields if field.concrete]

    @property
    def columns(self) -> list[str]:
        return [field.column for field in self.fields]

    @property
    def moves(self) -> bool:
        return self.model._meta.label not in LEFT_BEHIND

    def rows_of(self, project_id: int) -> QuerySet[Any]:
        return self.model._base_manager.filter(**{self.to_project: project_id}).order_by()


def is_ours(app_label: str) -> bool:
    return apps.get_app_config(app_label).name.startswith("annotator.")


def own_models() -> list[type[Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if is_ours(model._meta.app_label)]


def keys_of(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.fields if isinstance(field, ForeignKey)]


@cache
def project_tables() -> tuple[Table, ...]:
    """Each after those that it needs, the project's own first."""
    lookups = _lookups()
    order = _in_order(list(lookups))
    return tuple(
        Table(
            model,
            lookups[model],
            tuple(key for key in keys_of(model) if key.related_model in order[place:]),
        )
        for place, model in enumerate(order)
    )


def moved_tables() -> list[Table]:
    return [table for table in project_tables() if table.moves]


def paths_of(project_id: int) -> set[str]:
    """The files and folders that its rows name."""
    return {
        path
        for table in project_tables()
        if FILE_COLUMN in table.columns
        for path in table.rows_of(project_id).values_list(FILE_COLUMN, flat=True)
        if path
    }


def _lookups() -> dict[type[Model], str]:
    """By the shortest chain of keys that are never null."""
    lookups: dict[type[Model], str] = {Project: "pk"}
    candidates = [model for model in own_models() if model._meta.label not in OF_THE_INSTALLATION]
    while found := {
        model: f"{key.name}__{lookups[key.related_model]}"
        for model in candidates
        for key in reversed(keys_of(model))
        if model not in lookups and not key.null and key.related_model in lookups
    }:
        lookups |= found
    return lookups


def _in_order(models: list[type[Model]]) -> list[type[Model]]:
    """A key that may be null counts too, unless it closes a circle."""
    keys = [key for model in models for key in keys_of(model) if key.related_model in models]
    needs: dict[type[Model], list[type[Model]]] = {model: [] for model in models}
    for key in sorted(keys, key=lambda key: key.null):
        needs[key.model].append(key.related_model)
        try:
            TopologicalSorter(needs).prepare()
        except CycleError:
            if not key.null:
                raise
            needs[key.model].pop()
    return list(TopologicalSorter(needs).static_order())
