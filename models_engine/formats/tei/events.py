"""A TEI file as a stream of tags and text. No entity is expanded, and nothing is fetched."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.parsers import expat

from models_engine.formats.source import Source
from models_engine.formats.tei import vocabulary as tei
from models_engine.messages import Message

_DEEPEST = 100
_MOST_HELD = 1_000_000
_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_CODE = re.compile("[0-9A-F]{4}")


class Opening(NamedTuple):
    name: str
    """Without its prefix, as is a `Closing`'s."""
    attributes: dict[str, str]
    line: int


class Closing(NamedTuple):
    name: str


Event = Opening | Closing | str


class Element(NamedTuple):
    """A small part of the file, held whole."""

    opening: Opening
    content: list["Element | str"]

    @property
    def name(self) -> str:
        return self.opening.name

    @property
    def children(self) -> list["Element"]:
        return [part for part in self.content if not isinstance(part, str)]

    @property
    def text(self) -> str:
        if self.name == "g" and (character := stood_for(self.opening)):
            return character
        return "".join(part if isinstance(part, str) else part.text for part in self.content)

    def get(self, attribute: str) -> str:
        return self.opening.attributes.get(attribute, "")

    def all(self, name: str) -> Iterator["Element"]:
        for child in self.children:
            if child.name == name:
                yield child
            yield from child.all(name)

    def events(self) -> Iterator[Event]:
        yield self.opening
        for part in self.content:
            yield from [part] if isinstance(part, str) else part.events()
        yield Closing(self.name)


def stood_for(glyph: Opening) -> str:
    """The character that our own ``g`` stands for, if it is one."""
    code = glyph.attributes.get("n", "")
    is_ours = glyph.attributes.get("type") == tei.CODE_POINT and _CODE.fullmatch(code)
    return chr(int(code, 16)) if is_ours else ""


def recognises(source: Source) -> bool:
    start = "\n".join(source.sample[:500]).lstrip()
    root = start.startswith("<") and _ROOT.search(_COMMENT.sub("", start[:20_000]))
    return bool(root) and root[1] in ("TEI", "TEI.2", "teiCorpus")  # type: ignore[index]


def held_whole(opening: Opening, events: Iterator[Event], source: Source) -> Element:
    """Takes the events up to the end of the element that has just opened."""
    path = [Element(opening, [])]
    for count, event in enumerate(events):
        if count > _MOST_HELD:
            raise source.too_long(opening.line)
        if isinstance(event, Opening):
            path.append(Element(event, []))
            path[-2].content.append(path[-1])
        elif isinstance(event, str):
            path[-1].content.append(event)
        elif len(path) == 1:
            break
        else:
            path.pop()
    return path[0]


def pass_over(events: Iterator[Event]) -> None:
    """The rest of the element that has just opened."""
    depth = 1
    for event in events:
        depth += isinstance(event, Opening) - isinstance(event, Closing)
        if not depth:
            return


def events_of(source: Source) -> Iterator[Event]:
    parser, depth = expat.ParserCreate(), 0
    found: list[Event] = []

    def open_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > _DEEPEST:
            message = Message("Elements may be nested %(limit)s deep.", limit=_DEEPEST)
            raise source.refusal(parser.CurrentLineNumber, message)
        found.append(Opening(name.rpartition(":")[2], attributes, parser.CurrentLineNumber))

    def close_element(name: str) -> None:
        nonlocal depth
        depth -= 1
        found.append(Closing(name.rpartition(":")[2]))

    def refuse_entity(name: str, *_: Any) -> None:
        message = Message(
            "The XML entity “%(name)s” is not expanded. Save the file with its entities "
            "replaced by their text.",
            name=name,
        )
        raise source.refusal(parser.CurrentLineNumber, message)

    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = open_element, close_element
    parser.CharacterDataHandler = found.append
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        for number, chunk in enumerate(source.chunks()):
            parser.Parse(chunk if number else chunk.lstrip(), False)
            yield from found
            found.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        message = Message(
            "This is not well-formed XML: %(why)s.", why=expat.ErrorString(error.code)
        )
        raise source.refusal(error.lineno, message) from None
    except UnicodeError:
        message = Message("The file is not in the encoding %(name)s.", name=source.encoding)
        raise source.refusal(None, message) from None
    yield from found
