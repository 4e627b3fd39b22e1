"""The consistency report: the job that makes it, and reading the latest one."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from annotator.annotation.models import Item, Purpose, Revision
from annotator.annotation.selectors import Labelled, labelled, labelled_sentences
from annotator.annotation.splits import teaching_items
from annotator.common.bulk import chunks, delete_gradually
from annotator.jobs.kinds import FanOut, Finish, JobKind, StepDone
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects.models import Project
from annotator.projects.shown_names import shown_name
from annotator.quality.cases import excerpt
from annotator.quality.models import Doubt, Report, Variation
from annotator.tagging.taggers import lexicon_of
from models_engine.messages import Message, Refusal
from models_engine.method.consistency import Usage, strong_doubts, varying_strings
from models_engine.method.inputs import LEAST_ENTITIES, LEAST_SENTENCES
from models_engine.tagger import Analysis
from models_engine.text.spans import spans_from_json, spans_to_json

FOLDS = 5
MOST_STRINGS = 2_000


def start_report(*, project: Project, user: User, doubts: bool) -> Job:
    title, params = Message("Consistency report"), {"doubts": doubts}
    return enqueue(MakeReport, project=project, user=user, title=title, params=params, merge=True)


class MakeReport(JobKind):
    name = "consistency"
    lane = "consistency"
    priority = 3
    trains = True
    start_share = 0.05

    def start(self) -> FanOut:
        sentences = [s for purpose in Purpose for s in labelled_sentences(self.project, purpose)]
        if not sentences:
            raise Refusal("No sentence is corrected yet, so there is nothing to compare.")
        usages = varying_strings([sentence.record for sentence in sentences])
        rows = [
            Variation(job=self.job, text=usage.text, ways=_ways(usage, sentences))
            for usage in usages[:MOST_STRINGS]
        ]
        seeds = self._seeds()
        entities = sum(len(seed.record.spans) for seed in seeds)
        enough = len(seeds) >= FOLDS * LEAST_SENTENCES and entities >= FOLDS * LEAST_ENTITIES
        folds = FOLDS if self.job.params["doubts"] and enough else 0
        self.job.notes = {"sentences": len(sentences), "strings": len(usages), "folds": folds}
        return FanOut(
            lambda: Variation.objects.bulk_create(rows),
            step="judge_fold",
            count=folds,
            then="publish",
            title=Message("Asking models that never saw the corrections"),
            progress=(self.start_share, 0.99),
        )

    def _seeds(self) -> list[Labelled]:
        seeds = labelled(self.project, teaching_items(self.project))
        return sorted(seeds, key=lambda seed: seed.place)

    def judge_fold(self) -> StepDone:
        """Folds go by the text, so that a model has seen no copy of what it judges."""
        # The web server imports this module, and has no use for the training kernels.
        from models_engine.crf.training import train_crf
        from models_engine.nesting.training import outer_layer, with_inner

        seeds = self._seeds()
        judged = [seed for seed in seeds if seed.fingerprint % FOLDS == self.step.index]
        learnt = [seed.record for seed in seeds if seed.fingerprint % FOLDS != self.step.index]
        if not (judged and learnt):
            return StepDone()
        lexicon = lexicon_of(self.project)
        labels = self.project.label_names()
        outer = train_crf(
            outer_layer(learnt, labels),
            lexicon,
            labels,
            report=lambda done: self.step.report(0.7 * done),
        )
        tagger = with_inner(outer, learnt, lexicon, lambda done: self.step.report(0.7 + 0.2 * done))
        rows: list[Doubt] = []
        for done, chunk in enumerate(parts := list(chunks(judged, 200))):
            self.step.report(0.9 + 0.1 * done / len(parts))
            rows += self._doubts(chunk, tagger.analyse([seed.record.text for seed in chunk]))
        return StepDone(lambda: Doubt.objects.bulk_create(rows))

    def _doubts(self, seeds: list[Labelled], analyses: list[Analysis]) -> Iterator[Doubt]:
        answers = Revision.objects.filter(
            pk__in=[seed.revision_id for seed in seeds], assignment__isnull=False
        )
        shown = {
            pk: spans_from_json(spans)
            for pk, spans in answers.values_list("pk", "assignment__shown")
        }
        for seed, analysis in zip(seeds, analyses, strict=True):
            record, highlights = seed.record, shown.get(seed.revision_id)
            for doubt in strong_doubts(record.spans, analysis, highlights, record.unchecked):
                fields = doubt._asdict() | {"preferred": spans_to_json(doubt.preferred)}
                yield Doubt(job=self.job, revision_id=seed.revision_id, **fields)

    def publish(self) -> Finish:
        notes = self.job.notes

        def replace_the_last() -> dict[str, Any]:
            self.project.reports.all().delete()
            report = self.project.reports.create(
                job=self.job, sentences=notes["sentences"], folds=notes["folds"]
            )
            return notes | {"doubts": open_doubts(report).count()}

        return Finish(replace_the_last)

    def clean_up(self) -> None:
        for rows in (Variation.objects.all(), Doubt.objects.all()):
            delete_gradually(rows.filter(job__project=self.project, job__report=None))


def _ways(usage: Usage, sentences: list[Labelled]) -> list[dict[str, Any]]:
    def example(sentence: Labelled, start: int) -> dict[str, Any]:
        text, spans = sentence.record.text, sentence.record.spans
        shown = excerpt(text, spans, start, start + len(usage.text))
        return {"sentence": sentence.sentence_id, **shown}

    return [
        {
            **way._asdict(),
            "count": count,
            "examples": [example(sentences[index], start) for index, start in usage.examples[way]],
        }
        for way, count in usage.counts.most_common()
    ]


def last_report_job(project: Project) -> Job | None:
    return project.jobs.filter(kind=MakeReport.name).first()


def latest_report(project: Project) -> Report | None:
    return project.reports.last()


def variations(report: Report | None) -> QuerySet[Variation]:
    return Variation.objects.filter(job=report.job_id if report else None)


def open_doubts(report: Report | None) -> QuerySet[Doubt]:
    """A doubt lapses once its sentence is changed or adjudicated."""
    standing = Doubt.objects.filter(
        job=report.job_id if report else None,
        revision__item__current=F("revision"),
        revision__item__status=Item.Status.CORRECTED,
    )
    return standing.select_related("revision__item__sentence", "revision__author")


def describe_doubt(doubt: Doubt) -> dict[str, Any]:
    sentence = doubt.revision.item.sentence
    return {
        "sentence": sentence.pk,
        "author": shown_name(doubt.revision.author),
        "strength": round(doubt.strength, 3),
        "left_as_shown": doubt.left_as_shown,
        "given": excerpt(sentence.text, doubt.revision.tags, doubt.start, doubt.end),
        "preferred": excerpt(
            sentence.text, spans_from_json(doubt.preferred), doubt.start, doubt.end
        ),
    }
