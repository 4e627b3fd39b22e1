"""Queries that run for every sentence. Django takes longer to build one than to run it."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, Protocol, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet

Row = TypeVar("Row")


class Query(Protocol[Row]):
    def __call__(self, *values: int | datetime, limit: int | None = None) -> list[Row]: ...


class _Parameter(Expression):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def compiled_once(build: Callable[..., QuerySet[Any, Row]]) -> Query[Row]:
    """The function then gives its query set's rows. It may use its arguments only in filters."""

    @lru_cache(maxsize=64)
    def compiled(vendor: str, count: int, limit: int | None) -> tuple[Any, Any, str, Any]:
        rows = build(*map(_Parameter, range(count)))[:limit]
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return rows, compiler, sql, parameters

    @wraps(build)
    def run(*values: int | datetime, limit: int | None = None) -> list[Row]:
        connection = connections[DEFAULT_DB_ALIAS]
        rows, compiler, sql, parameters = compiled(connection.vendor, len(values), limit)
        adapt = connection.ops.adapt_datetimefield_value
        given = [adapt(value) if isinstance(value, datetime) else value for value in values]
        filled = tuple(given[p.index] if isinstance(p, _Parameter) else p for p in parameters)
        # Copies, because threads share what is compiled.
        rows, compiler = rows.all(), copy(compiler)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, filled)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    return run


def execute(sql: str, *values: Any) -> int:
    """Gives the number of rows that the statement changed."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount


def update_row(row: Model, names: Sequence[str]) -> None:
    """`save(update_fields=names)`, without its signals."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    columns = ", ".join(f"{connection.ops.quote_name(field.column)} = %s" for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    execute(f"UPDATE {row._meta.db_table} SET {columns} WHERE id = %s", *values, row.pk)


def update_rows(rows: Sequence[Model], fields: Sequence[str]) -> None:
    """`bulk_update` without its expression for each value. The rows must still exist."""
    if rows:
        type(rows[0])._default_manager.bulk_create(
            rows, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )
