"""Reads TEI, ours or other people's: a record for each paragraph, or each marked sentence."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from models_engine.formats import links
from models_engine.formats.limits import MAX_LINE_CHARACTERS
from models_engine.formats.report import ReadReport
from models_engine.formats.source import Source
from models_engine.formats.tei import vocabulary as tei
from models_engine.formats.tei.edition import as_read
from models_engine.formats.tei.events import Closing, Element, Opening, events_of
from models_engine.formats.tei.names import NAME_ELEMENTS, Names
from models_engine.formats.tei.passages import Passage
from models_engine.formats.tei.survey import Survey, surveyed, tidied
from models_engine.text.records import Record

_BLOCKS = {
    *("TEI", "text", "front", "body", "back", "div", *(f"div{n}" for n in range(1, 8))),
    *("p", "ab", "head", "l", "lg", "item", "list", "row", "cell", "sp", "speaker", "stage", "u"),
    *("byline", "dateline", "trailer", "opener", "closer", "salute", "signed", "epigraph"),
    *("titlePart", "docAuthor", "entry", "def", "form", "juan", "jhead"),
}
_BREAKS = ("lb", "pb", "cb")


def read(source: Source) -> Iterator[Record]:
    survey = surveyed(source)
    unheard = replace(source, report=ReadReport())
    # An edition in which no name is marked has not been looked through for names.
    has_tags = survey.is_ours or any(r.spans for r in _Reader(survey, unheard, False).records())
    return _Reader(survey, source, has_tags).records()


class _Reader:
    def __init__(self, survey: Survey, source: Source, has_tags: bool) -> None:
        self._survey, self._source, self._names = survey, source, Names(survey, source)
        self._has_tags, self._is_after_paragraph = has_tags, False
        self._document, self._meta = source.name, dict[str, Any]()
        self._document_id: int | None = None
        self._source_file = ""
        self._passage, self._before, self._line = Passage(), "\n", 1
        self._sentence: Opening | None = None
        self._path: list[tuple[Opening, bool, bool]] = []
        """The open elements: whether each is a span, and whether white space counts in it."""

    def records(self) -> Iterator[Record]:
        for event in as_read(events_of(self._source), self._survey, self._source):
            if isinstance(event, str):
                self._add(event)
            elif isinstance(event, Opening):
                yield from self._open(event)
            elif isinstance(event, Closing):
                yield from self._close()
            elif event.name == "teiHeader":
                self._take_header(event)
            else:
                self._take_metadata(event)

    def _add(self, text: str) -> None:
        keeps_space = bool(self._path) and self._path[-1][2]
        (self._passage.add_exactly if keeps_space else self._passage.add)(text)
        if self._passage.length > MAX_LINE_CHARACTERS:
            raise self._source.too_long(self._line)

    def _open(self, opening: Opening) -> Iterator[Record]:
        name, attributes, passage, label = opening.name, opening.attributes, self._passage, ""
        if name in NAME_ELEMENTS:
            label = self._names.label_of(opening, is_in_name=passage.is_in_name)
        if label:
            keys = self._names.keys_of(opening)
            if (tagger := self._tagger(opening)) not in ("", self._tagger(self._sentence)):
                keys[links.TAGGED_BY] = tagger
            passage.open_name(label, self._names.confidence_of(opening), keys)
        elif name in _BREAKS:
            passage.add("\n")
            passage.is_joined |= attributes.get("break") == "no"
        elif not (passage.is_in_name or self._sentence):
            yield from self._begin(opening)
        inherited = bool(self._path) and self._path[-1][2]
        space = attributes.get("xml:space")
        self._path.append((opening, bool(label), space == "preserve" if space else inherited))

    def _begin(self, opening: Opening) -> Iterator[Record]:
        is_ours, name = self._survey.is_ours, opening.name
        if name == "s" or (name == "seg" and is_ours):
            yield from self._finish()
            self._sentence, self._line = opening, opening.line
        elif name in _BLOCKS:
            yield from self._finish()
            self._line = opening.line
            if not is_ours:
                self._before = "\n"
            elif opening.attributes.get("type") != tei.DOCUMENT:
                self._before += "\n" * self._is_after_paragraph
            else:
                self._document = opening.attributes.get("n") or self._source.name
                self._meta, self._before, self._is_after_paragraph = {}, "\n", False
                self._document_id, self._source_file = (self._document_id or 0) + 1, ""

    def _close(self) -> Iterator[Record]:
        opening, is_span, _ = self._path.pop()
        if is_span:
            self._passage.close_name()
        elif opening is self._sentence:
            yield from self._finish()
            self._sentence = None
        elif opening.name in _BLOCKS and not (self._passage.is_in_name or self._sentence):
            yield from self._finish()
            self._before = self._before if self._survey.is_ours else "\n"
            self._is_after_paragraph = True

    def _finish(self) -> Iterator[Record]:
        passage, sentence, self._passage = self._passage, self._sentence, Passage()
        text = passage.text
        if not text or (text.isspace() and not (sentence and self._survey.is_ours)):
            self._before += text
            return
        record = Record(
            text,
            passage.spans,
            annotated=self._has_tags,
            document=self._document,
            document_id=self._document_id,
            source_file=self._source_file,
            before=self._before,
            is_sentence=sentence is not None and sentence.name == "s",
            meta=dict(self._meta),
            line=self._line,
        )
        if sentence and self._survey.is_ours:
            said = {key: sentence.attributes.get(a) for key, a in tei.PROVENANCE_ATTRIBUTES.items()}
            said[links.TAGGED_BY] = self._tagger(sentence)
            record.provenance = {key: value for key, value in said.items() if value}
            record.annotated = sentence.attributes.get("cert") != tei.UNTAGGED or bool(record.spans)
        self._before = ""
        yield record

    def _tagger(self, opening: Opening | None) -> str:
        said = opening.attributes.get("resp", "")[1:] if opening and self._survey.is_ours else ""
        return said if said in (links.PERSON, links.MODEL) else ""

    def _take_header(self, header: Element) -> None:
        """Each text of a ``teiCorpus`` has its own."""
        statement = next(header.all("titleStmt"), None)
        titles = [t for t in statement.all("title") if tidied(t.text)] if statement else []
        # CBETA names the series, in two languages, before the work.
        titles.sort(key=lambda title: (title.get("level") in ("s", "j"), title.text.isascii()))
        authors = filter(
            None, (tidied(a.text) for a in statement.all("author")) if statement else ()
        )
        title = tidied(titles[0].text) if titles else ""
        meta = {"title": title, "author": "、".join(authors)}
        self._meta = {key: value for key, value in meta.items() if value}
        self._document, self._before = self._source.name, "\n"
        if len(self._path) > 1:
            self._document, self._document_id = (
                title or self._document,
                (self._document_id or 0) + 1,
            )

    def _take_metadata(self, note: Element) -> None:
        value = note.text
        if note.get("type") == tei.SOURCE:
            self._source_file = value
        elif note.get("type") == tei.NEW_METADATA:
            self._meta = {}
        else:
            with suppress(ValueError, RecursionError):
                value = json.loads(value) if note.get("subtype") == "json" else value
            self._meta[note.get("n")] = value
