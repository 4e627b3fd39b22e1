"""The job that writes the corpus to a file."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from annotator.common.bulk import chunks
from annotator.common.files import in_home
from annotator.exchange.snapshot import MODEL, PERSON, Filters, Snapshot
from annotator.jobs.kinds import Finish, JobKind
from annotator.jobs.models import Job
from annotator.tagging.taggers import tagger_of
from models_engine.formats.writing import write_records
from models_engine.storage import atomic_file
from models_engine.tagger import Tagger
from models_engine.text.records import Record
from models_engine.text.words import words_around


def export_path(job: Job) -> Path:
    return in_home(f"exports/{job.pk}/corpus")


class Export(JobKind):
    name = "export"
    priority = 1

    def start(self) -> Finish:
        params = self.job.params
        snapshot = Snapshot(self.project)
        records = snapshot.records(Filters(**params["filters"]), self.step.report)
        if params["words"]:
            records = _with_words(records, tagger_of(self.project, snapshot.layer.version))
        counts: Counter[str] = Counter()
        path = export_path(self.job)
        draft = path.with_name(str(self.step.row.lease))
        with atomic_file(draft) as stream:
            notes = write_records(
                _counted(records, counts),
                params["format"],
                stream,
                labels=self.project.label_names(with_archived=True),
                title=self.project.name,
            )

        # Not by `reverse`, which would load every page's code into the worker.
        url = f"/api/v1/projects/{self.project.pk}/exports/{self.job.pk}/file/"

        def publish() -> dict[str, object]:
            draft.replace(path)
            return {
                "url": url,
                "bytes": path.stat().st_size,
                "sentences": counts.total(),
                "by_person": counts[PERSON],
                "by_model": counts[MODEL],
                "notes": notes,
            }

        return Finish(publish)

    def clean_up(self) -> None:
        path = export_path(self.job)
        if not self.succeeded:
            shutil.rmtree(path.parent, ignore_errors=True)
            return
        for draft in set(path.parent.iterdir()) - {path}:
            draft.unlink()


def _counted(records: Iterable[Record], counts: Counter[str]) -> Iterator[Record]:
    for record in records:
        counts[record.provenance["tagged_by"]] += 1
        yield record


def _with_words(records: Iterable[Record], tagger: Tagger) -> Iterator[Record]:
    for chunk in chunks(records, 200):
        for record, analysis in zip(chunk, tagger.analyse([r.text for r in chunk]), strict=True):
            record.words = words_around(record.spans, analysis.words, analysis.spans)
            yield record
