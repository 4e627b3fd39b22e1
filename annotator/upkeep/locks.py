"""File locks in the home folder, which the system releases however a process ends.

They are taken in the order of this file.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout


def embedded_server_lock() -> BaseFileLock:
    return FileLock(settings.HOME / "serve.lock", timeout=0)


def migration_lock() -> BaseFileLock:
    """While a migration or a restore holds it, no server or worker starts."""
    return FileLock(settings.HOME / "migrate.lock")


def upkeep_lock() -> BaseFileLock:
    """One backup, restore or pruning at a time."""
    return FileLock(settings.HOME / "upkeep.lock")


def _presence_folder() -> Path:
    folder = settings.HOME / "running"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def presence() -> Iterator[None]:
    """Shows `running_processes` that this server or worker uses the home folder."""
    lock = FileLock(_presence_folder() / f"{socket.gethostname()}@{os.getpid()}")
    with migration_lock():
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def running_processes() -> list[str]:
    """As ``host:pid``, like the names of workers. Call with the migration lock."""
    running = []
    for path in sorted(_presence_folder().glob("*@*")):
        try:
            FileLock(path).acquire(timeout=0).lock.release()
        except Timeout:
            running.append(path.name.replace("@", ":"))
        else:
            with suppress(OSError):
                path.unlink()
    return running
