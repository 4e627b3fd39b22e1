import socket
import warnings
from contextlib import suppress

import click

from annotator.serving.background import exit_with, yield_to_other_programs
from annotator.startup import set_up_django
from models_engine.messages import Refusal
from models_engine.registry import QUEUES


@click.command()
@click.option(
    "--queue",
    type=click.Choice(["default", *QUEUES]),
    default="default",
    help="A worker of another queue does the slow taggers' work and nothing else.",
)
@click.option("--check", is_flag=True, help="Only test whether a worker on this machine is alive.")
@click.option("--parent", type=int, hidden=True)
def command(queue: str, check: bool, parent: int | None) -> None:
    """Run one more worker, for instance on another machine."""
    if queue in QUEUES and not check:
        QUEUES[queue].require()
        yield_to_other_programs()
    if parent:
        exit_with(parent)
    # Celery warns root of pickled messages, which we do not accept.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    set_up_django()
    from django.db import OperationalError

    from annotator.jobs.selectors import live_workers
    from annotator.jobs.worker import WorkerProcess
    from annotator.upkeep.locks import presence
    from annotator.upkeep.schema import refuse_newer_database
    from annotator.upkeep.versions import refuse_old_services

    if not check:
        refuse_old_services()
        with presence():
            with suppress(OperationalError):  # The worker waits for the database.
                refuse_newer_database()
            WorkerProcess(queue).serve()
    elif not live_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
        raise Refusal("No worker on this machine answers.")
