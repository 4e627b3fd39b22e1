"""The text that a TEI edition gives its reader: no notes, and one of several readings."""

import re
from collections.abc import Iterator

from models_engine.formats.source import Source
from models_engine.formats.tei import vocabulary as tei
from models_engine.formats.tei.events import (
    Element,
    Event,
    Opening,
    held_whole,
    pass_over,
    stood_for,
)
from models_engine.formats.tei.survey import Survey
from models_engine.messages import Message

_NOT_TEXT = {
    *("facsimile", "sourceDoc", "standOff", "fw", "figDesc", "desc", "del", "surplus", "rt"),
    *("listPerson", "listPlace", "listOrg", "listApp", "listWit", "listBibl", "index", "fs"),
    *("interp", "interpGrp", "spanGrp", "witDetail", "rdg", "metamark", "mulu", "docNumber"),
}
_APPARATUS = re.compile(r"apparatus|notes\Z")
_EDITED = ("lem", "corr", "reg", "expan")
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_UNKNOWN_CHARACTER = "〓"


def as_read(events: Iterator[Event], survey: Survey, source: Source) -> Iterator[Event | Element]:
    """Headers and our own notes of metadata come whole."""
    for event in events:
        if not isinstance(event, Opening):
            yield event
            continue
        name, kind = event.name, event.attributes.get("type", "")
        if name == "teiHeader" or (name == "note" and kind in tei.OUR_NOTES and survey.is_ours):
            yield held_whole(event, events, source)
        elif name == "note":
            source.tally(event.line, Message("A note is left out of the text."))
            pass_over(events)
        elif name == "include":
            message = Message("Another file is included here. It is not read: add it to a zip.")
            source.tally(event.line, message)
            pass_over(events)
        elif _is_no_text(event, survey):
            pass_over(events)
        elif name in ("choice", "app"):
            if chosen := _chosen(held_whole(event, events, source)):
                content = list(chosen.events())[1:-1] if chosen.name == "rdg" else chosen.events()
                yield from as_read(iter(content), survey, source)
        elif name == "g":
            yield _glyph(held_whole(event, events, source), survey, source)
        elif name == "caesura":
            yield from ("\u3000", event)
        else:
            yield event


def _is_no_text(opening: Opening, survey: Survey) -> bool:
    name, kind = opening.name, opening.attributes.get("type", "")
    if name == "div":
        return kind == tei.REGISTER if survey.is_ours else bool(_APPARATUS.search(kind))
    return name in _NOT_TEXT or (name == "t" and opening.attributes.get("place") == "foot")


def _chosen(alternatives: Element) -> Element | None:
    """The editor's reading, or else the first."""
    readings = [
        reading
        for child in alternatives.children
        for reading in (child.children if child.name == "rdgGrp" else [child])
        if reading.name not in ("note", "wit", "witDetail")
    ]
    return min(readings, key=lambda reading: reading.name not in _EDITED, default=None)


def _glyph(glyph: Element, survey: Survey, source: Source) -> str:
    given = stood_for(glyph.opening) or glyph.text.strip()
    if given and not _PRIVATE.search(given):
        return given
    if known := survey.glyphs.get(glyph.get("ref").removeprefix("#")) or given:
        return known
    message = Message("A character that the file does not give in Unicode is read as 〓.")
    source.tally(glyph.opening.line, message)
    return _UNKNOWN_CHARACTER
