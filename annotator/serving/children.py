"""Processes that live exactly as long as the server."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

logger = logging.getLogger(__name__)


def start_child(*arguments: str, **more_settings: str) -> subprocess.Popen[bytes]:
    """Runs one of our commands on the same home folder. It ends when this process does."""
    return subprocess.Popen(
        [sys.executable, "-m", "annotator", *arguments, f"--parent={os.getpid()}"],
        stdin=subprocess.DEVNULL,
        cwd=Path(__file__).parents[2],
        env=os.environ | {"ZHUANMING_HOME": str(settings.HOME)} | more_settings,
        # Ctrl+C reaches the server alone, which then stops its children.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _start(queue: str) -> subprocess.Popen[bytes]:
    return start_child("worker", "--queue", queue)


@contextmanager
def worker_processes(queues: Sequence[str]) -> Iterator[None]:
    """Starts one for each entry, replaces any that dies, and stops them all on leaving."""
    children = [_start(queue) for queue in queues]
    stopping = threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(2):
            for index, child in enumerate(children):
                if child.poll() is not None:
                    logger.warning(
                        "Worker %s ended (%s); starting another.", child.pid, child.returncode
                    )
                    try:
                        children[index] = _start(queues[index])
                    except OSError as error:  # Such as the lack of memory that ended it.
                        logger.error("No worker could be started: %s", error)

    watcher = threading.Thread(target=replace_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for child in children:
            child.kill()
            child.wait()
