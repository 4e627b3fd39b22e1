"""Taggers learn from sentences and tag sentences; records may hold whole documents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from models_engine.lexicon.fmm import WORD
from models_engine.tagger import Tagger
from models_engine.text.records import Record
from models_engine.text.sentences import split_sentences
from models_engine.text.spans import Span, spans_by_range

_CHARACTERS_AT_ONCE = 200_000


def sentences_of(record: Record) -> Iterator[Record]:
    """The record's sentences, each with its spans."""
    if record.is_sentence:
        yield replace(record, annotated=False) if record.partial else record
        return
    ranges = split_sentences(record.text, record.spans)
    for start, end, spans in spans_by_range(record.spans, ranges):
        yield Record(
            record.text[start:end],
            spans,
            record.is_fully_annotated(start, end),
            is_sentence=True,
            unchecked_labels=record.unchecked_labels,
            unchecked_inner=record.unchecked_inner,
        )


def tag_records(
    tagger: Tagger, records: Iterable[Record], *, words: bool = False
) -> Iterator[Record]:
    """Each record with the tagger's spans, and its words if wanted, in place of its own."""
    group, size = [], 0
    for record in records:
        group.append(record)
        size += len(record.text) + 1
        if size >= _CHARACTERS_AT_ONCE:
            yield from _tag_group(tagger, group, words)
            group, size = [], 0
    yield from _tag_group(tagger, group, words)


def _tag_group(tagger: Tagger, records: list[Record], words: bool) -> list[Record]:
    tagged = list(map(_untagged, records))
    places = [
        (record, start, end)
        for record in tagged
        for start, end in (
            [(0, len(record.text))] if record.is_sentence else split_sentences(record.text)
        )
    ]
    texts = [record.text[start:end] for record, start, end in places]
    if not words:
        for (record, start, _), spans in zip(places, tagger.tag(texts), strict=True):
            record.spans += [span.shifted(start) for span in spans] if start else spans
        return tagged
    for (record, start, _), analysis in zip(places, tagger.analyse(texts), strict=True):
        record.spans += [span.shifted(start) for span in analysis.spans]
        _cover(record, start).extend(word.shifted(start) for word in analysis.words)
    for record in tagged:
        _cover(record, len(record.text))
    return tagged


def _untagged(record: Record) -> Record:
    """Without all that speaks of its tags."""
    return Record(
        record.text,
        document=record.document,
        before=record.before,
        is_sentence=record.is_sentence,
        meta=record.meta,
        document_id=record.document_id,
        source_file=record.source_file,
        file=record.file,
        line=record.line,
    )


def _cover(record: Record, position: int) -> list[Span]:
    """The record's words, extended to the position by the white space between sentences."""
    record.words = record.words or []
    reached = record.words[-1].end if record.words else 0
    if reached < position:
        record.words.append(Span(reached, position, WORD))
    return record.words
