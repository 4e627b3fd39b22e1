"""Adds rows in bulk. `bulk_create` spends most of its time building objects and statements."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert_rows(template: Model, **columns: Sequence[Any]) -> list[int]:
    """Rows like the unsaved `template`, but for these columns of numbers, text or JSON.

    Gives the new ids, rising. Call it in a transaction.
    """
    count = len(next(iter(columns.values())))
    if not count:
        return []
    values: dict[str, Iterable[Any]] = {}
    for field in _stored_fields(type(template)):
        own = field.pre_save(template, True)
        if field.get_internal_type() == "JSONField":
            given: Iterable[Any] = map(field.get_prep_value, columns.pop(field.name, [own] * count))
            values[field.column] = map(_as_json, given)
        elif field.name in columns:
            given, is_converted = columns.pop(field.name), hasattr(field, "from_db_value")
            values[field.column] = map(field.get_prep_value, given) if is_converted else given
        elif own is not None:
            values[field.column] = [field.get_db_prep_save(own, connection)] * count
    assert not columns, f"No such fields: {list(columns)}"
    names = list(map(connection.ops.quote_name, values))
    insert = _copy if connection.vendor == "postgresql" else _insert_each
    with connection.cursor() as cursor, connection.wrap_database_errors:
        return insert(cursor, template._meta.db_table, names, list(values.values()), count)


def _stored_fields(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.fields if field.concrete]


def _as_json(value: Any) -> str:
    return "{}" if value == {} else json.dumps(value)


def _copy(cursor: Any, table: str, names: list[str], values: list[Any], count: int) -> list[int]:
    # To check each row's foreign keys, PostgreSQL would scan any table of a few pages.
    cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    cursor.execute(
        "SELECT array_agg(nextval(sequence::regclass)) "
        "FROM pg_get_serial_sequence(%s, 'id') AS sequence, generate_series(1, %s)",
        [table, count],
    )
    ids = sorted(cursor.fetchone()[0])
    lines = io.StringIO(newline="")
    csv.writer(lines, quoting=csv.QUOTE_NONNUMERIC).writerows(zip(ids, *values, strict=True))
    command = f"COPY {table} (id, {', '.join(names)}) FROM STDIN (FORMAT csv)"
    cursor.copy_expert(command, io.BytesIO(lines.getvalue().encode()), size=2**20)
    return ids


def _insert_each(
    cursor: Any, table: str, names: list[str], values: list[Any], count: int
) -> list[int]:
    """SQLite has one writer at a time, so the ids follow one another."""
    command = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    cursor.executemany(command, list(zip(*values, strict=True)))
    cursor.execute("SELECT last_insert_rowid()")
    last = cursor.fetchone()[0]
    return list(range(last - count + 1, last + 1))


def refresh_statistics(*models: type[Model]) -> None:
    """PostgreSQL plans for the size that a table had a minute ago, and would scan a grown one."""
    if connection.vendor != "postgresql":
        return
    for model in models:
        fields = _stored_fields(model)
        keys = [f.column for f in fields if f.get_internal_type() not in ("TextField", "JSONField")]
        columns = ", ".join(map(connection.ops.quote_name, keys))
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {model._meta.db_table} ({columns})")
