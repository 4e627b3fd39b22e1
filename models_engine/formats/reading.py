"""Reads a file of any supported format as records."""

import io
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from models_engine.formats import (
    brat,
    conll,
    delimited,
    doccano,
    document_files,
    inline,
    json_records,
    office,
    offset_lines,
    parallel,
    plain,
    publications,
    segmented,
    webanno,
    words,
)
from models_engine.formats.chapters import cut_at_chapters
from models_engine.formats.checking import Checker
from models_engine.formats.containers import Unpacker, small_file
from models_engine.formats.limits import MAX_FILE_BYTES, MEGABYTE
from models_engine.formats.nesting import LAYERS, UNDECIDED
from models_engine.formats.options import OFFSET_UNITS, SPAN_ENDS, ReadOptions
from models_engine.formats.report import ReadReport
from models_engine.formats.source import Source
from models_engine.formats.tei import events as tei_events
from models_engine.formats.tei import reading as tei
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record


class Format(NamedTuple):
    title: Message
    read: Callable[[Source], Iterator[Record]]
    recognises: Callable[[Source], bool] = lambda source: False
    """Left out where the reader of another row tells this format from its own."""


def _read_objects(source: Source) -> Iterator[Record]:
    """Label Studio and others save the same objects as a table, too."""
    is_table = not json_records.recognises(source) and delimited.recognises(source)
    return delimited.read(source) if is_table else json_records.read(source)


def _read_tags(source: Source) -> Iterator[Record]:
    return parallel.read(source) if parallel.recognises(source) else _read_objects(source)


# The first that fits wins, so the formats that are surest of their signs come first.
_TABLE = {
    "jsonl": Format(Message("JSON lines"), _read_objects, json_records.recognises),
    "tei": Format(Message("TEI P5"), tei.read, tei_events.recognises),
    "spans": Format(Message("JSON with spans (CMeEE, CCKS, UIE and others)"), _read_objects),
    "doccano": Format(Message("doccano"), _read_objects),
    "label-studio": Format(Message("Label Studio"), _read_objects),
    "cluener": Format(Message("CLUENER"), _read_objects),
    "huggingface": Format(
        Message("Tokens with tags (Hugging Face, or lines of tags)"),
        _read_tags,
        parallel.recognises,
    ),
    "brat": Format(Message("brat"), brat.read, brat.recognises),
    "webanno": Format(Message("WebAnno TSV 3 (INCEpTION)"), webanno.read, webanno.recognises),
    "html": Format(Message("Web page or EPUB"), publications.read_page, publications.is_page),
    "subtitles": Format(
        Message("Subtitles"), publications.read_subtitles, publications.are_subtitles
    ),
    "ccks": Format(
        Message("CCKS 2017 file pairs"), offset_lines.read_pair, offset_lines.has_original
    ),
    "chip": Format(
        Message("Spans after bars (CHIP)"), offset_lines.read_bars, offset_lines.has_bars
    ),
    "conll": Format(Message("CoNLL"), conll.read, conll.recognises),
    "table": Format(Message("Table (CSV, TSV, Excel)"), delimited.read, delimited.recognises),
    "words": Format(
        Message("Words with tags (Peking University, MSRA)"), words.read, words.recognises
    ),
    "inline": Format(
        Message("Marks in the text (Boson, GuNER, YEDDA, XML)"), inline.read, inline.recognises
    ),
    "brackets": Format(Message("Entities in brackets"), inline.read),
    "segmented": Format(Message("Words separated by spaces"), segmented.read, segmented.recognises),
    "text": Format(Message("Plain text"), plain.read, lambda source: True),
}
FORMATS = {name: _TABLE[name].title for name in ("text", "table", *_TABLE)}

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
    "XML": rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|TEI)\b",
}
_KNOWN_XML = (tei_events.recognises, publications.is_page, inline.is_tagged_xml)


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
        files = unpacker.folder(path, whole) if path.is_dir() else unpacker.files(whole)
        records = _passing(_of_all(files), checker)
        yield from cut_at_chapters(records) if options.chapters else records
    checker.finish()
    report.progress = 1.0
    if report.problems and not (options.skip_bad and report.record_count):
        raise report.refusal()
    if not report.record_count:
        raise whole.refusal(None, Message("The file holds no text."))


def _passing(records: Iterable[tuple[Record, Source]], checker: Checker) -> Iterator[Record]:
    for record, source in records:
        if checker.passes(record, source):
            source.report.record_count += 1
            source.reading.record_count += 1
            yield record


def _check(options: ReadOptions) -> None:
    for value, choices in (
        (options.format, FORMATS),
        (options.offset_unit, OFFSET_UNITS),
        (options.span_end, SPAN_ENDS),
        (options.nesting, (*LAYERS, UNDECIDED)),
    ):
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


def _of_all(files: Iterable[tuple[str, Source]]) -> Iterator[tuple[Record, Source]]:
    annotators = doccano.Annotators()
    for kind, file in files:
        pairs = (
            office.read_workbook(file)
            if kind == "workbook"
            else zip(_records(kind, file), repeat(file))
        )
        for record, source in pairs:
            record.file = source.name
            if source.listed_as:
                document_files.describe(record, source.listed_as)
            if not annotators.holds(record, source):
                yield record, source
    yield from annotators.chosen()


def _records(kind: str, source: Source) -> Iterator[Record]:
    reading = source.reading = source.report.begin(source.name)
    if kind == "book":
        reading.format = "html"
        return publications.read_book(source)
    if kind == "document":
        source = office.text_of_document(source)
    elif unsupported := _unsupported(source):
        source.problem(None, unsupported)
        return iter(())
    recognised = (name for name, format in _TABLE.items() if format.recognises(source))
    reading.format = source.options.format or next(recognised)
    return _TABLE[reading.format].read(source)


def _unsupported(source: Source) -> Message | None:
    head = source.head(300)
    kind = next((kind for kind, magic in _UNSUPPORTED.items() if re.match(magic, head)), None)
    if kind is None or (
        kind == "XML" and (source.options.format or any(knows(source) for knows in _KNOWN_XML))
    ):
        return None
    return Message(
        "%(kind)s files cannot be read. Save the text as .txt, .docx, .xlsx, .csv or JSON lines, "
        "and pack several files as .zip.",
        kind=kind,
    )
