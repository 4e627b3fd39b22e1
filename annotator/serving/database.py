"""Gets the database and the embedded broker ready."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError
from filelock import Timeout

from annotator.exchange.services import complete_earlier_imports
from annotator.jobs.broker import renew_embedded_broker
from annotator.upkeep.locks import embedded_server_lock
from annotator.upkeep.upgrading import safe_to_migrate
from models_engine.messages import Refusal


@contextmanager
def database_refusals() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise Refusal(
            "The database cannot be used: %(reason)s. “zhuanming doctor” may say more.",
            reason=" ".join(str(error).split()).rstrip("."),
        ) from None


def prepare_database() -> None:
    with database_refusals(), safe_to_migrate():
        call_command("migrate", verbosity=0, interactive=False)
        complete_earlier_imports()


@contextmanager
def sole_server() -> Iterator[None]:
    """The embedded broker belongs to one server; with Redis there may be several."""
    if settings.REDIS_URL:
        yield
        return
    try:
        lock = embedded_server_lock().acquire()
    except Timeout:
        raise Refusal(
            "Zhuanming is running already on the folder %(folder)s.", folder=str(settings.HOME)
        ) from None
    with lock:
        renew_embedded_broker()
        yield
