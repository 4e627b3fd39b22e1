"""Makes each chapter of a long text a document of its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from models_engine.formats.document_files import by_document
from models_engine.text.headings import Chapter, chapters_in
from models_engine.text.records import Record
from models_engine.text.spans import Span

_CHARACTERS_AT_ONCE = 10_000_000
"""Longer than the longest histories. A file of even more is looked at in stretches."""


def cut_at_chapters(records: Iterable[Record]) -> Iterator[Record]:
    for document in by_document(records):
        chapter = None
        for stretch in _stretches(document):
            for begun, record in _cut(stretch):
                chapter = begun or chapter
                yield _within(chapter, record) if chapter else record


def _stretches(records: Iterable[Record]) -> Iterator[list[Record]]:
    stretch, size = [], 0
    for record in records:
        stretch.append(record)
        size += len(record.text)
        if size >= _CHARACTERS_AT_ONCE:
            yield stretch
            stretch, size = [], 0
    yield stretch


def _cut(records: Sequence[Record]) -> Iterator[tuple[Chapter | None, Record]]:
    """Each record, or piece of one, after the chapter that it begins."""
    split = [record.text.split("\n") for record in records]
    beginning = {each.line: each for each in chapters_in([x for lines in split for x in lines])}
    first = 0
    for record, lines in zip(records, split, strict=True):
        starts = accumulate((len(line) + 1 for line in lines[:-1]), initial=0)
        cuts = {at: beginning[n] for n, at in enumerate(starts, first) if n in beginning}
        first += len(lines)
        inside = [at for at in cuts if at and not any(s.start < at <= s.end for s in record.spans)]
        if not inside:
            yield cuts.get(0), record
            continue
        for start, end in pairwise([0, *inside, len(record.text) + 1]):
            if record.text[start : end - 1].strip():
                yield cuts.get(start), _piece(record, start, end - 1)


def _piece(record: Record, start: int, end: int) -> Record:
    def inside(spans: list[Span]) -> list[Span]:
        return [span.shifted(-start) for span in spans if start <= span.start and span.end <= end]

    lost = [(max(a, start) - start, min(b, end) - start) for a, b in record.partial]
    return replace(
        record,
        text=record.text[start:end],
        spans=inside(record.spans),
        words=record.words and inside(record.words),
        partial=tuple((a, b) for a, b in lost if a < b),
    )


def _within(chapter: Chapter, record: Record) -> Record:
    where = {"book": record.document, "volume": chapter.volume}
    meta = {key: value for key, value in where.items() if value} | record.meta
    return replace(record, document=chapter.name, document_id=None, meta=meta)
