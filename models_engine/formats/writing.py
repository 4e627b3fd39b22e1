"""Writes records in any supported format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, NamedTuple

from models_engine.formats import (
    brackets,
    brat,
    conll,
    doccano,
    document_files,
    huggingface,
    jsonl,
    label_studio,
    name_tables,
    plain,
    tags,
    words,
)
from models_engine.formats.export import Export
from models_engine.formats.links import Entry
from models_engine.formats.nesting import COLUMNS, INNERMOST, LAYERS, OUTER, with_depth
from models_engine.formats.report import ENCLOSING, NESTED, layer_left_out
from models_engine.formats.tei import writing as tei
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record


class Writer(NamedTuple):
    title: Message
    suffix: str
    write: Callable[[Iterable[Record], Export], None]
    nests: bool = False
    """It needs no choice of a layer."""
    has_columns: bool = False
    """It can give each depth a column."""


def _conll(title: Message, suffix: str, scheme: tags.Scheme) -> Writer:
    return Writer(title, suffix, partial(conll.write, scheme=scheme), has_columns=True)


WRITERS = {
    "jsonl": Writer(Message("JSON lines (holds everything)"), ".jsonl", jsonl.write, nests=True),
    # `spacy convert` chooses its reader by this suffix.
    "bio": _conll(Message("CoNLL with BIO tags"), ".conll", tags.BIO),
    "bioes": _conll(Message("CoNLL with BIOES tags"), ".bioes", tags.BIOES),
    "bmes": _conll(Message("CoNLL with BMES tags"), ".bmes", tags.BMES),
    "words": Writer(Message("Segmented words"), ".txt", words.write),
    "brackets": Writer(Message("Entities in brackets"), ".txt", brackets.write, nests=True),
    "doccano": Writer(Message("doccano"), ".jsonl", doccano.write, nests=True),
    "label-studio": Writer(Message("Label Studio"), ".json", label_studio.write, nests=True),
    "brat": Writer(Message("brat"), ".zip", brat.write, nests=True),
    "huggingface": Writer(
        Message("Hugging Face dataset"), ".zip", huggingface.write, has_columns=True
    ),
    "tei": Writer(Message("TEI P5"), ".xml", tei.write, nests=True),
    "text": Writer(Message("Plain text, without entities"), ".txt", plain.write, nests=True),
}
OUTPUTS = WRITERS | {
    name: Writer(title, suffix, write, nests=True)
    for name, title, suffix, write in (
        ("names", Message("Index of names (CSV)"), ".csv", name_tables.write_index),
        (
            "names-xlsx",
            Message("Index of names (Excel)"),
            ".xlsx",
            name_tables.write_index_workbook,
        ),
        ("mentions", Message("Mentions in context (CSV)"), ".csv", name_tables.write_mentions),
        (
            "mentions-xlsx",
            Message("Mentions in context (Excel)"),
            ".xlsx",
            name_tables.write_mentions_workbook,
        ),
    )
}
"""With the tables about a corpus, which do not hold its text."""

WITHOUT_DOCUMENTS = ("bio", "bioes", "bmes", "words", "brackets", "text")
"""The formats that have no place for a document's name, unless each has a file of its own."""


def writer_for(format: str, nesting: str | None = None) -> Writer:
    if format not in OUTPUTS:
        raise Refusal(
            "“%(format)s” is not a format that can be written. Choose one of: %(formats)s.",
            format=format,
            formats=", ".join(OUTPUTS),
        )
    writer = OUTPUTS[format]
    if nesting == COLUMNS and not (writer.has_columns or writer.nests):
        raise Refusal("This format has no columns of tags. Choose the outer or the inner spans.")
    return writer


def write_records(
    records: Iterable[Record],
    format: str,
    stream: IO[bytes],
    *,
    labels: Sequence[str] | None = None,
    title: str = "",
    register: Sequence[Entry] = (),
    nesting: str | None = None,
    by_document: bool = False,
) -> list[Message]:
    """Streams the records out in UTF-8, and returns what the format could not hold.

    `nesting` is one of `LAYERS`, or `COLUMNS`. Without it, a flat format gets the outer layer.
    """
    writer, export = writer_for(format, nesting), Export(stream, labels or (), title, register)
    with ExitStack() as stack:
        if nesting == COLUMNS and writer.has_columns:
            records, export.depth = stack.enter_context(with_depth(records))
        elif nesting in LAYERS or not writer.nests:
            records = export.flattened(records, nesting or OUTER)
        if by_document:
            document_files.write_apart(records, export, writer.write, writer.suffix)
        else:
            writer.write(records, export)
    return [*_of_other_layers(export.of_other_layers, nesting, writer), *export.messages()]


def _of_other_layers(count: int, nesting: str | None, writer: Writer) -> Iterator[Message]:
    if not count:
        return
    yield layer_left_out(ENCLOSING if nesting == INNERMOST else NESTED, count)
    if not nesting and writer.has_columns:
        yield Message("To keep all nested spans in this format, choose a column for each depth.")
