"""Brings an earlier release's project file up to date, by the migrations themselves.

They run in a process of their own, on a scratch installation that holds only that project. So
nothing has to be written for project files when the tables change.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotator.common.files import in_home
from annotator.exchange.services import complete_earlier_imports
from annotator.jobs import runner
from annotator.jobs.kinds import DEFAULT_QUEUE
from annotator.jobs.models import Job, Step
from annotator.lifecycle.project_file import PEOPLE, ProjectFile, damaged, open_project_file
from annotator.lifecycle.tables import is_ours
from annotator.lifecycle.writing import project_snapshot, write_project
from annotator.projects.models import Project
from annotator.upkeep.replacing import replacing_tables
from annotator.upkeep.restoring import unpack_files

_USUAL_SECONDS = 60
_REST_OF_AN_ACCOUNT = {
    "password": "!", "last_name": "", "email": "", "date_joined": "2000-01-01 00:00:00",
    "is_active": False, "is_staff": False, "is_superuser": False,
}  # fmt: skip


def upgraded(source: Path, scratch: Path, report: Callable[[float], None]) -> Path:
    """A current file with the same project, in the new folder `scratch`."""
    scratch.mkdir()
    target, errors = scratch / "upgraded", scratch / "errors.txt"
    ours = ("DATABASE_URL", "REDIS_URL", "ZHUANMING_BACKUPS")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    command = ["annotator.cli.upgrade_project_file", str(source), str(target), str(os.getpid())]
    with errors.open("wb") as output:
        child = subprocess.Popen(
            [sys.executable, "-m", *command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=Path(__file__).parents[2],
            env=environment | {"ZHUANMING_HOME": str(scratch)},
        )
    try:
        started = time.monotonic()
        while child.poll() is None:
            time.sleep(0.2)
            waited = time.monotonic() - started
            report(waited / (waited + _USUAL_SECONDS))
    finally:
        child.kill()
        child.wait()
    if child.returncode:
        last_words = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise damaged(last_words.partition(":")[0][:100])
    return target


class _AsBackup(ProjectFile):
    def __init__(self, file: ProjectFile) -> None:
        vars(self).update(vars(file))
        self._file = file
        self.migrations |= {n for n in MigrationLoader(None).graph.nodes if not is_ours(n[0])}
        self.manifest = type(file.manifest)(**vars(file.manifest))
        people = [*file.manifest.columns[PEOPLE], *_REST_OF_AN_ACCOUNT]
        self.manifest.columns = file.manifest.columns | {PEOPLE: people}

    def rows(self, table: str) -> Iterator[list[list[Any]]]:
        rest = list(_REST_OF_AN_ACCOUNT.values()) if table == PEOPLE else []
        return ([row + rest for row in rows] for rows in self._file.rows(table))


def upgrade_here(source: Path, target: Path) -> None:
    assert not connection.introspection.table_names(), "Only for a scratch installation."
    with open_project_file(source) as file:
        with replacing_tables(_AsBackup(file)):
            unpack_files(file, in_home)
        jobs, place = Job._meta.db_table, file.manifest.columns[Job._meta.db_table].index("id")
        last_job = max((row[place] for rows in file.rows(jobs) for row in rows), default=0)
    call_command("migrate", verbosity=0, interactive=False)
    # Work that a migration has left to a job is done here. Archived, it sets nothing else going.
    now, old_jobs = timezone.now(), Job.objects.filter(pk__lte=last_job)
    Project.objects.update(archived_at=now, hidden=False)
    Step.objects.filter(job__in=old_jobs).delete()
    old_jobs.filter(state__in=Job.UNFINISHED).update(state=Job.State.CANCELLED, finished_at=now)
    complete_earlier_imports()
    while Step.objects.filter(queue=DEFAULT_QUEUE).exists():
        if step := runner.claim(DEFAULT_QUEUE):
            runner.run(step)
        else:
            time.sleep(0.2)
    project_id = Project.objects.get().pk
    with project_snapshot(project_id) as moment:
        write_project(moment, project_id, target, lambda _: None)
