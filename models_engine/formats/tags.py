"""Tags on tokens (BIO, IOB1, BIOES, BILOU, BMES), to spans and back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise, starmap
from typing import NamedTuple

from models_engine.messages import Message
from models_engine.text.spans import Span, layers, outer_spans

TAGGERS = ("person", "model")
WORD = "word"
"""The type of a word that is no entity, where the file gives it none."""

ONLY_THE_LAST_READ = Message("Several columns hold tags. Only the last of them is read.")
READ_AS_DEPTHS = Message("The columns of tags are read as the layers of nested spans.")

_PREFIXED = re.compile(r"([BIMELSU])[-_](?!.* [BIMELSU]-)(\S.*)", re.IGNORECASE | re.ASCII)
_SUFFIXED = re.compile(r"(\S+)[-_]([BIMELSU])")
# PaddleNLP separates with U+0002.
_WITH_SPACE = re.compile(r"(?<!\S)[BIMELSU]-\S{1,40} (?![BIMELSU]-|O\b)[^\W\d]\S{0,40}")
_BETWEEN_TAGS = re.compile(r"[\s\x02,]+")
_STARTS_TAGS = re.compile(
    r"\s*(?:O|[BIMESU][-_][^\s\x02,]+|[^\s\x02,]{1,30}[-_][BS])[\s\x02,]+[^\s\x02,]"
)
_CHUNKS = ("NP", "VP", "PP")
_SAME_PLACE = {"M": "I", "L": "E", "U": "S"}


class Tag(NamedTuple):
    place: str
    """B begins an entity, I is inside one, E ends one and S is a whole one."""
    label: str


class Scheme(NamedTuple):
    """The letters for the first, an inner, the last and the only token of an entity."""

    first: str
    inner: str
    last: str
    only: str


BIO = Scheme("B", "I", "I", "B")
BIOES = Scheme("B", "I", "E", "S")
BMES = Scheme("B", "M", "E", "S")


def is_tag(name: str) -> bool:
    return name in ("O", "o") or parse_tag(name) is not None


def parse_tag(name: str) -> Tag | None:
    """None for O, and for whatever `is_tag` denies."""
    if match := _PREFIXED.fullmatch(name):
        place, label = match.groups()
    elif match := _SUFFIXED.fullmatch(name):
        label, place = match.groups()
    else:
        return None
    return Tag(_SAME_PLACE.get(place.upper(), place.upper()), label)


def in_string(text: str) -> list[str] | None:
    """The tags of a string such as "O B-LOC I-LOC", if that is all it holds."""
    if not _STARTS_TAGS.match(text):
        return None
    names = _BETWEEN_TAGS.split(text.strip())
    return names if all(map(is_tag, set(names))) else None


def not_a_tag(name: str, line: str = "") -> Message:
    if spaced := _WITH_SPACE.search(line):
        return Message(
            "“%(tag)s” cannot be told from two columns. If the label has a space, write “_” for "
            "it, as in B-Job_title.",
            tag=spaced[0],
        )
    return Message("“%(tag)s” is not a tag such as O, B-PER or I-PER.", tag=name[:40])


class Entity(NamedTuple):
    first: int
    last: int
    """Token numbers, both included."""
    label: str
    opened: bool
    closed: bool


def entities(tags: Sequence[Tag | None]) -> Iterator[Entity]:
    """An entity that lacks its opening or closing tag runs from its first tag to its last."""
    first = last = -1
    label, opened = "", False
    for index in compress(range(len(tags)), tags):
        place, found = tags[index]  # type: ignore[misc]
        continues = place in "IE" and index == last + 1 and (found == label or _alike(found, label))
        if first >= 0 and not continues:
            yield Entity(first, last, label, opened, False)
            first = -1
        if first < 0:
            first, label, opened = index, found, place in "BS"
        last = index
        if place in "ES":
            yield Entity(first, last, label, opened, True)
            first = -1
    if first >= 0:
        yield Entity(first, last, label, opened, False)


def _alike(label: str, other: str) -> bool:
    return label.casefold() == other.casefold()


def are_depths(columns: Sequence[Sequence[str]]) -> bool:
    """Whether columns of tags are the layers of nested spans, the outermost first or last.

    A column of chunks lies around the entities too, and a second tagger's repeats them.
    """
    if len(columns) < 2:
        return False
    found = [
        {Span(one.first, one.last + 1, one.label) for one in entities([*map(parse_tag, column)])}
        for column in columns
    ]
    if any(span.label in _CHUNKS for spans in found for span in spans):
        return False
    return any(all(starmap(_lie_around, pairwise(order))) for order in (found, found[::-1]))


def _lie_around(outer: set[Span], inner: set[Span]) -> bool:
    around = {at: span for span in outer for at in range(span.start, span.end)}
    is_inside = all(span.start in around and around[span.start].covers(span) for span in inner)
    return is_inside and not outer & inner


def tags_by_depth(length: int, spans: list[Span], scheme: Scheme, depth: int) -> list[list[str]]:
    """So many columns of tags, the outermost first."""
    if depth == 1:
        return [tags_of(length, spans, scheme)]
    found = layers(spans)
    return [tags_of(length, layer, scheme) for layer in found + [[]] * (depth - len(found))]


def keys_by_depth(depth: int) -> list[str]:
    """What a dataset calls those columns."""
    return ["ner_tags", *(f"ner_tags_{number}" for number in range(2, depth + 1))]


def tags_of(length: int, spans: Iterable[Span], scheme: Scheme) -> list[str]:
    """One tag for each character."""
    tags = ["O"] * length
    for start, end, label, _ in spans:
        if end - start == 1:
            tags[start] = f"{scheme.only}-{label}"
        else:
            tags[start:end] = [f"{scheme.inner}-{label}"] * (end - start)
            tags[start], tags[end - 1] = f"{scheme.first}-{label}", f"{scheme.last}-{label}"
    return tags


class Placed(NamedTuple):
    """A text, and where each of its tokens starts and ends."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    is_all_text: bool = False
    """The file has the tokens in place of a text, so its offsets are likely to count them."""

    def span(self, first: int, last: int, label: str) -> Span:
        return Span(self.starts[first], self.ends[last], label)

    def words(self, spans: Iterable[Span]) -> list[Span] | None:
        """The tokens, each with its entity's label or `WORD`; None if they are just characters."""
        if isinstance(self.starts, range):
            return None
        labels = {
            at: span.label
            for span in outer_spans(spans)
            for at in range(max(span.start, 0), min(span.end, len(self.text)))
        }
        return [
            Span(start, end, labels.get(start, WORD))
            for start, end in zip(self.starts, self.ends, strict=True)
        ]


def joined(tokens: Sequence[str]) -> Placed:
    """Tokens, none empty, run together as in Chinese, but with a space between Latin words."""
    text = "".join(tokens)
    if len(text) == len(tokens):
        return Placed(text, range(len(text)), range(1, len(text) + 1))
    spaced = [
        " " + token if _are_latin_words(previous, token) else token
        for previous, token in zip(["", *tokens], tokens, strict=False)
    ]
    ends = list(accumulate(map(len, spaced)))
    starts = [end - len(token) for end, token in zip(ends, tokens, strict=True)]
    return Placed("".join(spaced), starts, ends)


def _are_latin_words(left: str, right: str) -> bool:
    joint = left[-1:] + right[:1]
    return len(left) + len(right) > 2 and len(joint) == 2 and joint.isascii() and joint.isalpha()


def placed_in(text: str, tokens: Sequence[str]) -> Placed | None:
    """Finds the tokens in a text that has nothing but white space between them, if it is one."""
    starts, ends, end = [], [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(token)
        starts.append(start)
        ends.append(end)
    if text[end:].strip():
        return None
    return joined(tokens) if len(text) == len(tokens) else Placed(text, starts, ends)
