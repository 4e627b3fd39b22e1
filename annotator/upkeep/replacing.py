"""Replaces the database's tables by those of a backup, in one transaction on either backend."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.migrations.executor import MigrationExecutor
from psycopg2.extras import execute_values

from annotator.upkeep import schema
from annotator.upkeep.archive import Archive
from models_engine.messages import Refusal


@contextmanager
def replacing_tables(archive: Archive) -> Iterator[None]:
    """With the backup's own schema. It commits when the block ends without an error."""
    # SQLite alters tables only while it does not enforce foreign keys.
    with connection.constraint_checks_disabled(), transaction.atomic():
        with connection.cursor() as cursor:
            _drop_tables(cursor)
            _create_tables(archive)
            tables = set(schema.own_tables(connection))
            for table in archive.manifest.columns:
                if table not in tables:
                    raise Refusal("The backup holds an unknown table, %(table)s.", table=table)
                _fill(cursor, table, archive)
        connection.check_constraints()
        yield


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _drop_tables(cursor: CursorWrapper) -> None:
    cascade = "" if connection.vendor == "sqlite" else "CASCADE"
    for table in schema.own_tables(connection):
        cursor.execute(f"DROP TABLE {_quoted(table)} {cascade}")


def _create_tables(archive: Archive) -> None:
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in whole if (step[0].app_label, step[0].name) in archive.migrations]
    executor.migrate([], plan)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # Migrations leave some immediate.


def _fill(cursor: CursorWrapper, table: str, archive: Archive) -> None:
    cursor.execute(f"DELETE FROM {_quoted(table)}")  # A migration may have added rows.
    for rows in archive.rows(table):
        insert_values(cursor, table, archive.manifest.columns[table], rows)
    if connection.vendor == "postgresql":
        for sequence in connection.introspection.get_sequences(cursor, table):
            highest = f"(SELECT max({_quoted(sequence['column'])}) FROM {_quoted(table)})"
            cursor.execute(f"SELECT setval(%s, {highest})", [_quoted(sequence["name"])])
        cursor.execute(f"ANALYZE {_quoted(table)}")


def insert_values(
    cursor: CursorWrapper, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    insert = f"INSERT INTO {_quoted(table)} ({', '.join(map(_quoted, columns))}) VALUES"
    if connection.vendor == "sqlite":
        cursor.executemany(f"{insert} ({', '.join(['%s'] * len(columns))})", rows)
    else:
        execute_values(cursor, f"{insert} %s", rows, page_size=len(rows))


def continue_ids_after(table: str, least: int) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SELECT max(id) FROM {_quoted(table)}")
        last = max(cursor.fetchone()[0] or 0, least)
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
