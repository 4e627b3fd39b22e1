"""Refuses a SQLite or a Redis that is too old, which would otherwise fail in mid-work."""

import sqlite3

from django.conf import settings
from django.db import connection
from redis import Redis, RedisError

from models_engine.messages import Refusal

_OLDEST_SQLITE = (3, 35)  # For RETURNING.
_OLDEST_REDIS = 6  # For the protocol that the client speaks.


def refuse_old_services() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise Refusal(
            "This Python has SQLite %(found)s, and Zhuanming needs %(wanted)s or newer. Install a "
            "newer Python or SQLite, or name a PostgreSQL database in DATABASE_URL.",
            found=sqlite3.sqlite_version,
            wanted="%d.%d" % _OLDEST_SQLITE,
        )
    if (found := _redis_version()) and int(found.partition(".")[0]) < _OLDEST_REDIS:
        raise Refusal(
            "REDIS_URL names Redis %(found)s, and Zhuanming needs %(wanted)s or newer. Upgrade it, "
            "or unset REDIS_URL to use the embedded broker.",
            found=found,
            wanted=_OLDEST_REDIS,
        )


def _redis_version() -> str | None:
    """None also if it does not answer, since jobs go on without the broker."""
    if not settings.REDIS_URL:
        return None
    patience = {"socket_timeout": 2, "socket_connect_timeout": 2}
    try:
        with Redis.from_url(settings.REDIS_URL, protocol=2, **patience) as redis:
            return str(redis.info("server")["redis_version"])
    except (RedisError, ValueError, KeyError):
        return None
