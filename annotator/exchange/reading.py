"""Reads an upload in groups of documents, and keeps what there is to say about it."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from annotator.common.files import in_home
from annotator.corpus.assembly import NewDocument, assemble
from annotator.corpus.models import Upload
from annotator.corpus.services import BLOCK_SENTENCES
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport, located
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

_MOST_REPEATS_LISTED = 20


class UploadReader:
    def __init__(self, upload: Upload, on_progress: Callable[[float], None]) -> None:
        self.upload = upload
        self.report = ReadReport()
        self.refusal: Refusal | None = None
        self.repeated_count = 0
        self._repeated: list[Message] = []
        self._known_count = 0
        self._known: list[Message] = []
        self._options = ReadOptions(labels=upload.project.label_names(), **upload.options)
        self._on_progress = on_progress

    def _records(self) -> Iterator[Record]:
        upload = self.upload
        try:
            yield from read_records(
                in_home(upload.path), name=upload.name, options=self._options, report=self.report
            )
        except Refusal as refusal:
            self.refusal = refusal

    def groups(self) -> Iterator[list[NewDocument]]:
        """The good documents, about a block's worth at a time. Look at `refusal` afterwards.

        The next group is read while the caller waits for the database.
        """
        groups = self._groups()
        with closing(groups), ThreadPoolExecutor(1) as thread:
            coming = thread.submit(next, groups, None)
            while group := coming.result():
                self._on_progress(self.report.progress)
                coming = thread.submit(next, groups, None)
                yield group

    def _groups(self) -> Generator[list[NewDocument]]:
        group: list[NewDocument] = []
        sentences = 0
        for document in assemble(self._records()):
            if group and sentences + len(document.sentences) > BLOCK_SENTENCES:
                yield group
                group, sentences = [], 0
            group.append(document)
            sentences += len(document.sentences)
        if group:
            yield group

    def note_repeat(self, document: NewDocument) -> None:
        self.repeated_count += 1
        if len(self._repeated) >= _MOST_REPEATS_LISTED:
            return
        first = document.first
        if self.upload.role == Upload.Role.CORPUS and any(s.spans for s in document.sentences):
            what = Message(
                "“%(text)s…” is there already, so its suggestions are not used. To use them, "
                "undo the earlier import first.",
                text=first.text[:20],
            )
        else:
            what = Message(
                "“%(text)s…” is there already and is not stored again.", text=first.text[:20]
            )
        self._repeated.append(located(first.file, first.line, what))

    def note_known(self, document: NewDocument, count: int) -> None:
        what = Message(
            "Sentences that are there already, not stored again: %(count)s.", count=count
        )
        self._known_count += 1
        if len(self._known) < _MOST_REPEATS_LISTED:
            self._known.append(located(document.first.file, None, what))

    def findings(self) -> dict[str, Any]:
        report = self.report
        return {
            "import": self.upload.pk,
            "format": report.format,
            "encoding": report.encoding,
            "repeated_documents": self.repeated_count,
            "problems": report.problems,
            "problem_count": report.problem_count,
            "notes": report.notes + self._known + self._repeated,
            "note_count": report.note_count + self._known_count + self.repeated_count,
        }
