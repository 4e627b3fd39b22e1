"""A worker process: it runs steps when Celery wakes it, and has a heartbeat beside them.

It also looks for steps by itself, so jobs go on while the broker is away.
"""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.functions import Now

from annotator.common.outages import outage_behind
from annotator.jobs import runner
from annotator.jobs.broker import WORK_TASK, app
from annotator.jobs.kinds import RunningStep
from annotator.jobs.models import Worker
from annotator.jobs.reserve import keep_reserve
from annotator.jobs.selectors import HEARTBEAT_SECONDS, live_workers

logger = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.running: RunningStep | None = None
        self._working = threading.Lock()
        self._suspects: set[uuid.UUID] = set()

    def serve(self) -> None:
        _wait_for_migrations()
        _survive(self._forget_the_dead)
        for task in (self._beat, self._run_steps):
            threading.Thread(target=_repeat, args=[task], daemon=True).start()

        @app.task(name=WORK_TASK)
        def work() -> None:
            _survive(self._run_steps)

        app.Worker(
            hostname=self.name,
            queues=[self.queue],
            pool="solo",
            concurrency=1,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _forget_the_dead(self) -> None:
        Worker.objects.exclude(pk__in=live_workers()).delete()

    def _run_steps(self) -> None:
        with self._working:
            keep_reserve()
            close_old_connections()
            try:
                while step := runner.claim(self.queue):
                    self.running = step
                    runner.run(step)
            finally:
                self.running = None

    def _beat(self) -> None:
        suspects, self._suspects = self._suspects, set()  # A failed beat clears them.
        if step := self.running:
            step.renew()
        Worker.objects.update_or_create(
            name=self.name, defaults={"queue": self.queue, "seen_at": Now()}
        )
        self._suspects = runner.release_expired_steps(suspects)


def _repeat(task: Callable[[], None]) -> None:
    while True:
        _survive(task)
        time.sleep(min(HEARTBEAT_SECONDS, settings.STEP_LEASE.total_seconds() / 3))


def _survive(task: Callable[[], None]) -> None:
    try:
        task()
    except Exception as error:
        if outage := outage_behind(error):
            logger.warning("%s (%s)", outage.message, error)
        else:
            logger.exception("The worker failed between steps.")
        connection.close()


def _wait_for_migrations() -> None:
    """The web server migrates; a worker that starts beside it waits."""
    while True:
        try:
            executor = MigrationExecutor(connection)
            if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                return
            logger.info("Waiting for the web server to migrate the database.")
        except DatabaseError as error:
            logger.warning("Waiting for the database: %s", error)
            connection.close()
        time.sleep(HEARTBEAT_SECONDS)
