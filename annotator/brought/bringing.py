"""The job that makes a brought model ready and puts it live, and taking one away again."""

import shutil
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from annotator.brought.drivers import BroughtDriver
from annotator.common.files import in_home
from annotator.jobs.kinds import Finish, StepDone
from annotator.jobs.models import Job
from annotator.jobs.services import cancel
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.slow.portions import SlowJob
from annotator.slow.scoring import choose_overlays
from annotator.tagging.models import BROUGHT, Highlighting, ModelVersion
from annotator.tagging.selectors import live_layer
from annotator.tagging.services import publish_overlays
from annotator.training.models import System
from annotator.training.retiring import remove_files, retire


class Bring(SlowJob):
    suffix = "bring"
    driver: ClassVar[BroughtDriver]

    @property
    def _path(self) -> str:
        return f"models/{self.job.pk}/{self.driver.engine}"

    def work(self) -> StepDone:
        folder = in_home(self._path)
        shutil.rmtree(folder, ignore_errors=True)
        terms = self.job.params | {"label_map": naming.active().named(self.job.params["label_map"])}
        details = self.driver.prepare(self.project, terms, folder, self.step.report)
        return StepDone(lambda: self._store(details))

    def _store(self, details: dict[str, Any]) -> None:
        assert self.job.created_by is not None
        if earlier := self.driver.version(self.project):
            others = unfinished_jobs(self.project, earlier.engine).exclude(kind=self.job.kind)
            withdraw(earlier, list(others), self.job.created_by)
        version = self.project.versions.create(
            number=self.project.versions.aggregate(last=Max("number", default=0))["last"] + 1,
            engine=self.driver.engine,
            path=self._path,
            job=self.job,
            published=True,
            details=details | {"settings": {"labels": details["labels"], "method": BROUGHT}},
            seed_sentences=0,
            seed_characters=0,
        )
        version.systems.create(
            project=self.project, kind=System.Kind.VERSION, name=version.name, path=version.path
        )

    def finish(self) -> Finish:
        version = self.job.versions.get()
        chosen = choose_overlays(self, newcomer=version.name)
        facts = {"model": version.name, "label_map": version.details["label_map"]}
        return Finish(lambda: chosen.publish() | facts)

    def clean_up(self) -> None:
        if not self.job.versions.exists():
            shutil.rmtree(in_home(self._path).parent, ignore_errors=True)


def unfinished_jobs(project: Project, engine: str) -> QuerySet[Job]:
    return project.jobs.filter(kind__startswith=f"{engine}-", state__in=Job.UNFINISHED)


def withdraw(version: ModelVersion, jobs: list[Job], user: User) -> None:
    """Its tags, files and `jobs` go; its last scores stay. Call with the project locked."""
    project = version.project
    for job in jobs:
        cancel(job=job, user=user)
    Highlighting.objects.filter(pinned=version).update(pinned=None)
    folders = retire(version)
    publish_overlays(project, live_layer(project).overlays)
    transaction.on_commit(lambda: remove_files(project, folders), robust=True)
