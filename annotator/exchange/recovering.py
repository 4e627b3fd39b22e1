"""The job that reads from the kept uploads what earlier releases did not store of a document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from annotator.annotation.jobs import CORPUS_LANE
from annotator.common.bulk import chunks
from annotator.corpus.assembly import NewDocument
from annotator.corpus.models import Document, Upload
from annotator.exchange.reading import UploadReader, read_options
from annotator.jobs.kinds import FanOut, Finish, JobKind, StepDone
from models_engine.messages import Message


class RecoverSources(JobKind):
    """In the imports' lane, so that it also sees those that were running during the upgrade."""

    name = "recover-sources"
    runs_when_archived = True
    lane = CORPUS_LANE
    start_share = 0.0

    def start(self) -> FanOut:
        lacking = self.project.uploads.filter(lacks_sources=True)
        ids = self.job.notes["uploads"] = list(lacking.values_list("pk", flat=True))
        title = Message("Reading the files")
        return FanOut(step="recover", count=len(ids), then="finish", title=title, progress=(0, 1))

    def recover(self) -> StepDone:
        uploads = self.project.uploads.filter(pk=self.job.notes["uploads"][self.step.index])
        for upload in uploads.filter(published=True):
            with suppress(FileNotFoundError):  # Lost since, as the doctor reports.
                self._read(upload)
            with self.step.transaction():
                uploads.update(documents_count=upload.documents.filter(part_of=None).count())
        return StepDone(lambda: uploads.update(lacks_sources=False))

    def _read(self, upload: Upload) -> None:
        stored = _Stored(upload)
        reader = UploadReader(upload, read_options(upload, skip_bad=True), self.step.report)
        for documents in reader.groups():
            for changes in chunks(stored.changes_for(documents), 500):
                with self.step.transaction():
                    for pk, fields in changes:
                        Document.objects.filter(pk=pk).update(**fields)

    def finish(self) -> Finish:
        return Finish(lambda: {"imports": len(self.job.notes["uploads"])})


class _Row(NamedTuple):
    pk: int
    name: str
    digest: int
    part_of: int | None


class _Stored:
    """An upload's rows, as the migration has left them."""

    def __init__(self, upload: Upload) -> None:
        self._upload_name = upload.name
        self._by_digest: dict[int, list[_Row]] = defaultdict(list)
        self._by_name: dict[str, list[_Row]] = defaultdict(list)
        for row in map(_Row._make, upload.documents.order_by("-pk").values_list(*_Row._fields)):
            self._by_digest[row.digest].append(row)
            self._by_name[row.name].append(row)
        self._found: set[int] = set()

    def changes_for(self, documents: Iterable[NewDocument]) -> Iterator[tuple[int, dict[str, str]]]:
        """By row. One that shed lines which the project had already is found by its name."""
        for document in documents:
            source = document.source(self._upload_name)
            changes = {} if source == self._upload_name else {"source": source}
            for row in self._by_name.pop(document.first.document or "", ()) if changes else ():
                if row.pk not in self._found:
                    yield row.pk, changes
            if twins := self._by_digest.get(document.digest):
                row, own = twins.pop(), dict(changes)
                self._found.add(row.pk)
                if row.name != document.name and self._is_made_up(row.name):
                    own["name"] = document.name
                if row.part_of and document.first.before != "\n":
                    own["before"] = document.first.before
                if own:
                    yield row.pk, own

    def _is_made_up(self, name: str) -> bool:
        """The migration could only number the rows that were stored."""
        file, _, number = name.rpartition("#")
        return number.isdecimal() and self._upload_name.endswith(file)
