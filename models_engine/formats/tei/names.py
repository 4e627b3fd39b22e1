"""Which elements of a TEI text are spans, with which label, and what they point to."""

import re
from collections.abc import Iterator
from typing import Any

from models_engine.formats import links
from models_engine.formats.links import Entry
from models_engine.formats.source import Source
from models_engine.formats.tei.events import Opening
from models_engine.formats.tei.survey import LABEL_OF_NAME, WHOLE_NAMES, Survey
from models_engine.lexicon.labels import DEFAULT_LABELS, equivalent_label
from models_engine.messages import Message

_PARTS = {
    **dict.fromkeys(("surname", "forename", "addName"), "PER"),
    **dict.fromkeys(("geogName", "settlement", "district", "region", "country", "bloc"), "LOC"),
}
"""Names where they stand alone, and parts of one inside another name."""
_ON_REQUEST = {
    "date": ("date", "time", "时间", "時間", "日期"),
    "roleName": ("rolename", "office", "ofi", "官职", "官職", "官名", "职官"),
    "title": ("title", "book", "书名", "書名"),
}
"""Read where a label or the mapping asks for them."""
NAME_ELEMENTS = {*WHOLE_NAMES, *_PARTS, *_ON_REQUEST}
_PROBABILITY = re.compile(r"0(?:\.[0-9]{1,20})?|1(?:\.0{1,20})?")


class Names:
    def __init__(self, survey: Survey, source: Source) -> None:
        self._survey, self._source = survey, source

    def label_of(self, opening: Opening, *, is_in_name: bool) -> str:
        """Empty if it is no span."""
        name, kind = opening.name, opening.attributes.get("type", "").strip()
        if self._survey.is_ours and kind and name in WHOLE_NAMES:
            return kind
        if name in LABEL_OF_NAME:
            return LABEL_OF_NAME[name]
        if name in _PARTS:
            return "" if is_in_name else _PARTS[name]
        if name in WHOLE_NAMES and kind:
            return equivalent_label(kind, DEFAULT_LABELS) or kind
        if name in WHOLE_NAMES and (entry := next(self._entries(opening), None)):
            return entry.identity.label
        return "" if is_in_name else self._requested(opening)

    def _requested(self, opening: Opening) -> str:
        name, options = opening.name, self._source.options
        if name in options.label_map:
            return name
        spellings = _ON_REQUEST.get(name, ())
        if label := next((each for each in options.labels or () if each.lower() in spellings), ""):
            return label
        message = Message(
            "The element “%(name)s” is read as plain text. To keep it, map it to a label.",
            name=name,
        )
        self._source.tally(opening.line, message, name)
        return ""

    def _entries(self, opening: Opening) -> Iterator[Entry]:
        for pointer in opening.attributes.get("ref", "").split():
            if entry := self._survey.entries.get(pointer.removeprefix("#")):
                yield entry

    def confidence_of(self, opening: Opening) -> float | None:
        certainty = opening.attributes.get("cert", "")
        return float(certainty) if _PROBABILITY.fullmatch(certainty) else None

    def keys_of(self, opening: Opening) -> dict[str, Any]:
        attributes, keys = opening.attributes, dict[str, Any]()
        if entry := next(self._entries(opening), None):
            keys = links.keys_of(entry.identity)
        elif ref := attributes.get("ref", "").strip():
            keys[links.REF] = ref
        if key := attributes.get("key"):
            keys[links.KB_ID] = key
        if self._survey.is_ours and attributes.get("role") == links.UNLINKED:
            keys[links.UNLINKED] = True
        return keys
