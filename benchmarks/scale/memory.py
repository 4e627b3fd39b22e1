"""The most memory that any one process of a deployment holds."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def _role(process: psutil.Process) -> str:
    words = process.cmdline()
    return next((role for role in ("worker", "serve") if role in words[1:]), process.name())


@contextmanager
def peak_memory() -> Iterator[Counter[str]]:
    """Resident bytes by kind of process, over all that this one has started."""
    peaks: Counter[str] = Counter()
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.25):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    role = "postgres" if process.name() == "postgres" else _role(process)
                    peaks[role] = max(peaks[role], process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
