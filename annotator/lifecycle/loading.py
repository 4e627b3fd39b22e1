"""Copies a file's rows and files into a hidden project, in short transactions."""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone
from numpy.typing import NDArray

from annotator.common.bulk import chunks
from annotator.common.files import in_home
from annotator.common.inserting import refresh_statistics
from annotator.corpus.models import Document
from annotator.exchange.export_files import export_path
from annotator.exchange.models import ExportFile
from annotator.jobs.models import Job
from annotator.lifecycle.new_ids import NewIds
from annotator.lifecycle.project_file import PEOPLE, PEOPLE_COLUMNS, ProjectFile, reading
from annotator.lifecycle.stored_ids import MOVERS
from annotator.lifecycle.tables import FILE_COLUMN, Table, moved_tables
from annotator.lifecycle.values import checked
from annotator.projects.models import Membership, Project
from annotator.projects.stand_ins import new_stand_in
from annotator.upkeep.archive import POOL, is_safe_path
from annotator.upkeep.replacing import insert_values
from annotator.upkeep.restoring import unpack_files

Columns = dict[str, Sequence[Any]]
"""Some rows of a table, by column."""

_MOST_PEOPLE = 20_000
_OF_THIS_INSTALLATION = ("id", "hidden", "archived_at", "is_demo")
"""The project's columns that no file sets."""
_READING_IDS = 0.1


class Loader:
    def __init__(
        self,
        file: ProjectFile,
        project: Project,
        transaction: Callable[[], AbstractContextManager[None]],
        report: Callable[[float], None],
    ) -> None:
        self._file, self._project = file, project
        self._transaction, self._report = transaction, report
        self._ids: dict[str, NewIds] = {}
        self._folders: dict[tuple[str, str], str] = {}
        self._paths: dict[str, str] = {}
        self._later: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        """By table and column, the value and the row's id."""
        self._rows_read = 0.0
        self.stopped: set[str] = set()
        """The kinds of the jobs that had not ended."""

    def load(self) -> None:
        tables = moved_tables()
        for table in tables:
            with reading(table.name):
                self._reserve_ids(table)
        with reading(PEOPLE):
            self._add_people()
        for table in tables:
            with reading(table.name):
                for columns in self._read(table.name, 1 - _READING_IDS):
                    self._store(table, columns)
            refresh_statistics(table.model)
        self._fill_forward_keys()
        # Last, since it is by the rows that a failed import finds them.
        with reading(POOL):
            unpack_files(self._file, self._target_of)

    def _read(self, table: str, weight: float) -> Iterator[Columns]:
        manifest = self._file.manifest
        for line in self._file.rows(table):
            for rows in chunks(line):
                yield dict(zip(manifest.columns[table], zip(*rows, strict=True), strict=True))
                self._rows_read += weight * len(rows)
                self._report(self._rows_read / sum(manifest.rows.values()))

    def _old_ids(self, table: str) -> NDArray[np.int64]:
        parts = [np.array(columns["id"], np.int64) for columns in self._read(table, _READING_IDS)]
        ids = np.concatenate([np.zeros(1, np.int64), *parts])
        if (ids[1:] <= ids[:-1]).any():
            raise ValueError
        return ids[1:]

    def _reserve_ids(self, table: Table) -> None:
        model, old = table.model, self._old_ids(table.name)
        if sorted(self._file.manifest.columns[table.name]) != sorted(table.columns):
            raise ValueError
        if model is Project:
            self._ids[model._meta.label] = NewIds(old.reshape(1), np.array([self._project.pk]))
        elif not len(old):
            self._ids[model._meta.label] = NewIds(old, old)
        else:
            with self._transaction():
                # Exports give documents' ids, which one subtraction must bring back.
                reserved = NewIds.reserve(model, old, keep_gaps=model is Document)
            self._ids[model._meta.label] = reserved

    def _add_people(self) -> None:
        old, new = self._old_ids(PEOPLE), list[int]()
        if len(old) > _MOST_PEOPLE:
            raise ValueError
        for columns in self._read(PEOPLE, 0):
            _, logins, names = (
                checked(User._meta.get_field(name), columns[name])
                if name != "username"
                else list(map(str, columns[name]))
                for name in PEOPLE_COLUMNS
            )
            with self._transaction():
                for login, name in zip(logins, names, strict=True):
                    new.append(new_stand_in(self._project.pk, len(new) + 1, login, name).pk)
        self._ids[User._meta.label] = NewIds(old, np.array(new, np.int64))

    def _store(self, table: Table, given: Columns) -> None:
        columns = {f.column: self._moved(table, f, given[f.column]) for f in table.fields}
        if table.model is Project:
            self._update_project({name: column[0] for name, column in columns.items()})
            return
        if table.model is Membership:
            _without_rights(columns)
        elif table.model is Job:
            self._end_jobs(columns)
        elif table.model is ExportFile:
            for job_id in given["job_id"]:
                self._new_path(export_path(job_id).relative_to(settings.HOME).as_posix())
        for key in table.forward:
            columns[key.column] = list(self._put_off(table, key, columns))
        with self._transaction(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # To check each row's foreign keys, it would scan a table that it takes for small.
                cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
            rows = list(zip(*columns.values(), strict=True))
            insert_values(cursor, table.name, list(columns), rows)

    def _moved(self, table: Table, field: Any, given: Sequence[Any]) -> Sequence[Any]:
        column, label = checked(field, given), table.model._meta.label
        if field.primary_key or field.is_relation:
            return self._ids[(field.related_model or table.model)._meta.label].required(column)
        if field.column == FILE_COLUMN:
            return [path and self._new_path(path) for path in column]
        if not (mover := MOVERS.get(f"{label}.{field.name}")):
            return column
        if field.get_internal_type() != "JSONField":
            return [old and mover(old, self._ids) for old in column]
        stored = [None if text is None else json.loads(text) for text in column]
        return [None if old is None else json.dumps(mover(old, self._ids)) for old in stored]

    def _update_project(self, row: dict[str, Any]) -> None:
        row = {name: value for name, value in row.items() if name not in _OF_THIS_INSTALLATION}
        shift = self._ids[Document._meta.label].shift
        has_documents = self._file.manifest.rows[Document._meta.db_table]
        row["document_shift"] = row["document_shift"] + shift if has_documents else 0
        changes = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in row)
        with self._transaction(), connection.cursor() as cursor:
            command = f"UPDATE {Project._meta.db_table} SET {changes} WHERE id = %s"
            cursor.execute(command, [*row.values(), self._project.pk])

    def _end_jobs(self, columns: Columns) -> None:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        states, times = list(columns["state"]), list(columns["finished_at"])
        for place, kind in enumerate(columns["kind"]):
            if states[place] in Job.UNFINISHED:
                states[place], times[place] = Job.State.CANCELLED.value, now
                self.stopped.add(kind)
        columns.update(state=states, finished_at=times, next_step=[""] * len(states))

    def _put_off(self, table: Table, key: Any, columns: Columns) -> Iterator[int | None]:
        """A key to a row that is not there yet stays null for now."""
        for pk, value in zip(columns["id"], columns[key.column], strict=True):
            if value is None or (key.related_model is table.model and value < pk):
                yield value
            elif key.related_model is table.model and value == pk:
                raise ValueError
            else:
                self._later[table.name, key.column].append((value, pk))
                yield None

    def _fill_forward_keys(self) -> None:
        for (table, column), pairs in self._later.items():
            command = f"UPDATE {table} SET {connection.ops.quote_name(column)} = %s WHERE id = %s"
            for chunk in chunks(pairs, 500):
                with reading(table), self._transaction(), connection.cursor() as cursor:
                    cursor.executemany(command, chunk)

    def _new_path(self, path: str) -> str:
        """Under a name that nothing here has: a job's new id, or a random one."""
        if not is_safe_path(path):
            raise ValueError
        top, name, *rest = path.split("/")
        if (top, name) not in self._folders:
            of_job = top != "uploads" and re.fullmatch(r"(curve-|)([1-9][0-9]{0,17})", name)
            job = of_job and self._ids[Job._meta.label].get(int(of_job[2]))
            self._folders[top, name] = f"{of_job[1]}{job}" if of_job and job else uuid.uuid4().hex
        self._paths[path] = "/".join([top, self._folders[top, name], *rest])
        return self._paths[path]

    def _target_of(self, path: str) -> Path:
        """Only for a file that a row names, or that lies in a folder that one does."""
        self._report(1)
        owner = path
        while owner and owner not in self._paths:
            owner = owner.rpartition("/")[0]
        return in_home(self._paths[owner] + path.removeprefix(owner))


def _without_rights(members: Columns) -> None:
    was_there = zip(members["active"], members["awaited"], strict=True)
    members["awaited"] = [active or awaited for active, awaited in was_there]
    members["active"] = [False] * len(members["id"])
