"""Highlights and hints for the sentences that students are about to get."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotator.annotation.models import Vacancy
from annotator.annotation.selectors import queue_of
from annotator.corpus.models import Sentence
from annotator.jobs.kinds import Finish, StepDone
from annotator.projects.models import Project
from annotator.slow.portions import SlowJob, count_within
from annotator.tagging import overlays
from annotator.tagging.drivers import driver_of
from annotator.tagging.models import ModelVersion, OverlayTags, PreparedAnalysis
from annotator.tagging.selectors import live_layer
from annotator.tagging.taggers import has_files
from models_engine.tagger import Analysis, attempt

_LEAST_AHEAD = 0.4
"""With less than this share prepared, it reads on. A class takes as much when it sits down."""
_MOST_IN_A_STEP, _SECONDS_IN_A_STEP = 40, 10


def reader_of(project: Project) -> ModelVersion | None:
    """The best of the slow versions whose tags are shown that can tag now."""
    for overlay in live_layer(project).overlays:
        version = project.versions.get(pk=overlay["version"])
        if has_files(version.path) and driver_of(version).can_work(project):
            return version
    return None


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
        version = reader_of(self.project)
        if not version or version.engine != self.driver.engine:
            return StepDone()
        if not (ids := unprepared(self.project, version, self.driver.ahead)):
            return StepDone()
        by_id = Sentence.objects.in_bulk(ids[:_MOST_IN_A_STEP])
        sentences = [by_id[pk] for pk in ids[:_MOST_IN_A_STEP]]
        sentences = sentences[
            : count_within(_SECONDS_IN_A_STEP, version, [s.text for s in sentences])
        ]
        read = list(zip(sentences, self._analyses(version, sentences), strict=True))
        rows = overlays.overlay_rows(version, [(s, found.spans) for s, found in read if found])

        def store() -> None:
            OverlayTags.objects.bulk_create(rows)
            PreparedAnalysis.objects.filter(sentence__in=sentences).delete()
            # Also those without an answer, or they would be asked about again and again.
            PreparedAnalysis.objects.bulk_create(
                overlays.prepared(version, s, found or Analysis([])) for s, found in read
            )

        done = self.job.notes["done"] = self.job.notes.get("done", 0) + len(sentences)
        return self.next_portion(self.job.title, done / (done - len(sentences) + len(ids)), store)

    def _analyses(
        self, version: ModelVersion, sentences: list[Sentence]
    ) -> Sequence[Analysis | None]:
        tagger, texts = self.tagger(version), [sentence.text for sentence in sentences]
        if version.kind.confidence:
            return tagger.analyse(texts)
        return [None if spans is None else Analysis(spans) for spans in attempt(tagger, texts)]

    def finish(self) -> Finish:
        return Finish(lambda: {"sentences": self.job.notes.get("done", 0)})

    def clean_up(self) -> None:
        queued = _shown_with_highlights(self.project).values("item__sentence")
        ours = PreparedAnalysis.objects.filter(version__project=self.project)
        ours.exclude(sentence__in=queued).delete()
