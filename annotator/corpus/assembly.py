"""Turns a file's records into documents and sentences, ready to be stored."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annotator.corpus.naming import domain_in, name_for, source_for
from annotator.corpus.words import words_within
from models_engine.text.records import Record
from models_engine.text.sentences import split_sentences
from models_engine.text.spans import Span, spans_by_range

LONGEST_PART = 100_000
"""A document of many lines that is longer than this is stored in several parts."""
LONGEST_GIVEN_SENTENCE = 10_000


@dataclass(slots=True)
class NewSentence:
    start: int
    text: str
    spans: list[Span] | None
    """None where the file has no tags for it."""
    origin: Record = field(default_factory=lambda: Record(""))
    """The record that it is a part of."""
    is_complete: bool = False
    """It has tags, and has lost none of them."""
    words: list[Span] | None = None

    def pieces(self) -> list["NewSentence"]:
        """As it would have been split, had its file not called it one sentence."""
        record = Record(self.text, self.spans or [], self.spans is not None, words=self.words)
        return [
            replace(piece, origin=self.origin, is_complete=self.is_complete)
            for piece in _sentences_of(record, self.start)
        ]


@dataclass(slots=True)
class NewDocument:
    """A row of `Document` to be."""

    first: Record
    place: tuple[str, int] = ("", 1)
    """The file in which the document begins, and its number there. All its parts share this."""
    parts: list[str] = field(default_factory=list)
    length: int = 0
    sentences: list[NewSentence] = field(default_factory=list)
    follows: int | None = None
    continues: bool = False
    """It is a further part of the one stored before it."""
    _digest: int = 0

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def meta(self) -> dict[str, Any]:
        return self.first.meta

    @property
    def domain(self) -> str:
        return domain_in(self.meta)

    @property
    def name(self) -> str:
        return name_for(self.first.document, self.meta, *self.place)

    def source(self, upload_name: str) -> str:
        return self.first.source_file or source_for(upload_name, self.first.file)

    @property
    def characters(self) -> int:
        return sum(len(sentence.text) for sentence in self.sentences)

    @property
    def digest(self) -> int:
        """Ask only once the document is complete."""
        if not self._digest:
            self._digest = next(digests_so_far([self.text]))
        return self._digest

    @property
    def is_collection(self) -> bool:
        """A file's lines or sentences, which lose nothing if some of them are left out."""
        return self.first.document is not None and len(self.parts) > 2

    def reduced_to(self, sentences: Iterable[NewSentence]) -> "NewDocument":
        rest, whole, end = NewDocument(self.first, self.place, follows=self.follows), self.text, -1
        for sentence in sentences:
            between = whole[end : sentence.start]
            before = "" if end < 0 else "\n" if between.strip() else between
            rest.sentences.append(replace(sentence, start=rest.length + len(before)))
            rest.parts += [before, sentence.text]
            rest.length += len(before) + len(sentence.text)
            end = sentence.start + len(sentence.text)
        return rest

    def continues_with(self, record: Record) -> bool:
        first = self.first
        return record.goes_on(first) and record.meta == first.meta and self.length < LONGEST_PART

    def append(self, record: Record) -> None:
        before = record.before if self.parts else ""
        offset = self.length + len(before)
        self.parts += [before, record.text]
        self.length = offset + len(record.text)
        self.sentences += _sentences_of(record, offset)


def digests_so_far(pieces: Iterable[str]) -> Iterator[int]:
    """After each piece, the `Document.digest` of the text up to there."""
    hashed = hashlib.blake2b(digest_size=8)
    for piece in pieces:
        hashed.update(piece.encode())
        yield int.from_bytes(hashed.digest(), signed=True)


def assemble(records: Iterable[Record]) -> Iterator[NewDocument]:
    document, numbers = None, Counter[str]()
    for record in records:
        if not (document and document.continues_with(record)):
            if document:
                yield document
            if document and record.goes_on(document.first):
                document = NewDocument(record, document.place)
            else:
                numbers[record.file] += 1
                document = NewDocument(record, (record.file, numbers[record.file]))
        document.append(record)
    if document:
        yield document


def totals_of(documents: Sequence[NewDocument]) -> dict[str, int]:
    return {
        "documents": sum(not document.continues for document in documents),
        "sentences": sum(len(document.sentences) for document in documents),
        "characters": sum(document.characters for document in documents),
    }


def _sentences_of(record: Record, offset: int) -> list[NewSentence]:
    ranges = _sentence_ranges(record)
    is_whole = ranges == [(0, len(record.text))]
    dealt = [(*ranges[0], record.spans)] if is_whole else spans_by_range(record.spans, ranges)
    sentences = [
        NewSentence(
            offset + start,
            record.text[start:end],
            spans if record.annotated else None,
            record,
            record.is_fully_annotated(start, end),
        )
        for start, end, spans in dealt
    ]
    for sentence in sentences if record.words else ():
        start = sentence.start - offset
        sentence.words = words_within(record.words or [], start, start + len(sentence.text))
    return sentences


def _sentence_ranges(record: Record) -> list[tuple[int, int]]:
    """Sentences keep the spaces on their line, so that only line breaks lie between them."""
    text = record.text
    if record.is_sentence and len(text) <= LONGEST_GIVEN_SENTENCE:
        return [(0, len(text))]
    ranges = split_sentences(text, record.spans)
    if ranges == [(0, len(text))]:
        return ranges
    widened: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(ranges):
        floor = widened[-1][1] if widened else 0
        ceiling = ranges[index + 1][0] if index + 1 < len(ranges) else len(text)
        while start > floor and text[start - 1] not in "\r\n":
            start -= 1
        while end < ceiling and text[end] not in "\r\n":
            end += 1
        widened.append((start, end))
    return widened
