"""Registers the neural tagger with the platform."""

from typing import Any

from annotator.jobs.models import Job
from annotator.neural import selectors, services
from annotator.neural.models import Retagging
from annotator.projects.models import Project
from annotator.slow.services import register
from annotator.tagging.drivers import Driver
from models_engine.neural.extra import ENGINE


class NeuralDriver(Driver):
    engine = ENGINE

    def note_tagging(self, job: Job, seconds: float) -> None:
        Retagging.objects.filter(job=job).update(seconds=seconds)

    def advance(self, project: Project) -> None:
        services.advance(project=project)

    def panel_status(self, project: Project) -> dict[str, Any]:
        return selectors.status(project)


register(NeuralDriver())
