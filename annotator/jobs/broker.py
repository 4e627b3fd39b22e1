"""The Celery app. Its one message says no more than "there may be work"."""

import logging
import sqlite3
import threading
from contextlib import suppress
from functools import cache
from queue import Full, Queue

from celery import Celery
from django.conf import settings
from kombu.transport import sqlalchemy as sqlalchemy_transport
from sqlalchemy.pool import QueuePool

logger = logging.getLogger(__name__)

WORK_TASK = "zhuanming.work"
_MOST_WAKINGS = 16

# kombu refuses this as a transport option.
sqlalchemy_transport.Transport.polling_interval = 0.1


def _open_embedded() -> sqlite3.Connection:
    return sqlite3.connect(settings.BROKER_FILE, check_same_thread=False)


app = Celery("zhuanming", fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "sqla+sqlite://",
    broker_transport_options=(
        {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0}
        if settings.REDIS_URL
        # Not in the URL, where each library would unescape a folder's "%", "?" or "#" once more.
        else {"creator": _open_embedded, "poolclass": QueuePool}
    ),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)


def wake(queue: str, steps: int = 1) -> None:
    """Never waits for the broker: the steps are stored, and idle workers also look for them."""
    with suppress(Full):
        _outbox().put_nowait((queue, min(steps, _MOST_WAKINGS)))


@cache
def _outbox() -> Queue[tuple[str, int]]:
    outbox: Queue[tuple[str, int]] = Queue(maxsize=_MOST_WAKINGS)
    threading.Thread(target=_send_forever, args=[outbox], daemon=True).start()
    return outbox


def _send_forever(outbox: Queue[tuple[str, int]]) -> None:
    while True:
        queue, count = outbox.get()
        try:
            for _ in range(count):
                app.send_task(WORK_TASK, queue=queue)
        except Exception as error:  # Each transport has errors of its own.
            logger.warning("The broker cannot be reached: %s", error)


def renew_embedded_broker() -> None:
    """Starts from an empty file, since kombu deletes no message, with its tables made once."""
    with suppress(PermissionError):  # Windows keeps a file that a worker has open.
        settings.BROKER_FILE.unlink(missing_ok=True)
    with app.connection_for_write() as connection:
        connection.default_channel.queue_declare("default")
