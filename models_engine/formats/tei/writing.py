"""Writes one TEI document: a ``div`` for each document, and the register at the back."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from unicodedata import category
from xml.sax.saxutils import escape

from models_engine.formats import links
from models_engine.formats.document_files import by_document
from models_engine.formats.export import DETAILS, Export, Loss, to_json
from models_engine.formats.links import Entry, Identity
from models_engine.formats.tei import vocabulary as tei
from models_engine.lexicon.labels import DEFAULT_LABELS, equivalent_label
from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_TEXT = {"\r": "&#13;"}
_IN_ATTRIBUTES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
_PARAGRAPH = '<p xml:space="preserve">'
_HEADER = f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{tei.NAMESPACE}">
<teiHeader>
<fileDesc>
<titleStmt>
<title>{{title}}</title>
<respStmt xml:id="{links.PERSON}"><resp>Names tagged or checked</resp><name>People</name></respStmt>
<respStmt xml:id="{links.MODEL}"><resp>Names tagged, unchecked</resp><name>A model</name></respStmt>
</titleStmt>
<publicationStmt><p>Unpublished.</p></publicationStmt>
<sourceDesc><p>Each div of the type "document" is one source text.</p></sourceDesc>
</fileDesc>
<encodingDesc><appInfo>
<application ident="{tei.APPLICATION}" version="1"><label>{tei.APPLICATION}</label></application>
</appInfo></encodingDesc>
</teiHeader>
<text xml:lang="zh">
<body>
"""
_UNSAID = (Loss.UNCHECKED_LABELS, Loss.UNCHECKED_INNER, Loss.PARTIAL)
_KEPT = (
    *(loss for loss in DETAILS if loss not in _UNSAID),
    *(Loss.CONFIDENCE, Loss.SPAN_KEYS),
)


def write(records: Iterable[Record], export: Export) -> None:
    writer = _Writer(export)
    export.write(_HEADER.format(title=_text(export.title)))
    is_empty = True
    for parts in by_document(export.keeping(records, *_KEPT)):
        for piece in writer.document(parts):
            export.write(piece)
        is_empty = False
    export.write("<p/>\n</body>\n" if is_empty else "</body>\n")
    for piece in writer.register():
        export.write(piece)
    export.write("</text>\n</TEI>\n")
    export.losses[Loss.OTHER_SPAN_KEYS] += writer.with_other_keys


def _text(text: str) -> str:
    return _NOT_XML.sub(
        lambda found: f'<g type="{tei.CODE_POINT}" n="{ord(found[0]):04X}"/>',
        escape(text, _IN_TEXT),
    )


def _tag(name: str, attributes: dict[str, Any]) -> str:
    written = (
        f' {key}="{escape(str(value), _IN_ATTRIBUTES)}"'
        for key, value in attributes.items()
        if value not in ("", None)
    )
    return _NOT_XML.sub("\ufffd", f"<{name}{''.join(written)}>")


def _element(name: str, text: str, **attributes: Any) -> str:
    return f"{_tag(name, attributes)}{_text(text)}</{name}>"


@lru_cache(maxsize=1000)
def _word(label: str) -> str:
    """As TEI's ``type`` can hold it."""
    return "".join(character if category(character)[0] in "LNPS" else "_" for character in label)


@lru_cache(maxsize=1000)
def _kind(label: str) -> tuple[tei.Kind, str]:
    """With the ``type`` that gives the label, unless the element does."""
    usual = equivalent_label(label, DEFAULT_LABELS)
    return tei.KINDS.get(usual or "", tei.OTHER), "" if usual == label else _word(label)


def _pointer(tagger: Any) -> str:
    return f"#{tagger}" if tagger in (links.PERSON, links.MODEL) else ""


class _Writer:
    def __init__(self, export: Export) -> None:
        self._export = export
        self._entries = {entry.identity: entry for entry in export.register}
        self._ids = {identity: f"e{n}" for n, identity in enumerate(self._entries, 1)}
        self.with_other_keys = 0

    def document(self, records: Iterable[Record]) -> Iterator[str]:
        meta: dict[str, Any] = {}
        for number, record in enumerate(records):
            if number == 0:
                yield _tag("div", {"type": tei.DOCUMENT, "n": record.document}) + "\n"
                if record.source_file:
                    yield _element("note", record.source_file, type=tei.SOURCE) + "\n"
                meta = record.meta
                yield from (_metadata(key, value) + "\n" for key, value in meta.items())
                yield _PARAGRAPH
            else:
                # The end of a paragraph stands for one line break.
                ending, has_break, beginning = record.before.rpartition("\n")
                yield (
                    _text(ending) + (f"</p>\n{_PARAGRAPH}" if has_break else "") + _text(beginning)
                )
            if record.meta != meta:
                meta = record.meta
                yield _element("note", "", type=tei.NEW_METADATA)
                yield from (_metadata(key, value) for key, value in meta.items())
            yield self._sentence(record)
        yield "</p>\n</div>\n"

    def _sentence(self, record: Record) -> str:
        name, provenance = "s" if record.is_sentence else "seg", record.provenance
        attributes = {
            attribute: value if key == "source" else _word(value)
            for key, attribute in tei.PROVENANCE_ATTRIBUTES.items()
            if (value := links.plain_value(provenance.get(key)))
        }
        attributes["resp"] = _pointer(provenance.get(links.TAGGED_BY))
        attributes["cert"] = "" if record.annotated else tei.UNTAGGED
        pieces, at = [_tag(name, attributes)], 0
        still_open: list[tuple[int, str]] = []

        def write_up_to(place: int) -> None:
            nonlocal at
            while still_open and still_open[-1][0] <= place:
                end, element = still_open.pop()
                pieces.append(f"{_text(record.text[at:end])}</{element}>")
                at = end
            pieces.append(_text(record.text[at:place]))
            at = place

        for span in in_text_order(self._export.respelled(record.spans, _word)):
            write_up_to(span.start)
            element = _kind(span.label)[0].name
            pieces.append(_tag(element, self._attributes(record, span)))
            still_open.append((span.end, element))
        write_up_to(len(record.text))
        self.with_other_keys += any(
            span.extra.keys() - links.LINK_KEYS - {links.TAGGED_BY} for span in record.spans
        )
        return "".join(pieces) + f"</{name}>"

    def _attributes(self, record: Record, span: Span) -> dict[str, Any]:
        identity, sure = links.identity_of(span), span.confidence
        return {
            "type": _kind(span.label)[1],
            "ref": identity and "#" + self._ids.setdefault(identity, f"e{len(self._ids) + 1}"),
            "key": links.plain_value(span.extra.get(links.KB_ID)),
            "role": links.UNLINKED if span.extra.get(links.UNLINKED) is True else "",
            "resp": _pointer(links.tagger_of(record, span)),
            "cert": None if sure is None or not 0 <= sure <= 1 else round(sure, 3),
        }

    def register(self) -> Iterator[str]:
        if not self._ids:
            return
        yield f'<back>\n<div type="{tei.REGISTER}">\n'
        for kind in (*tei.KINDS.values(), tei.OTHER):
            if listed := [each for each in self._ids if _kind(each.label)[0] == kind]:
                yield f"<{kind.listing}>\n"
                yield from map(self._entry, listed)
                yield f"</{kind.listing}>\n"
        yield "</div>\n</back>\n"

    def _entry(self, identity: Identity) -> str:
        (kind, label), entry = _kind(identity.label), self._entries.get(identity) or Entry(identity)
        parts = [
            _tag(kind.entry, {"xml:id": self._ids[identity], "n": identity.homonym or ""}),
            _element(kind.name, identity.name, type=label),
            *(_element(kind.name, alias, type=tei.ALIAS) for alias in entry.aliases),
            _element("idno", identity.ref) if identity.ref else "",
            _element("note", entry.note) if entry.note else "",
        ]
        return "".join(parts) + f"</{kind.entry}>\n"


def _metadata(key: str, value: Any) -> str:
    is_text = isinstance(value, str)
    text, subtype = (value, "") if is_text else (to_json(value), "json")
    return _element("note", text, type=tei.METADATA, subtype=subtype, n=key)
