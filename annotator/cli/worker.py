import os
import socket
import sys
import threading
import time
import warnings
from contextlib import suppress

import click
import psutil

from annotator.startup import set_up_django
from models_engine.messages import Refusal
from models_engine.neural.extra import require_extra


@click.command()
@click.option(
    "--queue",
    type=click.Choice(["default", "neural"]),
    default="default",
    help="A neural worker does the neural tagger's work and nothing else.",
)
@click.option("--check", is_flag=True, help="Only test whether a worker on this machine is alive.")
@click.option("--parent", type=int, hidden=True)
def command(queue: str, check: bool, parent: int | None) -> None:
    """Run one more worker, for instance on another machine."""
    if queue == "neural" and not check:
        require_extra()
        _yield_to_other_programs()
    if parent:
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    # Celery warns root of pickled messages, which we do not accept.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    set_up_django()
    from annotator.jobs.selectors import live_workers
    from annotator.jobs.worker import WorkerProcess

    if not check:
        WorkerProcess(queue).serve()
    elif not live_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
        raise Refusal("No worker on this machine answers.")


def _yield_to_other_programs() -> None:
    """Call before any thread starts: on Linux each has a priority of its own."""
    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), 10))


def _exit_with(parent: int) -> None:
    """However the server ends, and even in mid-step: steps can be repeated.

    It polls, because a thread that waits on standard input can hang imports on Windows.
    """
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(parent)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)
