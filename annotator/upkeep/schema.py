"""The database as it is, whichever version of the program has migrated it."""

from collections.abc import Iterable

from django.db import DatabaseError, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from models_engine.messages import Refusal

Migration = tuple[str, str]
"""An app's label and the migration's name."""


def applied_migrations(database: BaseDatabaseWrapper) -> set[Migration]:
    return set(MigrationRecorder(database).applied_migrations())


def pending_migrations() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes) - applied_migrations(connection)


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    loader = MigrationLoader(None)
    squashed = {old for new in loader.replacements.values() for old in new.replaces}
    return sorted(map(".".join, set(migrations) - set(loader.disk_migrations) - squashed))


def refuse_newer_database() -> None:
    if unknown := unknown_among(applied_migrations(connection)):
        raise Refusal(
            "A newer version of Zhuanming has upgraded this database (%(migration)s). Install that "
            "version again, or restore the backup that it made before the upgrade.",
            migration=unknown[0],
        )


def own_tables(database: BaseDatabaseWrapper) -> list[str]:
    """Other programs' tables in the same database are left alone."""
    prefixes = ("django_", *{f"{app}_" for app, _ in applied_migrations(database)})
    return [name for name in database.introspection.table_names() if name.startswith(prefixes)]


def has_rows(table: str) -> bool:
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
        return cursor.fetchone() is not None


def holds_data() -> bool:
    return has_rows("auth_user") or has_rows("projects_project")


def birth() -> str | None:
    """When the tables were made, which tells this database from any other and from its restores."""
    recorder = MigrationRecorder(connection)
    first = recorder.migration_qs.order_by("id").first() if recorder.has_table() else None
    return first.applied.isoformat() if first else None


def damage() -> str | None:
    """What is wrong with the embedded database's file. It reads the whole file."""
    if connection.vendor != "sqlite":
        return None
    try:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            [verdict] = cursor.fetchone()
    except OperationalError:  # Locked, or out of space: the file itself may be sound.
        raise
    except DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else verdict
