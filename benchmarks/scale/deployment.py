"""A running server for a benchmark: PostgreSQL and Redis, or the embedded mode."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tests.support.server import Zhuanming
from tests.support.services import PostgreSQLServer, redis


class DurablePostgreSQL(PostgreSQLServer):
    """As installed: the tests' server does not wait for the disk."""

    def command(self) -> list[Any]:
        return [*super().command(), "--fsync=on"]


@contextmanager
def deployment(*, embedded: bool = False, workers: int = 2) -> Iterator[Any]:
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="zhuanming-scale-"))
        settings = {"ZHUANMING_AUTOMATIC_BACKUPS": "no"}
        if not embedded:
            settings["DATABASE_URL"] = stack.enter_context(DurablePostgreSQL()).url
            settings["REDIS_URL"] = stack.enter_context(redis())
        yield stack.enter_context(Zhuanming(home, "--workers", str(workers), env=settings))
