"""Highlights and hints for the sentences that students are about to get."""

from django.db.models import QuerySet

from annotator.annotation.models import Vacancy
from annotator.annotation.selectors import queue_of
from annotator.corpus.models import Sentence
from annotator.jobs.kinds import Finish, StepDone
from annotator.projects.models import Project
from annotator.slow.portions import SlowJob
from annotator.tagging import overlays
from annotator.tagging.drivers import driver_of
from annotator.tagging.models import ModelVersion, OverlayTags, PreparedAnalysis
from annotator.tagging.selectors import live_layer

_LEAST_AHEAD = 0.4
"""With less than this share prepared, it reads on. A class takes as much when it sits down."""


def is_behind(project: Project, version: ModelVersion) -> bool:
    return bool(unprepared(project, version, round(_LEAST_AHEAD * driver_of(version).ahead)))


def unprepared(project: Project, version: ModelVersion, among: int) -> list[int]:
    """Ids of the sentences at the head of the queue that the version has not read, in order."""
    waiting = _shown_with_highlights(project).filter(assignment=None).order_by("priority", "id")
    rows = waiting.values_list("item__sentence", "item__sentence__prepared__version")[:among]
    return list(dict.fromkeys(sentence for sentence, reader in rows if reader != version.pk))


def _shown_with_highlights(project: Project) -> QuerySet[Vacancy]:
    return queue_of(project).filter(item__blind=False)


class ReadAhead(SlowJob):
    suffix = "highlights"

    def work(self) -> StepDone:
        version = overlays.top_overlay(live_layer(self.project))
        if not version or version.engine != self.driver.engine:
            return StepDone()
        if not (ids := unprepared(self.project, version, self.driver.ahead)):
            return StepDone()
        sentences = list(Sentence.objects.filter(pk__in=ids[: self.driver.at_once]))
        analyses = self.tagger(version).analyse([s.text for s in sentences])
        read = list(zip(sentences, analyses, strict=True))
        rows = overlays.overlay_rows(version, [(s, analysis.spans) for s, analysis in read])

        def store() -> None:
            OverlayTags.objects.bulk_create(rows)
            PreparedAnalysis.objects.filter(sentence__in=sentences).delete()
            PreparedAnalysis.objects.bulk_create(overlays.prepared(version, *pair) for pair in read)

        done = self.job.notes["done"] = self.job.notes.get("done", 0) + len(sentences)
        return self.next_portion(self.job.title, done / (done - len(sentences) + len(ids)), store)

    def finish(self) -> Finish:
        return Finish(lambda: {"sentences": self.job.notes.get("done", 0)})

    def clean_up(self) -> None:
        queued = _shown_with_highlights(self.project).values("item__sentence")
        ours = PreparedAnalysis.objects.filter(version__project=self.project)
        ours.exclude(sentence__in=queued).delete()
