"""The job that writes a project's file."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotator.exchange.export_files import export_path
from annotator.exchange.exporting import Export
from annotator.jobs.kinds import Finish, JobKind, Outcome
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.lifecycle.project_file import PROJECT_FORMAT
from annotator.lifecycle.waiting import WaitingJob
from annotator.lifecycle.writing import FilesChanged, project_snapshot, write_project
from annotator.projects.models import Project
from annotator.training.desk_training import DeskTraining
from models_engine.messages import Message


def start_project_export(*, project: Project, user: User) -> Job:
    title, params = Message("Export the whole project"), {"format": PROJECT_FORMAT}
    return enqueue(ExportProject, project=project, user=user, title=title, params=params)


class ExportProject(WaitingJob, Export):
    name = "project-export"

    def start(self) -> Outcome:  # type: ignore[override]
        path = export_path(self.job.pk)
        draft = path.with_name(str(self.step.row.lease))
        with project_snapshot(self.project.pk, without_job=self.job.pk) as moment:
            if moment.first_of(self._jobs_in_the_way()):
                return self.wait(Message("Waiting for the project's other jobs to end"))
            try:
                write_project(moment, self.project.pk, draft, self.step.report)
            except FilesChanged:
                return self.wait(self.job.title)

        def publish() -> dict[str, Any]:
            draft.replace(path)
            size = path.stat().st_size
            file = self.project.exports.create(
                job=self.job, format=PROJECT_FORMAT, bytes=size, by_person=0, by_model=0
            )
            return {"url": file.url, "bytes": size}

        return Finish(publish)

    def _jobs_in_the_way(self) -> QuerySet[Job, Any]:
        """Their half-done work could be neither finished nor undone elsewhere."""
        harmless = [
            name
            for name, kind in JobKind.by_name.items()
            if kind.runs_when_archived or kind is DeskTraining
        ]
        jobs = self.project.jobs.filter(Q(state__in=Job.UNFINISHED) | Q(steps__isnull=False))
        return jobs.exclude(kind__in=harmless).values("pk")
