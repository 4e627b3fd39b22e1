"""Archives with a file for each document, and the list that says which document each one is."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

from models_engine.formats.export import Export, Loss, to_json
from models_engine.formats.source import Source
from models_engine.messages import Message
from models_engine.text.records import Record

LIST_NAME = "zhuanming-documents.jsonl"
_UNFIT_FOR_FILE_NAME = re.compile(r"[^\w-]+")
_KINDS = {"file": str, "document": str, "document_id": int, "source_file": str, "meta": dict}

Entry = dict[str, Any]


def by_document(records: Iterable[Record]) -> Iterator[Iterator[Record]]:
    previous, number = None, 0

    def number_of(record: Record) -> int:
        nonlocal previous, number
        number += not (previous and record.goes_on(previous))
        previous = record
        return number

    return (parts for _, parts in groupby(records, number_of))


class DocumentList:
    """Names the files so that they sort in the documents' order, on any system."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._count = 0

    def add(self, first: Record, suffix: str) -> str:
        """Gives the name of the file that begins with this record."""
        self._count += 1
        title = _UNFIT_FOR_FILE_NAME.sub("_", (first.document or "").removesuffix(".txt"))[-50:]
        file = f"{self._count:06}-{title}".rstrip("-") + suffix
        values = file, first.document, first.document_id, first.source_file, first.meta
        entry = {key: value for key, value in zip(_KINDS, values, strict=True) if value}
        if first.document_id is not None or first.meta:
            self._lines.append(to_json(entry) + "\n")
        return file

    def write(self, archive: ZipFile) -> None:
        if self._lines:
            archive.writestr(LIST_NAME, "".join(self._lines))


def without_details(first: Record, records: Iterable[Record]) -> Iterator[Record]:
    """Without the metadata that the list holds for their document."""
    return (replace(r, meta={}) if r.meta and r.meta == first.meta else r for r in records)


def write_apart(
    records: Iterable[Record],
    export: Export,
    write: Callable[[Iterable[Record], Export], None],
    suffix: str,
) -> None:
    listed = DocumentList()
    with export.archive() as archive:
        for parts in by_document(records):
            first = next(parts)
            with archive.open(listed.add(first, suffix), "w", force_zip64=True) as member:
                write(without_details(first, chain([first], parts)), replace(export, stream=member))
        listed.write(archive)
    del export.losses[Loss.DOCUMENTS]


def read_list(stream: IO[bytes], source: Source) -> dict[str, Entry]:
    """By `stem_of` the file."""
    entries = {}
    stream.seek(0)
    for number, line in enumerate(stream, 1):
        try:
            entry: Any = json.loads(line) if line.strip() else {"file": ""}
        except (ValueError, RecursionError):
            entry = None
        is_entry = isinstance(entry, dict) and "file" in entry
        if is_entry and all(type(entry[key]) is _KINDS[key] for key in entry.keys() & _KINDS):
            entries[stem_of(entry["file"])] = entry
        else:
            message = Message("This line does not describe a document. Mend or delete the list.")
            replace(source, name=LIST_NAME).problem(number, message)
    return entries


def stem_of(file: str) -> str:
    """brat's two files share it, and it outlasts packing the folder anew."""
    return PurePosixPath(file).stem


def describe(record: Record, entry: Entry) -> None:
    record.document = entry.get("document", record.document)
    record.document_id, record.source_file = entry.get("document_id"), entry.get("source_file", "")
    record.meta = entry.get("meta", {}) | record.meta
