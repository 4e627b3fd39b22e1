"""What a TEI file declares anywhere, and its text points to: entities and rare characters."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from models_engine.formats.links import Entry, Identity
from models_engine.formats.source import Source
from models_engine.formats.tei import vocabulary as tei
from models_engine.formats.tei.events import Element, Event, Opening, events_of, held_whole

LABEL_OF_NAME = {kind.name: label for label, kind in tei.KINDS.items()}
WHOLE_NAMES = {*LABEL_OF_NAME, "rs", "name"}
_LABEL_OF_ENTRY = {kind.entry: label for label, kind in tei.KINDS.items()}
_CODE_POINT = re.compile(r"U\+((?:10|[0-9A-F])?[0-9A-F]{4})", re.IGNORECASE)
_BETWEEN_CHINESE = re.compile(r"(?<=[^\x00-\u2e7f]) (?=[^\x00-\u2e7f])")


@dataclass
class Survey:
    is_ours: bool = False
    entries: dict[str, Entry] = field(default_factory=dict)
    """By ``xml:id``, as are the `glyphs`."""
    glyphs: dict[str, str] = field(default_factory=dict)


def surveyed(source: Source) -> Survey:
    survey = Survey()
    _look_through(events_of(source), survey, source)
    if not survey.is_ours:
        _number_homonyms(survey.entries)
    return survey


def tidied(text: str) -> str:
    """Without the white space that only lays the XML out."""
    return _BETWEEN_CHINESE.sub("", re.sub(r"[ \t\n]+", " ", text).strip(" "))


def _look_through(events: Iterator[Event], survey: Survey, source: Source) -> None:
    for event in events:
        if not isinstance(event, Opening):
            continue
        name, key = event.name, event.attributes.get("xml:id")
        if name == "application" and event.attributes.get("ident") == tei.APPLICATION:
            survey.is_ours = True
        elif key and name in ("char", "glyph"):
            survey.glyphs[key] = _character(held_whole(event, events, source))
        elif key and (name in _LABEL_OF_ENTRY or (name == tei.OTHER.entry and survey.is_ours)):
            element = held_whole(event, events, source)
            survey.entries[key] = _entry(element, is_ours=survey.is_ours)
            for child in element.children:  # A place may list the places inside it.
                _look_through(child.events(), survey, source)


def _number_homonyms(entries: dict[str, Entry]) -> None:
    """Otherwise only their ``xml:id`` would tell them apart."""
    namesakes = defaultdict(list)
    for key, entry in entries.items():
        namesakes[entry.identity[:2]].append(key)
    for keys in namesakes.values():
        for number, key in enumerate(keys, 1):
            identity = entries[key].identity
            if not identity.name:
                identity = identity._replace(ref=identity.ref or f"#{key}")
            elif len(keys) > 1 and not identity.ref:
                identity = identity._replace(homonym=number)
            entries[key] = entries[key]._replace(identity=identity)


def _entry(element: Element, *, is_ours: bool) -> Entry:
    def texts(*names: str) -> list[str]:
        found = (child.text for child in element.children if child.name in names)
        return list(found if is_ours else filter(None, map(tidied, found)))

    label, homonym = _LABEL_OF_ENTRY.get(element.name, ""), 0
    name, *aliases = texts(*WHOLE_NAMES) or [""]
    refs = texts("idno") or element.get("sameAs").split() or [""]
    if is_ours and element.children:
        label = element.children[0].get("type") or label
        homonym = int(element.get("n")) if re.fullmatch("[0-9]{1,6}", element.get("n")) else 0
    note = "\n".join(texts("note", "desc"))
    return Entry(Identity(name, label, refs[0], homonym), tuple(aliases), note)


def _character(declaration: Element) -> str:
    """The nearest that Unicode has, as CBETA declares it."""
    mappings = {mapping.get("type"): mapping.text.strip() for mapping in declaration.all("mapping")}
    for kind in ("unicode", "Unicode", "normal_unicode", "standard", "standardized"):
        if text := mappings.get(kind):
            return chr(int(code[1], 16)) if (code := _CODE_POINT.fullmatch(text)) else text
    properties = {
        name.text: value.text
        for each in declaration.all("charProp")
        for name, value in zip(each.all("localName"), each.all("value"), strict=False)
    }
    return properties.get("normalized form") or properties.get("composition", "")
