"""Reads an upload in groups of documents."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import fields
from typing import Any

from annotator.common.files import in_home
from annotator.corpus.assembly import NewDocument, assemble
from annotator.corpus.models import Upload
from annotator.corpus.services import BLOCK_SENTENCES
from annotator.exchange import nesting
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport
from models_engine.messages import Refusal
from models_engine.text.records import Record

_FOR_THE_READER = {field.name for field in fields(ReadOptions)}


def read_options(upload: Upload, **more: Any) -> ReadOptions:
    chosen = {name: value for name, value in upload.options.items() if name in _FOR_THE_READER}
    chosen["nesting"] = nesting.layer_to_read(upload)
    return ReadOptions(**chosen | more)


class UploadReader:
    def __init__(
        self, upload: Upload, options: ReadOptions, on_progress: Callable[[float], None]
    ) -> None:
        self.report = ReadReport()
        self.refusal: Refusal | None = None
        self._upload, self._options, self._on_progress = upload, options, on_progress

    def groups(self) -> Iterator[list[NewDocument]]:
        """The good documents, about a block's worth at a time. Look at `refusal` afterwards.

        The next group is read while the caller waits for the database.
        """
        groups = _grouped(assemble(self._records()))
        with closing(groups), ThreadPoolExecutor(1) as thread:
            coming = thread.submit(next, groups, None)
            while group := coming.result():
                self._on_progress(self.report.progress)
                coming = thread.submit(next, groups, None)
                yield group

    def _records(self) -> Iterator[Record]:
        upload = self._upload
        try:
            yield from read_records(
                in_home(upload.path), name=upload.name, options=self._options, report=self.report
            )
        except Refusal as refusal:
            self.refusal = refusal
            for offer in nesting.offer(upload, self.report):
                self.refusal = Refusal("%(first)s\n%(next)s", first=refusal.message, next=offer)


def _grouped(documents: Iterable[NewDocument]) -> Generator[list[NewDocument]]:
    group: list[NewDocument] = []
    sentences = 0
    for document in documents:
        if group and sentences + len(document.sentences) > BLOCK_SENTENCES:
            yield group
            group, sentences = [], 0
        group.append(document)
        sentences += len(document.sentences)
    if group:
        yield group
