"""Throwaway PostgreSQL and Redis servers on loopback, and the other programs that tests need.

``with postgresql() as url`` serves most tests. A fault test holds the server itself::

    with RedisServer() as server:
        server.kill()
        server.start()  # On the same port.
"""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg2
import pytest
from redis import Redis, RedisError

from scripts.support.programs import find_program, running_as_root, running_in_ci

HOST = "127.0.0.1"
PATIENCE_SECONDS = 60


def require(program):
    """The program's path. Without it the test is skipped or, with CI=true, fails."""
    path = find_program(program)
    if path is None:
        reason = f"{program} is not installed; scripts/test installs it where it can"
        if running_in_ci():
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    return path


def find_chromium():
    """A path for Playwright's ``executable_path``; skips or fails like ``require``."""
    return require("chromium")


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class Server:
    """A process with a port and a folder of its own, which both outlive a ``kill``."""

    def __init__(self, within=None):
        self.within = within
        self.port = free_port()
        self.process = None
        self.account = {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="zhuanming-test-", dir=self.within))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def prepare(self):
        """Fills the folder before the first start."""

    def start(self):
        """Returns once the server answers."""
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=output, stderr=output, **self.account
            )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.answers():
            if not self.running or time.monotonic() > deadline:
                self.kill()
                said = log.read_text(encoding="utf-8", errors="replace")
                raise RuntimeError(f"{type(self).__name__} did not start:\n{said}")
            time.sleep(0.05)

    def stop(self):
        """An orderly shutdown."""
        if self.running:
            try:
                self.ask_to_stop()
                self.process.wait(PATIENCE_SECONDS)
            finally:
                self.kill()

    def kill(self):
        """A crash: the server and its children end with no chance to tidy up."""
        if not self.running:
            return
        parent = psutil.Process(self.process.pid)
        parent.suspend()  # Or it would replace the children as they die.
        children = parent.children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self.process.kill()
        self.process.wait()
        psutil.wait_procs(children, timeout=1)


class PostgreSQLServer(Server):
    """Its one user is a superuser, so a test may create more databases."""

    def __init__(self, within=None):
        super().__init__(within)
        self.programs = Path(require("initdb")).resolve().parent
        self.url = f"postgresql://zhuanming@{HOST}:{self.port}/postgres"

    def prepare(self):
        if running_as_root():  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.account = {"user": "nobody", "extra_groups": []}
        self._run(
            "initdb", "--username=zhuanming", "--auth=trust", "--encoding=UTF8", "--locale=C", "-N"
        )

    def command(self):
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": "",
            "dynamic_shared_memory_type": "mmap",  # In the folder, so a kill leaves none behind.
            "fsync": "off",  # Only a power cut would tell, not a killed process.
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [self.programs / "postgres", "-D", "data", *options]

    def answers(self):
        try:
            psycopg2.connect(self.url, connect_timeout=2).close()
        except psycopg2.OperationalError:
            return False
        return True

    def ask_to_stop(self):
        self._run("pg_ctl", "stop", "--mode=fast", "--no-wait")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True, **self.account
        )


class RedisServer(Server):
    """Keeps nothing on disk: after a restart every queued message is gone."""

    def __init__(self):
        super().__init__()
        self.program = require("redis-server")
        self.url = f"redis://{HOST}:{self.port}/0"

    def command(self):
        return [self.program, "--bind", HOST, "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            with Redis.from_url(self.url, socket_timeout=2) as client:
                return client.ping()
        except RedisError:
            return False

    def ask_to_stop(self):
        self.process.terminate()


@contextmanager
def postgresql():
    """Gives the URL of an empty UTF-8 database, fit for DATABASE_URL."""
    with PostgreSQLServer() as server:
        yield server.url


@contextmanager
def redis():
    """Gives a URL fit for REDIS_URL."""
    with RedisServer() as server:
        yield server.url
