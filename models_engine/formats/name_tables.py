"""The index of names, and the table of mentions in their context."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from models_engine.formats.document_files import by_document
from models_engine.formats.export import Export
from models_engine.formats.links import (
    KB_ID,
    MODEL,
    Identity,
    identity_of,
    plain_value,
    tagger_of,
)
from models_engine.formats.spreadsheets import Table, write_csv, write_workbook
from models_engine.text.records import Record
from models_engine.text.spans import Span

ALIAS_SEPARATOR = " | "
_CONTEXT = 40
_WHO = ("entity", "aliases", "label", "ref", "homonym", "linked")
_DOCUMENT = ("document", "document_id")
_COUNTS = ("people", "machine", "count")


def _identity(span: Span) -> Identity | None:
    """In a table, a ``kb_id`` stands for a missing ``ref``."""
    identity, kb_id = identity_of(span), plain_value(span.extra.get(KB_ID))
    if kb_id and not (identity and identity.ref):
        return (identity or Identity("", span.label))._replace(ref=kb_id)
    return identity


def _document_of(record: Record, place: int) -> tuple[str, int]:
    """Names repeat. Outside a project, its place stands for an id."""
    return record.document or "", record.document_id or place + 1


@dataclass(slots=True)
class _Headword:
    """An entity, or a name that is linked to none."""

    strings: dict[str, None] = field(default_factory=dict)
    counts: "array[int]" = field(default_factory=lambda: array("L"))
    """For each document in turn: its number, people's mentions, the machine's."""

    @property
    def totals(self) -> tuple[int, int, int]:
        people, machine = sum(self.counts[1::3]), sum(self.counts[2::3])
        return people, machine, people + machine


class _Index:
    def __init__(self, records: Iterable[Record], export: Export) -> None:
        self._register = {entry.identity: entry for entry in export.register}
        self._documents: list[tuple[str, int]] = []
        found: dict[tuple[Identity, bool], _Headword] = defaultdict(_Headword)
        for number, parts in enumerate(by_document(records)):
            counts: dict[tuple[Identity, bool], Counter[bool]] = defaultdict(Counter)
            for record in parts:
                for span in record.spans:
                    text, identity = record.text[span.start : span.end], _identity(span)
                    key = identity or Identity(text, span.label), identity is not None
                    found[key].strings[text] = None
                    counts[key][tagger_of(record, span) == MODEL] += 1
            self._documents.append(_document_of(record, number))
            for key, by_machine in counts.items():
                found[key].counts.extend((number, by_machine[False], by_machine[True]))
        self._headwords = sorted(found.items(), key=lambda pair: (-pair[1].totals[2], pair[0]))

    def _described(self) -> Iterator[tuple[list[Any], _Headword]]:
        for (identity, is_linked), headword in self._headwords:
            name = identity.name or next(iter(headword.strings))
            entry = self._register.get(identity)
            strings = dict.fromkeys(entry.aliases if entry else ()) | headword.strings
            aliases = ALIAS_SEPARATOR.join(text for text in strings if text != name)
            facts = [identity.label, identity.ref, identity.homonym or ""]
            yield [name, aliases, *facts, "yes" if is_linked else "no"], headword

    def totals(self) -> Table:
        rows = ([*who, len(h.counts) // 3, *h.totals] for who, h in self._described())
        return Table((*_WHO, "documents", *_COUNTS), rows)

    def by_document(self) -> Table:
        rows = (
            [*who, *self._documents[number], people, machine, people + machine]
            for who, headword in self._described()
            for number, people, machine in zip(*[iter(headword.counts)] * 3, strict=True)
        )
        return Table((*_WHO, *_DOCUMENT, *_COUNTS), rows)


def write_index(records: Iterable[Record], export: Export) -> None:
    write_csv(_Index(records, export).by_document(), export.stream)


def write_index_workbook(records: Iterable[Record], export: Export) -> None:
    index = _Index(records, export)
    write_workbook({"Index": index.totals(), "By document": index.by_document()}, export.stream)


def _mentions(records: Iterable[Record]) -> Table:
    def rows() -> Iterator[list[Any]]:
        for place, parts in enumerate(by_document(records)):
            for number, record in enumerate(parts, 1):
                text = record.text
                for span in record.spans:
                    start, end, label, _ = span
                    name, _, ref, homonym = _identity(span) or Identity("", label)
                    yield [
                        *(*_document_of(record, place), number, start, end),
                        *(text[max(start - _CONTEXT, 0) : start], text[start:end]),
                        *(text[end : end + _CONTEXT], label, name, ref, homonym or ""),
                        tagger_of(record, span),
                    ]

    where, context = (*_DOCUMENT, "sentence", "start", "end"), ("before", "mention", "after")
    return Table((*where, *context, "label", "entity", "ref", "homonym", "tagged_by"), rows())


def write_mentions(records: Iterable[Record], export: Export) -> None:
    write_csv(_mentions(records), export.stream)


def write_mentions_workbook(records: Iterable[Record], export: Export) -> None:
    write_workbook({"Mentions": _mentions(records)}, export.stream)
