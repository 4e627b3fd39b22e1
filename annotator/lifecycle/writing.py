"""Writes a project, as it stood at one moment, to a file."""

import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Q, QuerySet

from annotator.common.bulk import ROWS_AT_ONCE
from annotator.common.files import in_home
from annotator.exchange.export_files import export_path
from annotator.exchange.models import ExportFile
from annotator.jobs.models import Job
from annotator.lifecycle import project_file
from annotator.lifecycle.project_file import PEOPLE, PEOPLE_COLUMNS, PROJECT_FORMAT
from annotator.lifecycle.tables import keys_of, moved_tables, paths_of
from annotator.upkeep.backing_up import Writer
from annotator.upkeep.snapshot import Snapshot, one_moment
from models_engine.storage import atomic_file

_FETCHED_AT_ONCE = 100
"""Few, since a row may be a whole document."""
_LINE_CHARACTERS = 500_000
_FILES_SHARE = 0.2


class FilesChanged(Exception):
    """A file of the snapshot has been removed since."""


class ProjectSnapshot(Snapshot):
    """Of one project's rows, by rising id, and of the names of the people whom they mention."""

    def __init__(self, database: BaseDatabaseWrapper, project_id: int, without_job: int) -> None:
        self._database = database
        self.migrations = sorted(project_file.own_migrations())
        self.on_rows: Callable[[int], None] = lambda _: None
        self._queries = {table.name: table.rows_of(project_id) for table in moved_tables()}
        jobs = Job._meta.db_table
        self._queries[jobs] = self._queries[jobs].exclude(pk=without_job)
        exports = ExportFile._meta.db_table
        named = self._queries[exports].exclude(title="").exclude(format=PROJECT_FORMAT)
        self._queries[exports] = named  # The others are made again when they are wanted.
        mentions = (
            Q(pk__in=table.rows_of(project_id).values(key.attname))
            for table in moved_tables()
            for key in keys_of(table.model)
            if key.related_model is User
        )
        self._queries[PEOPLE] = User.objects.filter(reduce(or_, mentions))
        self.columns = {PEOPLE: PEOPLE_COLUMNS} | {t.name: t.columns for t in moved_tables()}

    @contextmanager
    def _cursor_on(self, query: QuerySet[Any, Any], frame: str = "{}") -> Iterator[Any]:
        """Past the models' fields, so that values come as they are stored."""
        sql, parameters = query.query.get_compiler(connection=self._database).as_sql()
        with self._database.chunked_cursor() as cursor:
            cursor.execute(frame.format(sql), parameters)
            yield cursor

    def first_of(self, query: QuerySet[Any, Any]) -> Any:
        with self._cursor_on(query[:1]) as cursor:
            return (cursor.fetchone() or [None])[0]

    def exports(self) -> list[int]:
        """Their jobs' ids."""
        return [job for rows in self.rows(ExportFile._meta.db_table, ["job_id"]) for (job,) in rows]

    def count(self, table: str) -> int:
        ids = self._queries[table].values("pk")
        with self._cursor_on(ids, "SELECT count(*) FROM ({}) AS ids") as cursor:
            return cursor.fetchone()[0]

    def rows(self, table: str, columns: Sequence[str]) -> Iterator[Sequence[Sequence[Any]]]:
        quoted = self._database.ops.quote_name
        names = ", ".join(map(quoted, columns))
        frame = f"SELECT {names} FROM {quoted(table)} WHERE id IN ({{}}) ORDER BY id"
        line, size = [], 0
        with self._cursor_on(self._queries[table].values("pk"), frame) as cursor:
            while rows := cursor.fetchmany(_FETCHED_AT_ONCE):
                for row in rows:
                    line.append(row)
                    size += sum([len(v) for v in row if isinstance(v, str | bytes | memoryview)])
                    if size > _LINE_CHARACTERS or len(line) == ROWS_AT_ONCE:
                        yield line
                        line, size = [], 0
                if columns == self.columns[table]:
                    self.on_rows(len(rows))
        if line:
            yield line


@contextmanager
def project_snapshot(project_id: int, without_job: int = 0) -> Iterator[ProjectSnapshot]:
    """On a connection of its own, unless that would miss what the caller has not committed."""
    if connection.in_atomic_block:
        yield ProjectSnapshot(connection, project_id, without_job)
        return
    with closing(connection.copy()) as database, one_moment(database):
        yield ProjectSnapshot(database, project_id, without_job)


def write_project(
    moment: ProjectSnapshot, project_id: int, target: Path, report: Callable[[float], None]
) -> None:
    total, done = sum(map(moment.count, moment.columns)), 0

    def on_rows(count: int) -> None:
        nonlocal done
        done += count
        report(_FILES_SHARE + (1 - _FILES_SHARE) * done / total)

    moment.on_rows = on_rows
    with (
        atomic_file(target) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as members,
    ):
        writer, paths, missing = Writer(members, target.parent, False), sorted(moment.paths()), []
        for place, path in enumerate(paths):
            report(_FILES_SHARE * place / len(paths))
            if not writer.add_files(in_home(path)):
                missing.append(path)
        for job_id in moment.exports():
            writer.add_files(export_path(job_id))
        if not paths_of(project_id).issuperset(paths):
            raise FilesChanged
        writer.add_tables(moment, missing, name=project_file.MANIFEST, format=project_file.FORMAT)
