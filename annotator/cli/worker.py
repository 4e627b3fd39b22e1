import os
import socket
import sys
import threading
import warnings

import click

from annotator.startup import set_up_django
from models_engine.messages import Refusal


@click.command()
@click.option("--queue", default="default", hidden=True)
@click.option("--check", is_flag=True, help="Only test whether a worker on this machine is alive.")
@click.option("--child", is_flag=True, hidden=True)
def command(queue: str, check: bool, child: bool) -> None:
    """Run one more worker, for instance on another machine."""
    if child:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Celery warns root of pickled messages, which we do not accept.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    set_up_django()
    from annotator.jobs.selectors import live_workers
    from annotator.jobs.worker import WorkerProcess

    if not check:
        WorkerProcess(queue).serve()
    elif not live_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
        raise Refusal("No worker on this machine answers.")


def _exit_with_parent() -> None:
    """The pipe closes however the server ends, on every system. Steps can be repeated."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
