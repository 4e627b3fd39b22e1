"""Reads a file of any supported format as records."""

import io
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from models_engine.formats import (
    brackets,
    brat,
    conll,
    delimited,
    json_records,
    office,
    plain,
    segmented,
    words,
)
from models_engine.formats.checking import Checker
from models_engine.formats.containers import Unpacker, small_file
from models_engine.formats.limits import MAX_FILE_BYTES, MEGABYTE
from models_engine.formats.options import OFFSET_UNITS, ReadOptions
from models_engine.formats.report import ReadReport
from models_engine.formats.source import Source
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

FORMATS = {
    "text": Message("Plain text"),
    "segmented": Message("Words separated by spaces"),
    "table": Message("Table (CSV, TSV, Excel)"),
    "jsonl": Message("JSON lines"),
    "conll": Message("CoNLL"),
    "words": Message("Words with tags (Peking University, MSRA)"),
    "brackets": Message("Entities in brackets"),
    "doccano": Message("doccano"),
    "label-studio": Message("Label Studio"),
    "brat": Message("brat"),
    "cluener": Message("CLUENER"),
    "huggingface": Message("Hugging Face tokens"),
}

_READERS: dict[str, Callable[[Source], Iterator[Record]]] = {
    "text": plain.read,
    "segmented": segmented.read,
    "table": delimited.read,
    "conll": conll.read,
    "words": words.read,
    "brackets": brackets.read,
    "brat": brat.read,
}

# The first that fits wins, so the formats that are surest of their signs come first.
_RECOGNISERS: list[tuple[str, Callable[[Source], bool]]] = [
    ("jsonl", json_records.recognises),
    ("brat", brat.recognises),
    ("conll", conll.recognises),
    ("table", delimited.recognises),
    ("words", words.recognises),
    ("brackets", brackets.recognises),
    ("segmented", segmented.recognises),
]

_UNSUPPORTED = {
    "PDF": rb"%PDF-",
    "Word/Excel 97-2003": rb"\xd0\xcf\x11\xe0",
    "RTF": rb"\{\\rtf",
    "RAR": rb"Rar!\x1a",
    "7z": rb"7z\xbc\xaf",
    "tar": rb"(?s).{257}ustar[\x00 ]",
    "Parquet": rb"PAR1\x15",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "HTML": rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)",
    "XML": rb"(?:\xef\xbb\xbf)?<\?xml ",
}


def read_records(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    report: ReadReport | None = None,
    most_unpacked_bytes: int = MAX_FILE_BYTES,
) -> Iterator[Record]:
    """The good records of a file or folder, streamed.

    `name` is what the user calls an uploaded file. Only without it are the files beside the path
    looked at, for brat's pairs and a dataset's tag names.

    If any record is bad, a `Refusal` follows the last good one, unless `options.skip_bad`.
    So nothing may be stored or printed for good before the iterator is exhausted.
    """
    _check(options)
    path, report = Path(path), ReadReport() if report is None else report
    checker = Checker(options, report)
    if name is None and path.suffix == ".txt" and options.format in (None, "", "brat"):
        path = path.with_suffix(".ann") if path.with_suffix(".ann").is_file() else path
    with ExitStack() as stack:
        whole = Source(name or path.name, _seekable(path, stack), options, report)
        if whole.size > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // MEGABYTE
            raise whole.refusal(
                None, Message("A file may have %(limit)s MB. Split it.", limit=limit)
            )
        if name is None:
            whole.neighbour = partial(_beside, path, whole)
        unpacker = Unpacker(whole.size, most_unpacked_bytes)
        for kind, source in (
            unpacker.folder(path, whole) if path.is_dir() else unpacker.files(whole)
        ):
            for record in _records(kind, source):
                record.file = record.file or source.name
                if checker.passes(record, source.span_lines):
                    report.record_count += 1
                    yield record
    report.progress = 1.0
    if report.problems and not (options.skip_bad and report.record_count):
        raise report.refusal()
    if not report.record_count:
        raise whole.refusal(None, Message("The file holds no text."))


def _check(options: ReadOptions) -> None:
    for value, choices in ((options.format, FORMATS), (options.offset_unit, OFFSET_UNITS)):
        if value and value not in choices:
            raise Refusal(
                "“%(value)s” is not one of: %(choices)s.", value=value, choices=", ".join(choices)
            )
    try:
        "text".encode(options.encoding or "utf_8")
    except (LookupError, ValueError):
        raise Refusal(
            "“%(name)s” is not an encoding. The usual ones are utf-8, gb18030, big5 and utf-16.",
            name=str(options.encoding),
        ) from None


def _seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    if path.is_dir():
        return io.BytesIO()
    stream = stack.enter_context(path.open("rb"))
    if stream.seekable():
        return stream
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _beside(path: Path, source: Source, name: str) -> Source | None:
    if not (path.parent / name).is_file():
        return None
    with (path.parent / name).open("rb") as stream:
        return small_file(name, stream, source)


def _records(kind: str, source: Source) -> Iterator[Record]:
    if kind == "workbook":
        source.report.format = "table"
        return office.read_workbook(source)
    if kind == "document":
        source = office.text_of_document(source)
    elif unsupported := _unsupported(source):
        source.problem(None, unsupported)
        return iter(())
    recognised = (name for name, recognises in _RECOGNISERS if recognises(source))
    name = source.report.format = source.options.format or next(recognised, "text")
    if (
        name not in _READERS
        and not json_records.recognises(source)
        and delimited.recognises(source)
    ):
        return delimited.read(source)
    return _READERS.get(name, json_records.read)(source)


def _unsupported(source: Source) -> Message | None:
    head = source.head(300)
    kind = next((kind for kind, magic in _UNSUPPORTED.items() if re.match(magic, head)), None)
    if kind is None or (kind in ("HTML", "XML") and source.options.format):
        return None
    return Message(
        "%(kind)s files cannot be read. Save the text as .txt, .docx, .xlsx, .csv or JSON lines, "
        "and pack several files as .zip.",
        kind=kind,
    )
