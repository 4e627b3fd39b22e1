"""A worker process: a Celery consumer that runs steps, and a heartbeat beside it."""

import logging
import os
import socket
import threading
import time

from celery.signals import worker_ready
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.functions import Now

from annotator.jobs import runner
from annotator.jobs.broker import WORK_TASK, app, wake
from annotator.jobs.kinds import RunningStep
from annotator.jobs.models import Worker
from annotator.jobs.selectors import HEARTBEAT_SECONDS, live_workers

logger = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.running: RunningStep | None = None

    def serve(self) -> None:
        _wait_for_migrations()
        Worker.objects.exclude(pk__in=live_workers()).delete()

        @app.task(name=WORK_TASK)
        def work() -> None:
            self._run_steps()

        @worker_ready.connect
        def start_heartbeat(**_: object) -> None:
            threading.Thread(target=self._beat_forever, daemon=True).start()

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

    def _run_steps(self) -> None:
        close_old_connections()
        try:
            while step := runner.claim(self.queue):
                self.running = step
                runner.run(step)
        finally:
            self.running = None

    def _beat_forever(self) -> None:
        while True:
            try:
                self._beat()
            except DatabaseError as error:
                logger.warning("The database cannot be reached: %s", error)
                connection.close()
            time.sleep(HEARTBEAT_SECONDS)

    def _beat(self) -> None:
        if step := self.running:
            step.renew()
        Worker.objects.update_or_create(
            name=self.name, defaults={"queue": self.queue, "seen_at": Now()}
        )
        runner.release_expired_steps()
        if self.running is None and runner.claimable(self.queue).exists():
            wake(self.queue)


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
