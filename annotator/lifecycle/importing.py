"""The job that makes a project from a file. It stays hidden until all of it is there."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.annotation import tallies
from annotator.annotation.assigning import release_work
from annotator.common.files import in_home, keep_upload
from annotator.jobs.kinds import Finish, JobKind, work_folder
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.lifecycle.archiving import catch_up
from annotator.lifecycle.erasing import erase_rows, files_of, remove_files
from annotator.lifecycle.loading import Loader
from annotator.lifecycle.project_file import LARGEST_FILE, ProjectFile, open_project_file, reading
from annotator.lifecycle.trying import try_out
from annotator.lifecycle.upgrading import upgraded
from annotator.names.following import count_ahead
from annotator.projects import audit, naming
from annotator.projects.models import Project, Role
from annotator.projects.stand_ins import stand_ins_of
from annotator.upkeep.recounting import shortfall
from models_engine.messages import Message, Refusal

_ARRIVING = "…"
"""Its name until the file gives one. An erased project has none."""


def start_import(*, user: User, file: UploadedFile) -> Job:
    stored = in_home(keep_upload(file, max_bytes=LARGEST_FILE))
    try:
        with transaction.atomic():
            project = Project.objects.create(name=_ARRIVING, hidden=True)
            title = Message("Import the project %(file)s", file=file.name or "")
            job = enqueue(ImportProject, project=project, user=user, title=title)
            work_folder(job).mkdir(parents=True, exist_ok=True)
            stored.replace(_file_of(job))
    finally:
        stored.unlink(missing_ok=True)
    return job


def _file_of(job: Job) -> Path:
    return work_folder(job) / "project"


class ImportProject(JobKind):
    name = "project-import"
    priority = 3

    def start(self) -> Finish:
        self._erase(self._part(0, 0.01))  # What an earlier attempt has left.
        with ExitStack() as opened:
            file = self._current_file(opened)
            importer = self.job.created_by
            assert importer is not None
            with self.step.transaction():
                Project.objects.filter(pk=self.project.pk).update(name=_ARRIVING)
                self.project.admit(importer, role=Role.SUPERVISOR, active=False)
            loader = Loader(file, self.project, self.step.transaction, self._part(0.2, 0.8))
            loader.load()
        self.project.refresh_from_db()
        with reading("contents"), naming.using(self.project.naming):
            try_out(self.project, self._part(0.8, 1))
        with reading("totals"), naming.using(self.project.naming.in_codes()):
            for some in shortfall(self.project).in_parts():
                with self.step.transaction():
                    tallies.add(self.project.pk, some)
        return Finish(lambda: self._publish(importer, loader.stopped))

    def _part(self, start: float, end: float) -> Callable[[float], None]:
        return lambda share: self.step.report(start + (end - start) * share)

    def _current_file(self, opened: ExitStack) -> ProjectFile:
        path = _file_of(self.job)
        if not path.exists():
            raise Refusal("The file is no longer on the server. Send it again.")
        file = opened.enter_context(open_project_file(path))
        file.check_files(self._part(0, 0.1))
        if file.is_current:
            return file
        scratch = path.with_name(str(self.step.row.lease))
        return opened.enter_context(
            open_project_file(upgraded(path, scratch, self._part(0.1, 0.2)))
        )

    def _publish(self, importer: User, stopped: set[str]) -> dict[str, Any]:
        project = self.project
        for stand_in in stand_ins_of(project.pk):
            release_work(project=project, user=stand_in)
        seen = project.guideline_version
        project.memberships.filter(user=importer).update(active=True, guideline_seen=seen)
        project.hidden = False
        project.save(update_fields=["hidden"])
        audit.record(project, importer, self.job.title)
        with naming.using(project.naming):
            catch_up(project, stopped)
            count_ahead(project=project)
        return {"project": project.pk}

    def _erase(self, report: Callable[[float], None]) -> None:
        remove_files(files_of(self.job))
        erase_rows(self.job, self.step, report)

    def clean_up(self) -> None:
        shutil.rmtree(work_folder(self.job), ignore_errors=True)
        if not self.succeeded:
            self._erase(lambda _: None)
