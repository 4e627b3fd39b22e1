"""The most memory that any one process of a deployment holds."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def _role(process: psutil.Process) -> str:
    words = process.cmdline()
    return next(
        (role for role in ("worker", "serve", "backup") if role in words[1:]), process.name()
    )


def _most_resident(process: psutil.Process) -> int:
    """Linux keeps the peak, so none is missed between two looks."""
    found = re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes())
    return 1024 * int(found[1]) if found else 0


@contextmanager
def peak_memory() -> Iterator[Counter[str]]:
    """Resident bytes by kind of process, over all that this one has started."""
    peaks: Counter[str] = Counter()
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(2):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error, OSError):
                    role = "postgres" if process.name() == "postgres" else _role(process)
                    peaks[role] = max(peaks[role], _most_resident(process))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
