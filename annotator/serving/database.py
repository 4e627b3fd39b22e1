"""Gets the database and the embedded broker ready."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError
from filelock import FileLock, Timeout

from annotator.jobs.broker import renew_embedded_broker
from models_engine.messages import Refusal


def prepare_database() -> None:
    try:
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", verbosity=0, interactive=False)
    except OperationalError as error:
        raise Refusal("The database cannot be used: %(reason)s", reason=str(error)) from None


@contextmanager
def sole_server() -> Iterator[None]:
    """The embedded broker belongs to one server; with Redis there may be several."""
    if settings.REDIS_URL:
        yield
        return
    try:
        lock = FileLock(settings.HOME / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise Refusal(
            "Zhuanming is running already on the folder %(folder)s.", folder=str(settings.HOME)
        ) from None
    with lock:
        renew_embedded_broker()
        yield
