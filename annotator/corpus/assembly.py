"""Turns a file's records into documents and sentences, ready to be stored."""

import hashlib
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from models_engine.text.records import Record
from models_engine.text.sentences import split_sentences
from models_engine.text.spans import Span, spans_by_range

LONGEST_DOCUMENT = 100_000
"""A file of lines that is longer than this becomes several documents."""
LONGEST_GIVEN_SENTENCE = 10_000


@dataclass(slots=True)
class NewSentence:
    start: int
    text: str
    spans: list[Span] | None
    """None where the file has no tags for it."""
    by_model: bool = False
    """The file says that no person has read it."""


@dataclass(slots=True)
class NewDocument:
    first: Record
    parts: list[str] = field(default_factory=list)
    length: int = 0
    sentences: list[NewSentence] = field(default_factory=list)
    _digest: int = 0

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def meta(self) -> dict[str, Any]:
        return self.first.meta

    @property
    def domain(self) -> str:
        for key, value in self.meta.items():
            if key.lower() in ("domain", "领域"):
                return str(value or "").strip()[:100]
        return ""

    @property
    def digest(self) -> int:
        """Ask only once the document is complete."""
        if not self._digest:
            hashed = hashlib.blake2b(self.text.encode(), digest_size=8)
            self._digest = int.from_bytes(hashed.digest(), signed=True)
        return self._digest

    @property
    def is_collection(self) -> bool:
        """A file's lines or sentences, which lose nothing if some of them are left out."""
        return self.first.document is not None and len(self.parts) > 2

    def without(self, texts: Container[str]) -> "NewDocument":
        rest, whole, end = NewDocument(self.first), self.text, -1
        for sentence in self.sentences:
            if sentence.text not in texts:
                between = whole[end : sentence.start]
                before = "" if end < 0 else "\n" if between.strip() else between
                rest.sentences.append(replace(sentence, start=rest.length + len(before)))
                rest.parts += [before, sentence.text]
                rest.length += len(before) + len(sentence.text)
                end = sentence.start + len(sentence.text)
        return rest

    def continues_with(self, record: Record) -> bool:
        first = self.first
        return (
            record.document is not None
            and (record.file, record.document, record.meta)
            == (first.file, first.document, first.meta)
            and self.length < LONGEST_DOCUMENT
        )

    def append(self, record: Record) -> None:
        before = record.before if self.parts else ""
        offset = self.length + len(before)
        self.parts += [before, record.text]
        self.length = offset + len(record.text)
        by_model = record.provenance.get("tagged_by") == "model"
        ranges = _sentence_ranges(record)
        is_whole = ranges == [(0, len(record.text))]
        dealt = [(*ranges[0], record.spans)] if is_whole else spans_by_range(record.spans, ranges)
        for start, end, spans in dealt:
            tags = spans if record.annotated else None
            self.sentences.append(
                NewSentence(offset + start, record.text[start:end], tags, by_model)
            )


def assemble(records: Iterable[Record]) -> Iterator[NewDocument]:
    document = None
    for record in records:
        if document and not document.continues_with(record):
            yield document
            document = None
        document = document or NewDocument(record)
        document.append(record)
    if document:
        yield document


def totals_of(documents: Sequence[NewDocument]) -> dict[str, int]:
    lengths = [len(sentence.text) for document in documents for sentence in document.sentences]
    return {"documents": len(documents), "sentences": len(lengths), "characters": sum(lengths)}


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
