"""The job that writes the corpus to a file."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from annotator.annotation.tags import PERSON
from annotator.common.bulk import chunks
from annotator.entities.selectors import register_of
from annotator.exchange.export_files import export_path, summary_of
from annotator.exchange.filtering import Filters, sure_enough
from annotator.exchange.snapshot import EXPORT_JOB, Snapshot
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.planning.gauging import Gauge
from annotator.planning.judging import Sieve
from annotator.projects.models import Project
from annotator.tagging.taggers import tagger_of
from models_engine.formats.links import MODEL
from models_engine.formats.writing import WITHOUT_DOCUMENTS, write_records, writer_for
from models_engine.messages import Message, Refusal
from models_engine.storage import atomic_file
from models_engine.tagger import Tagger
from models_engine.text.records import Record
from models_engine.text.spans import INNER
from models_engine.text.words import words_around

_UNCHECKED = "unchecked"


def start_export(
    *,
    project: Project,
    user: User,
    format: str,
    words: bool = False,
    nesting: str = "",
    by_document: bool = False,
    **filters: Any,
) -> Job:
    title = Message("Export: %(format)s", format=writer_for(format, nesting).title)
    params = {"format": format, "words": words or format == "words", "filters": filters}
    params["nesting"] = nesting
    params["by_document"] = by_document and format in WITHOUT_DOCUMENTS
    return enqueue(Export, project=project, user=user, title=title, params=params)


class Export(JobKind):
    name = EXPORT_JOB
    runs_when_archived = True
    priority = 1

    def _sieve(self, snapshot: Snapshot) -> Sieve | None:
        if not (least := Filters(**self.job.params["filters"]).min_confidence):
            return None
        version = snapshot.layer.version
        model = tagger_of(self.project, version) if version else None
        return partial(sure_enough, least=least, model=model)

    def _records(self, snapshot: Snapshot) -> Iterable[Record]:
        params = self.job.params
        filters = Filters(**params["filters"])
        records: Iterable[Record] = snapshot.records(filters.domains, self.step.report)
        if filters.tagged_by or filters.sets:
            records = filter(filters.admit, records)
        if sieve := self._sieve(snapshot):
            records = sieve(records)
        if params["words"]:
            records = _with_words(records, tagger_of(self.project, snapshot.layer.version))
        return records

    def start(self) -> Finish:
        params, snapshot = self.job.params, Snapshot(self.project)
        gauge = Gauge(self.project, snapshot.layer)
        records = gauge.watching(self._records(snapshot))
        counts: Counter[str] = Counter()
        path = export_path(self.job.pk)
        draft = path.with_name(str(self.step.row.lease))
        with atomic_file(draft) as stream:
            notes = write_records(
                _counted(records, counts),
                params["format"],
                stream,
                labels=self.project.label_names(with_archived=True),
                title=self.project.name,
                register=register_of(self.project),
                nesting=params.get("nesting"),
                by_document=params.get("by_document", False),
            )
        if not counts[PERSON] + counts[MODEL]:
            if any(params["filters"].values()):
                raise Refusal("No sentence passes these filters, so there is nothing to export.")
            raise Refusal("The corpus has no sentence yet, so there is nothing to export.")
        estimate = gauge.estimate(self._sieve(snapshot))

        def publish() -> dict[str, object]:
            draft.replace(path)
            facts = {
                "bytes": path.stat().st_size,
                "by_person": counts[PERSON],
                "by_model": counts[MODEL],
                "notes": [*notes, *_notes(counts)],
                "estimate": estimate,
            }
            file = self.project.exports.create(job=self.job, format=params["format"], **facts)
            facts |= {"filters": file.filters, "summary": summary_of(file)}
            return facts | {"url": file.url, "sentences": counts[PERSON] + counts[MODEL]}

        return Finish(publish)

    def clean_up(self) -> None:
        path = export_path(self.job.pk)
        if not self.succeeded:
            shutil.rmtree(path.parent, ignore_errors=True)
            return
        for draft in set(path.parent.iterdir()) - {path}:
            draft.unlink()


def _counted(records: Iterable[Record], counts: Counter[str]) -> Iterator[Record]:
    for record in records:
        counts[record.provenance["tagged_by"]] += 1
        if record.unchecked_labels:
            counts[_UNCHECKED] += 1
        counts[INNER] += record.unchecked_inner
        yield record


def _notes(counts: Counter[str]) -> Iterator[Message]:
    if counts[INNER]:
        yield Message(
            "Sentences that people read without looking for inner spans: %(count)s. In seeds a "
            "model may have filled those in; dev and test sentences lack them.",
            count=counts[INNER],
        )
    if counts[_UNCHECKED]:
        yield Message(
            "Sentences that people read before one of the labels was added: %(count)s. In seeds "
            "a model has filled that label in; dev and test sentences lack it.",
            count=counts[_UNCHECKED],
        )


def _with_words(records: Iterable[Record], tagger: Tagger) -> Iterator[Record]:
    """A file's own words stay."""
    for chunk in chunks(records, 200):
        bare = [record for record in chunk if record.words is None]
        for record, analysis in zip(bare, tagger.analyse([r.text for r in bare]), strict=True):
            record.words = words_around(record.spans, analysis.words, analysis.spans)
        yield from chunk
