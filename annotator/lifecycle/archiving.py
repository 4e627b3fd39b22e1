"""Putting a project away, and bringing it back. `projects.access` keeps it read-only meanwhile."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.jobs.kinds import JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import cancel
from annotator.projects import audit
from annotator.projects.models import Project
from annotator.slow import services as slow
from annotator.training import services as training
from annotator.training.desk_training import review_desk_model
from annotator.training.publishing import RefreshHighlights, Rescore
from annotator.training.run import TrainingRun
from annotator.training.surveying import SurveyText, survey_again
from models_engine.messages import Message


@transaction.atomic
def set_archived(*, project: Project, user: User, archived: bool) -> None:
    project.lock()
    project.refresh_from_db(fields=["archived_at"])
    since = project.archived_at
    if archived == project.archived:
        return
    project.archived_at = timezone.now() if archived else None
    project.save(update_fields=["archived_at"])
    if archived:
        audit.record(project, user, Message("Archived the project."))
        # The newest first, so that none is let into a lane that another has just left.
        for job in project.jobs.filter(state__in=Job.UNFINISHED):
            if JobKind.by_name[job.kind].stops_when_archived():
                cancel(job=job, user=user)
    else:
        audit.record(project, user, Message("Brought the project back from the archive."))
        stopped = project.jobs.filter(state=Job.State.CANCELLED, finished_at__gte=since)
        catch_up(project, set(stopped.filter(created_by=None).values_list("kind", flat=True)))


def catch_up(project: Project, stopped: Collection[str]) -> None:
    """Starts again what the project had begun by itself. `stopped` are the kinds of those jobs."""
    if RefreshHighlights.name in stopped:
        training.refresh_highlights(project=project, user=None)
    if Rescore.name in stopped:
        training.rescore(project=project)
    if SurveyText.name in stopped:
        survey_again(project)
    if TrainingRun.name in stopped:
        training.train_if_possible(project=project)
    review_desk_model(project=project)
    slow.read_ahead(project=project)
