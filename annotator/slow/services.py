"""Asking for a slow tagger's work."""

from django.contrib.auth.models import User

from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.slow.portions import SlowJob
from annotator.slow.reading_ahead import ReadAhead, is_behind, reader_of
from annotator.slow.scoring import Scores
from annotator.slow.tagging import Tagging
from annotator.tagging.drivers import Driver
from annotator.tagging.models import ModelVersion
from annotator.training.selectors import versions_of
from models_engine.messages import Message


def register(driver: Driver, *own_kinds: type[SlowJob]) -> None:
    Driver.by_engine[driver.engine] = driver
    kinds: list[type[SlowJob]] = [ReadAhead, Scores, Tagging, *own_kinds]
    for kind in kinds:
        names = {"name": kind.name_for(driver.engine), "lane": kind.lane_for(driver.engine)}
        type(kind.__name__, (kind,), names | {"driver": driver})  # `JobKind` lists its subclasses.


def follow_scores(*, project: Project) -> None:
    for engine, driver in Driver.by_engine.items():
        if not (newest := versions_of(project, engine).exclude(path="").first()):
            driver.advance(project)
        elif driver.can_work(project):
            title = Message("Score %(model)s", model=newest.name)
            enqueue(Scores.of(engine), project=project, user=None, title=title, merge=True)


def read_ahead(*, project: Project) -> None:
    if (version := reader_of(project)) and is_behind(project, version):
        title = Message("Highlight the students' next sentences")
        enqueue(ReadAhead.of(version.engine), project=project, user=None, title=title, merge=True)


def advance(*, project: Project) -> None:
    read_ahead(project=project)
    for driver in Driver.by_engine.values():
        driver.advance(project)


def tag_more(*, version: ModelVersion, user: User | None, teaches: bool, **limit: float) -> Job:
    """The `limit` is `seconds` or `characters`."""
    title = (
        Message("Label a sample with %(model)s, to teach the quick models", model=version.name)
        if teaches
        else Message("Re-tag the most doubtful sentences with %(model)s", model=version.name)
    )
    params = {"version": version.number, "teaches": teaches} | limit
    kind = Tagging.of(version.engine)
    return enqueue(kind, project=version.project, user=user, title=title, params=params)
