"""Reads a file of any supported format as records."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from models_engine.formats import conll, json_records, json_values, plain
from models_engine.formats.checking import Checker
from models_engine.formats.options import ReadOptions
from models_engine.formats.report import ReadReport
from models_engine.formats.source import Source
from models_engine.messages import Message
from models_engine.text.records import Record

FORMATS = {
    "text": Message("Plain text"),
    "conll": Message("CoNLL"),
    "jsonl": Message("JSON lines"),
}


def read_records(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    report: ReadReport | None = None,
) -> Iterator[Record]:
    """The file's good records, streamed. `name` is what messages call the file.

    If any record is bad, a `Refusal` follows the last good one, unless `options.skip_bad`.
    So nothing may be stored or printed for good before the iterator is exhausted.
    """
    report = ReadReport() if report is None else report
    checker = Checker(options, report)
    with Path(path).open("rb") as stream:
        source = Source(name or Path(path).name, stream, options, report)
        if json_values.recognises(source):
            report.format, records = "jsonl", json_records.read(source)
        elif conll.recognises(source):
            report.format, records = "conll", conll.read(source)
        else:
            report.format, records = "text", plain.read(source)
        for record in records:
            record.file = source.name
            if checker.passes(record):
                report.record_count += 1
                yield record
    report.progress = 1.0
    if report.problems and not (options.skip_bad and report.record_count):
        raise report.refusal()
    if not report.record_count:
        raise source.refusal(None, Message("The file holds no text."))
