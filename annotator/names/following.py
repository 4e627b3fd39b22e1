"""Who does the counting: whoever asks, if it is quick, and otherwise a job."""

from datetime import timedelta

from annotator.corpus.selectors import corpus_size
from annotator.jobs.kinds import FanOut, Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.names import comparing, counting
from annotator.projects.models import Project
from models_engine.messages import Message

PAGE_SECONDS = 0.5
"""How long a page counts before it shows what it has."""

_QUICK_TO_COUNT = 200_000
_QUICK_TO_COMPARE = 50_000
"""Both in characters."""
_STEP_SECONDS = 5


def bring_up_to_date(project: Project, seconds: float) -> bool:
    """Whether the counts are right. In a large project the disagreements follow a little later."""
    is_counted = counting.catch_up(project, seconds)
    if is_counted and not comparing.is_outdated(project):
        return True
    if is_counted and comparing.characters_read(project) <= _QUICK_TO_COMPARE:
        comparing.compare(project)
    elif not project.jobs.filter(kind=CountNames.name, state__in=Job.UNFINISHED).exists():
        _start(project)
    return is_counted


def count_ahead(*, project: Project) -> None:
    """So that whoever next opens the names of a large project need not wait."""
    if corpus_size(project)["characters"] > _QUICK_TO_COUNT and counting.is_behind(project):
        _start(project)


def _start(project: Project) -> None:
    enqueue(CountNames, project=project, user=None, title=Message("Count the names"), merge=True)


class CountNames(JobKind):
    name = "count-names"
    runs_when_archived = True
    lane = "names"
    priority = 9
    start_share = 0.0
    delay = timedelta(seconds=2)

    def start(self) -> FanOut | Finish:
        """Short steps, one after another, so that any other job can get in between."""
        if not counting.catch_up(self.project, _STEP_SECONDS, self.step.transaction):
            done = counting.share_counted(self.project)
            return FanOut(
                step="start", count=0, then="start", title=self.job.title, progress=(done, done)
            )
        if comparing.is_outdated(self.project):
            comparing.compare(self.project, self.step.transaction)
        return Finish(lambda: {"names": sum(counting.index_of(self.project).sizes.values())})
