"""Tells a full disk or an absent database, which pass, from a fault in the program."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

import psycopg2
from django.conf import settings
from psycopg2.errors import DiskFull

from models_engine.messages import Message


@dataclass(frozen=True)
class Outage:
    code: str
    status: int
    message: Message


DISK_FULL = Outage(
    "disk_full", 507, Message("The server's disk is full. Free some space on it, then try again.")
)
NO_DATABASE = Outage(
    "database_unavailable", 503, Message("The database does not answer. Try again in a moment.")
)

_SQLITE_WAITS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_SQLITE_FILE_ERRORS = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_POSTGRESQL_CLASSES = ("08", "40", "53", "57", "58")
"""Connection, deadlock, resources, shutdown, system."""
_NEXT_TO_NOTHING = 1024**2


def outage_behind(error: BaseException | None) -> Outage | None:
    """Looks at the causes too: libraries wrap such errors, and tidying up adds further ones."""
    causes = list(_causes(error))
    if any(map(_is_lack_of_space, causes)):
        return DISK_FULL
    return NO_DATABASE if any(map(_is_lack_of_database, causes)) else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _sqlite_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_lack_of_space(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    if _sqlite_code(error) in _SQLITE_FILE_ERRORS:  # As when the log's index cannot grow.
        return shutil.disk_usage(settings.HOME).free < _NEXT_TO_NOTHING
    if isinstance(error, psycopg2.OperationalError):
        # Its last words, when it cannot write its log, come without a code.
        return isinstance(error, DiskFull) or os.strerror(errno.ENOSPC) in str(error)
    return _sqlite_code(error) == sqlite3.SQLITE_FULL


def _is_lack_of_database(error: BaseException) -> bool:
    if not isinstance(error, psycopg2.Error):
        return _sqlite_code(error) in (*_SQLITE_WAITS, *_SQLITE_FILE_ERRORS)
    if error.pgcode:
        return error.pgcode.startswith(_POSTGRESQL_CLASSES)
    broken = (psycopg2.OperationalError, psycopg2.InterfaceError)
    return isinstance(error, broken) or type(error) is psycopg2.DatabaseError
