"""Deleting a project. One transaction puts it out of everyone's reach, and a job does the rest."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from filelock import Timeout

from annotator.jobs.kinds import DEFAULT_QUEUE, FanOut, Finish, JobKind, Outcome
from annotator.jobs.models import Job, Step
from annotator.jobs.services import cancel, enqueue
from annotator.lifecycle import compacting
from annotator.lifecycle.backups import backups_holding
from annotator.lifecycle.erasing import erase_rows, files_of, remove_files
from annotator.lifecycle.waiting import WaitingJob
from annotator.projects.models import Project
from annotator.upkeep.locks import upkeep_lock
from models_engine.messages import Message, Refusal

_BEFORE_RETRY = timedelta(minutes=30)
_ERASED = 0.9


@transaction.atomic
def start_deletion(*, project: Project, user: User, name: str) -> Job:
    project.lock()
    project.refresh_from_db()
    if project.hidden:
        raise Project.DoesNotExist
    if not project.archived:
        raise Refusal("Only an archived project can be deleted. Archive it first.")
    if name != project.name.strip():
        raise Refusal("That is not the project's name. Type “%(name)s”.", name=project.name)
    for job in project.jobs.filter(state__in=Job.UNFINISHED):
        if JobKind.by_name[job.kind].cancellable:
            cancel(job=job, user=user)
    project.memberships.update(active=False)
    Project.objects.filter(pk=project.pk).update(hidden=True, is_demo=False)
    return _enqueue(project, user)


def _enqueue(project: Project, user: User | None) -> Job:
    return enqueue(DeleteProject, project=project, user=user, title=Message("Delete a project"))


def resume_deletions() -> None:
    """Of projects whose deletion has failed, or whose import could not clear up after itself."""
    for project in Project.objects.filter(hidden=True):
        jobs = project.jobs.all()
        last = jobs.filter(kind=DeleteProject.name).first()
        is_done = last.state == Job.State.SUCCEEDED if last else not project.name
        ended_at = jobs.aggregate(at=Max("finished_at", default=project.created_at))["at"]
        is_due = timezone.now() - ended_at > _BEFORE_RETRY
        if is_due and not (is_done or Step.objects.filter(job__project=project).exists()):
            _enqueue(project, last.created_by if last else None)


class DeleteProject(WaitingJob):
    name = "project-delete"
    cancellable = False
    start_share = 0.0

    def start(self) -> Outcome:
        others = Step.objects.filter(job__project=self.project).exclude(job=self.job)
        with self.step.transaction():
            others.filter(lease=None).exclude(queue=DEFAULT_QUEUE).delete()
        if others.exists():
            return self.wait(Message("Waiting for the project's other jobs to end"))
        earlier = self.project.jobs.filter(kind=self.name).values_list("notes", flat=True)
        stuck = [path for notes in earlier for path in notes.get("files", ())]
        self.job.notes["files"] = [*files_of(self.job), *stuck]
        title = Message("Removing the text, the work and the models")
        return FanOut(step="erase", count=1, then="compact", title=title, progress=(0, _ERASED))

    def erase(self) -> Outcome:
        remove_files(self.job.notes["files"])
        # A request that was under way may have stored a file since.
        remove_files(files_of(self.job))
        erase_rows(self.job, self.step, self.step.report)
        return self.pause()

    def compact(self) -> Outcome:
        if reason := compacting.obstacle(self.job):
            return self.wait(reason, "compact", _ERASED)
        compacting.rewrite_database()
        title = Message("Rewriting the database")
        return FanOut(step="pause", count=0, then="finish", title=title, progress=(0.99, 0.99))

    def finish(self) -> Outcome:
        if not compacting.empty_log():
            return self.wait(Message("Waiting for others to finish reading"), "finish", 0.99)
        if remove_files(self.job.notes["files"]):
            reason = Message("Some files are in use. They go once the server has been restarted")
            return self.wait(reason, "finish", 0.99)
        try:
            with upkeep_lock().acquire(timeout=0):
                backups = [path.name for path in backups_holding(self.project)]
        except Timeout:
            return self.wait(Message("Waiting for a backup to end"), "finish", 0.99)
        return Finish(lambda: {"backups": backups})
