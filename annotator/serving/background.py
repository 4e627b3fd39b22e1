"""For the processes that the server starts."""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil


def yield_to_other_programs() -> None:
    """Call before any thread starts: on Linux each has a priority of its own."""
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), 10))


def exit_with(parent: int) -> None:
    """However the server ends, and even in mid-step: steps can be repeated.

    It polls, because a thread that waits on standard input can hang imports on Windows.
    """

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            server = psutil.Process(parent)
            while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
