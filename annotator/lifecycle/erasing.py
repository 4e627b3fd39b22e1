"""Removes a hidden project's rows and files. It can be repeated after a crash at any point."""

import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import F, QuerySet

from annotator.annotation.desk_model import DESK
from annotator.brought.models import Allowance
from annotator.common.bulk import ROWS_AT_ONCE
from annotator.common.files import in_home
from annotator.jobs.kinds import RunningStep
from annotator.jobs.models import Job, Step
from annotator.lifecycle.tables import FILE_COLUMN, Table, paths_of, project_tables
from annotator.projects.models import Project
from annotator.projects.stand_ins import stand_ins_of
from annotator.tagging.compiled import SUFFIX
from annotator.upkeep.leftovers import JOB_FOLDERS, remove

_TURN_SECONDS = 0.05
"""How long it keeps other writers waiting, about."""
_FIRST_TURN_ROWS = 20
_KEPT_COLUMNS = ("id", "created_at", "hidden", "archived_at")


def files_of(job: Job) -> list[str]:
    """Those of its project, but not its own, nor one that another project's row names."""
    project_id = job.project_id
    paths = paths_of(project_id)
    for table in project_tables():
        if FILE_COLUMN in table.columns:
            others = table.model._base_manager.exclude(**{table.to_project: project_id})
            paths.difference_update(others.values_list(FILE_COLUMN, flat=True))
    jobs = Job.objects.filter(project=project_id).exclude(pk=job.pk).values_list("pk", flat=True)
    candidates = [
        *sorted(paths),
        *(path + SUFFIX for path in paths),
        *(f"{folder}{pk}" for pk in jobs for folder in JOB_FOLDERS),
        f"{DESK}/{project_id}",
    ]
    return [path for path in candidates if in_home(path).exists()]


def remove_files(paths: Iterable[str]) -> list[str]:
    """Gives those that are still there, as on Windows while a program has them open."""
    left = []
    for path in paths:
        with suppress(OSError):
            remove(in_home(path))
        if in_home(path).exists():
            left.append(path)
    return left


def erase_rows(job: Job, step: RunningStep, report: Callable[[float], None]) -> None:
    """All but the job, and the project's row, which is emptied: accounts may point to it."""
    project_id, tables = job.project_id, project_tables()[1:]

    def rows_of(table: Table) -> QuerySet[Any]:
        own = {Job: {"pk": job.pk}, Step: {"job": job.pk}}.get(table.model)
        return table.rows_of(project_id).exclude(**own or {})

    for table in tables:
        for key in table.forward:
            is_own = key.related_model is table.model
            ahead = {f"{key.name}__gt": F("pk")} if is_own else {f"{key.name}__isnull": False}
            command = f"UPDATE {table.name} SET {connection.ops.quote_name(key.column)} = NULL"
            _in_turns(command, rows_of(table).filter(**ahead), step.transaction)
    for done, table in enumerate(reversed(tables)):
        report(done / len(tables))
        _in_turns(f"DELETE FROM {table.name}", rows_of(table), step.transaction)
    with step.transaction():
        stand_ins_of(project_id).delete()
        Allowance.objects.filter(project=project_id).update(project=None, own_labels=[], counts={})
        blank = {
            field.name: field.get_default()
            for field in project_tables()[0].fields
            if field.name not in _KEPT_COLUMNS
        }
        Project.objects.filter(pk=project_id).update(**blank)


def _in_turns(
    command: str, rows: QuerySet[Any], transaction: Callable[[], AbstractContextManager[None]]
) -> None:
    """The newest rows first, as many at a time as take a moment: their sizes differ widely."""
    ids = np.fromiter(rows.values_list("pk", flat=True).iterator(), np.int64)
    left, size = np.sort(ids)[::-1], _FIRST_TURN_ROWS
    while len(left):
        with transaction(), connection.cursor() as cursor:
            started = time.monotonic()
            cursor.execute(f"{command} WHERE id IN ({', '.join(map(str, left[:size].tolist()))})")
            if connection.vendor == "postgresql":
                cursor.execute("SET LOCAL enable_seqscan = off")  # For the foreign keys' checks.
            is_quick = time.monotonic() - started < _TURN_SECONDS
        left = left[size:]
        size = min(2 * size, 2 * ROWS_AT_ONCE) if is_quick else max(size // 2, _FIRST_TURN_ROWS)
