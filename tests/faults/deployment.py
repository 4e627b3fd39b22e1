"""The deployment under test, with a view of its processes and of its database."""

import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import psycopg2

from tests.faults.volume import Volume
from tests.support.server import ROOT, Zhuanming
from tests.support.services import PostgreSQLServer, RedisServer

EMBEDDED, SERVER = "embedded", "server"
LEASE_SECONDS = 2
WORKERS = 2
PATIENCE_SECONDS = 120


def wait_until(condition, seconds, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(pause)
    return met


class Deployment:
    """All that it writes, temporary files and PostgreSQL's data included, lies on one volume.

    In server mode the workers stand alone, as in the compose file, and outlive the web server.
    """

    def __init__(self, mode):
        self.mode = mode
        self.postgresql = self.redis = self._connection = None
        self._own_workers = []

    def __enter__(self):
        with ExitStack() as stack:
            self.volume = stack.enter_context(Volume())
            folder = self.volume.folder
            folder.chmod(0o755)
            (folder / "tmp").mkdir()
            env = {
                "ZHUANMING_STEP_LEASE_SECONDS": str(LEASE_SECONDS),
                "ZHUANMING_AUTOMATIC_BACKUPS": "no",
                "TMPDIR": str(folder / "tmp"),
            }
            if self.mode == SERVER:
                self.postgresql = stack.enter_context(PostgreSQLServer(within=folder))
                self.redis = stack.enter_context(RedisServer())
                env |= {"DATABASE_URL": self.postgresql.url, "REDIS_URL": self.redis.url}
            children = 0 if self.mode == SERVER else WORKERS
            self.server = Zhuanming(folder / "home", "--workers", str(children), env=env)
            logs = stack.enter_context(tempfile.TemporaryDirectory(prefix="zhuanming-faults-"))
            self.server.log = Path(logs) / "serve.log"
            self.server.log.touch()
            stack.callback(self._stop_own_workers)
            self.replace_dead_workers()
            stack.enter_context(self.server)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def replace_dead_workers(self):
        """In embedded mode that is the server's business."""
        self._own_workers = [worker for worker in self._own_workers if worker.poll() is None]
        while self.mode == SERVER and len(self._own_workers) < WORKERS:
            with self.server.log.open("ab") as log:
                command = [*self.server.command, "worker"]
                self._own_workers.append(
                    subprocess.Popen(command, cwd=ROOT, env=self.server.env, stdout=log, stderr=log)
                )

    def _stop_own_workers(self):
        for worker in self._own_workers:
            worker.kill()
            worker.wait()

    def workers(self):
        if self.mode == EMBEDDED:
            return self.server.workers()
        return [psutil.Process(worker.pid) for worker in self._own_workers if worker.poll() is None]

    def workers_answer(self):
        answering = {
            int(name.split(":")[-1]) for (name,) in self.rows("SELECT name FROM jobs_worker")
        }
        return sum(worker.pid in answering for worker in self.workers()) == WORKERS

    def log(self):
        return self.server.log.read_text("utf-8", errors="replace")

    def rows(self, query):
        if not self.postgresql:
            # Kept open, it would spare SQLite the recovery of its log after a kill.
            with closing(sqlite3.connect(self.server.home / "zhuanming.sqlite3")) as connection:
                return connection.execute(query).fetchall()
        if self._connection:
            with suppress(psycopg2.Error):
                return self._ask_postgresql(query)
        self._connection = psycopg2.connect(self.postgresql.url)
        self._connection.autocommit = True
        return self._ask_postgresql(query)

    def _ask_postgresql(self, query):
        with self._connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    def count(self, rows):
        return self.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def give_up_spare_room(self):
        """SQLite writes its log over and over, and would not notice a full disk for a while."""
        if not self.postgresql:
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
