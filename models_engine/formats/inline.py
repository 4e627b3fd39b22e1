"""Entities marked inside the text. Each way of marking them is a row of `STYLES`."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from models_engine.formats import escapes, markup
from models_engine.formats.plain import paragraphs
from models_engine.formats.source import Source
from models_engine.lexicon.labels import DEFAULT_LABELS, equivalent_label
from models_engine.messages import Message
from models_engine.text.records import Record
from models_engine.text.spans import Span
from models_engine.text.wrapping import Wrapping

LETTERS = {"P": "PER", "L": "LOC", "O": "ORG"}

_LABEL = r"[^\s\[\]{}<>()（）【】|#*:：/，。]{1,50}"
_FIRST, _LAST = f"(?P<first>{_LABEL})", f"(?P<last>{_LABEL})"
_WORDS = f"{_LABEL}(?: {_LABEL}){{0,3}}"
_FIRST_WORDS, _LAST_WORDS = f"(?P<first>{_WORDS})", f"(?P<last>{_WORDS})"
_ANY_MARK = re.compile(r"[\[{<【]")
_LIKE_A_LABEL = re.compile(r"[A-Z][A-Z\d_.-]*|[a-z][a-z\d_.-]*")
_REST_OF_LABEL = re.compile(r"[a-z]{2,20}(?: [a-z]{2,20}){0,2}(?= [\u3400-\u9fff])")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:["“']([^"”']*)["”']|([^\s"'>]+))""")
_LABEL_ATTRIBUTES = ("type", "label", "class", "category")
_NOT_ENTITIES = re.compile(
    r"p|s|a|b|i|u|em|strong|br|span|div|font|h\d|li|ul|ol|t[dhr]|table|su[bp]|ruby|r[tpb]|code|pre"
    r"|html|head|body|doc|docno|docid|document|text|sent|sentence|seg|line|root|corpus|content"
    r"|w|word|tok|token|c|pc|para|paragraph",
    re.I,
)
_SAMPLE_LINES, _SAMPLE_RECORDS = 2000, 100


def _xml_text(text: str) -> str:
    return re.sub(r"&#?\w{1,10};", lambda found: html.unescape(found[0]), text)


@dataclass(frozen=True)
class Style:
    """A pair of marks without a label in either is text."""

    example: str
    opening: str
    closing: str
    is_distinct: bool = False
    """Prose hardly has these marks, so they count whatever the labels are."""
    unescape: Callable[[str], str] = str


@lru_cache(maxsize=100)
def _marks(style: Style, spaced: tuple[str, ...]) -> re.Pattern[str]:
    """In most styles, a label with a space can be told from the text only if it is known."""
    known = "".join(f"(?i:{re.escape(label)})|" for label in spaced)
    marks = f"(?P<closing>{style.closing})|{style.opening}"
    return re.compile(re.sub(r"\(\?P<(?:first|last)>", lambda group: group[0] + known, marks))


def _spaced_labels(source: Source) -> tuple[str, ...]:
    given = {*(source.options.labels or ()), *source.options.label_map}
    return tuple(sorted((label for label in given if " " in label), key=len, reverse=True))


# The label is not a number, which would be a footnote or a citation.
BRACKETS = Style(
    "[L 南京]",
    r"\[(?:(?!\d+\s)(?P<first>[^\s\[\]]{1,100})[ \u3000])?",
    r"\]",
    True,
    escapes.unescape,
)
XML = Style(
    "<LOC>南京</LOC>",
    r"<(?!U\+)(?P<first>[^\W\d][\w.:-]{0,50})(?P<keys>\s[^<>]{0,1000})?>|<[?!][^<>]{0,1000}>",
    r"</(?P<last>[^\W\d][\w.:-]{0,50})\s*>",
    True,
    _xml_text,
)
STYLES = (
    BRACKETS,
    Style("{{location:南京}}", rf"\{{\{{{_FIRST_WORDS}[:：]", r"\}\}", True),  # Boson
    Style("{南京|LOC}", r"\{", rf"(?:\|{_LAST_WORDS})?\}}", True),  # GuNER
    Style("[@南京#LOC*]", r"\[[@$]", rf"#{_LAST_WORDS}\*\]", True),  # YEDDA
    Style("<START:LOC> 南京 <END>", rf"<START:{_FIRST_WORDS}> ?", " ?<END>", True),  # OpenNLP
    XML,
    Style("[南京](LOC)", r"\[", rf"\](?:\({_LAST}\))?"),  # Rasa
    Style("[南京]LOC", r"\[", r"\](?:[/_]?(?P<last>[A-Za-z][A-Za-z_.-]{0,30}))?"),
    Style("[南京/LOC]", r"[\[【]", rf"(?:[/|#]{_LAST})?[\]】]"),
    Style("[LOC:南京]", rf"[\[【](?:{_FIRST}[:：])?", r"[\]】]"),
)


class Parsed(NamedTuple):
    text: str
    spans: list[Span]
    problem: Message | None = None


def parse(line: str, style: Style, spaced: tuple[str, ...] = ()) -> Parsed:
    marks = list(_marks(style, spaced).finditer(line))
    if not marks:
        return Parsed(style.unescape(line), [])
    pairs, unpaired = _paired(marks, style)
    entities = [(a, b, *found) for a, b in pairs if (found := _label(a, b, style))]
    dropped = marks if style is XML else [mark for pair in entities for mark in pair[:2]]
    pieces, places, length, at = [], {}, 0, 0
    for mark in sorted(dropped, key=re.Match.start):
        pieces.append(style.unescape(line[at : mark.start()]))
        length += len(pieces[-1])
        places[mark.start()], at = length, mark.end()
    text = "".join(pieces) + style.unescape(line[at:])
    spans = []
    for opening, closing, label, extra in entities:
        start, end = places[opening.start()], places[closing.start()]
        if style is not BRACKETS and (name := text[start:end]).strip():
            start, end = end - len(name.lstrip()), start + len(name.rstrip())
        spans.append(Span(start, end, label).with_extra(extra))
    for mark in unpaired:
        named = _named(mark)
        if named and (style is not XML or _is_familiar(named)):
            problem = Message("The mark “%(mark)s” has no partner.", mark=mark[0].strip())
            return Parsed(text, spans, problem)
    return Parsed(text, spans)


Pairs = list[tuple[re.Match[str], re.Match[str]]]


def _named(mark: re.Match[str]) -> str | None:
    groups = mark.groupdict()
    return groups.get("first") or groups.get("last")


def _paired(marks: list[re.Match[str]], style: Style) -> tuple[Pairs, list[re.Match[str]]]:
    pairs, unpaired = [], []
    still_open: list[re.Match[str]] = []
    for mark in marks:
        if mark["closing"] is None:
            is_empty = style is XML and (mark[0].endswith("/>") or mark["first"] in (None, "br"))
            still_open += [] if is_empty else [mark]
        elif still_open and (
            style is not XML or mark["last"].lower() == still_open[-1]["first"].lower()
        ):
            pairs.append((still_open.pop(), mark))
        else:
            unpaired.append(mark)
    return pairs, still_open + unpaired


def _label(
    opening: re.Match[str], closing: re.Match[str], style: Style
) -> tuple[str, dict[str, str]] | None:
    if not (label := _named(opening) or _named(closing)):
        return None
    if style is BRACKETS:
        return LETTERS.get(label.upper(), label), {}
    if style is not XML:
        return label, {}
    keys = {
        name.lower(): _xml_text(quoted or bare)
        for name, quoted, bare in _ATTRIBUTE.findall(opening["keys"] or "")
    }
    key = next(filter(keys.get, _LABEL_ATTRIBUTES), None)
    if _NOT_ENTITIES.fullmatch(label) and not (key and _is_familiar(keys[key])):
        return None
    return (keys.pop(key) if key and not _is_familiar(label) else label), keys


def _is_familiar(label: str) -> bool:
    return equivalent_label(label, DEFAULT_LABELS) is not None


def style_of(lines: Sequence[str], source: Source) -> Style | None:
    lines = [line for line in lines[:_SAMPLE_LINES] if line.strip()]
    if source.options.join_lines:
        lines = list(filter(None, Wrapping(lines).undo(lines)))
    whole = "\n".join(lines)
    given = {
        name.upper().replace("_", " ")
        for name in (*(source.options.labels or ()), *source.options.label_map)
    }
    spaced = _spaced_labels(source)
    evidence = {
        style: _evidence(style, lines, given, spaced)
        for style in (STYLES if _ANY_MARK.search(whole) else ())
        if any(map(_named, _marks(style, spaced).finditer(whole)))
    }
    return max(filter(evidence.get, evidence), key=evidence.__getitem__, default=None)


def _evidence(style: Style, lines: list[str], given: set[str], spaced: tuple[str, ...]) -> int:
    """Prose has brackets too, as in [记者 张三], so strange labels have to be more frequent."""
    by_line = [
        [(span.label, text[span.start : span.end]) for span in spans]
        for text, spans, _ in (parse(line, style, spaced) for line in lines)
    ]
    found = [(label, name) for one in by_line for label, name in one if 0 < len(name) <= 200]
    # In ['南京', '市'], the first item of a printed list stands where a label would.
    found = [(label, name) for label, name in found if not label.endswith(",")]
    labels, length = {label for label, _ in found}, sum(map(len, lines))
    familiar = {
        label for label in labels if label.upper().replace("_", " ") in given or _is_familiar(label)
    }
    known = sum(label in familiar for label, _ in found)
    if known >= length / 2000 and (style.is_distinct or 3 * known > len(found)):
        return len(found) + known
    if not style.is_distinct and 4 * len(labels) <= len(found) and markup.own_marks(lines):
        return len(found)
    likely = sum(
        bool(_LIKE_A_LABEL.fullmatch(label)) and not name.isascii() for label, name in found
    )
    is_frequent = likely >= length / (2000 if likely > 2 else 300)
    is_everywhere = len(labels) > 1 and sum(map(bool, by_line)) > len(lines) / 2 + 1
    is_unmistakable = style is not BRACKETS and len(found) > max(2, len(lines) / 3)
    return (
        len(found) if style.is_distinct and (is_frequent or is_everywhere or is_unmistakable) else 0
    )


def recognises(source: Source) -> bool:
    return style_of(source.sample, source) is not None


def read(source: Source) -> Iterator[Record]:
    style = BRACKETS if source.options.format == "brackets" else style_of(source.sample, source)
    if style is None:
        examples = "  ".join(one.example for one in STYLES)
        raise source.refusal(
            None, Message("No marks such as these are found: %(examples)s", examples=examples)
        )
    source.reading.format = "brackets" if style is BRACKETS else "inline"
    if style is not BRACKETS:
        _say(style, source)
    spaced = _spaced_labels(source)
    for number, before, line in paragraphs(source, lambda line: parse(line, style, spaced).text):
        text, spans, problem = parse(line, style, spaced)
        if problem := problem or (_cut_label(text, spans, source) if style is BRACKETS else None):
            source.problem(number, problem)
        elif spans or text.strip() or style is BRACKETS:
            yield Record(text, spans, document=source.name, before=before, line=number)


def _cut_label(text: str, spans: list[Span], source: Source) -> Message | None:
    """In [Job title 经理], “title” is hardly the start of the name."""
    for start, end, label, _ in spans:
        if label.istitle() and (rest := _REST_OF_LABEL.match(text, start, end)):
            given = (*(source.options.labels or ()), *source.options.label_map)
            if label not in given and not _is_familiar(label):
                return Message(
                    "If “%(label)s” is one label, write “_” for its space, or add it to the "
                    "labels first.",
                    label=f"{label} {rest[0]}",
                )
    return None


def _say(style: Style, source: Source) -> None:
    source.note_once(
        Message("Entities are read from marks such as %(example)s.", example=style.example)
    )


def within(records: Iterable[Record], source: Source) -> Iterator[Record]:
    """The texts of a table or a JSON file may be marked too, if it gives no spans."""
    remaining, sample = iter(records), []
    if not source.options.format:
        for record in islice(remaining, _SAMPLE_RECORDS):
            sample.append(record)
            if record.annotated or len(record.text) > 100_000:
                break
    texts = [] if any(r.annotated for r in sample) else [r.text[:1000] for r in sample]
    style = style_of(texts, source)
    if style is None or (style is XML and not _has_familiar_tag(texts)):
        if found := markup.first_marked(texts):
            message = Message(
                "The text seems to hold markup, which is kept: “%(sample)s”", sample=found[1]
            )
            source.note(sample[found[0]].line, message)
        yield from chain(sample, remaining)
        return
    _say(style, source)
    spaced = _spaced_labels(source)
    for record in chain(sample, remaining):
        if not record.annotated:
            text, spans, problem = parse(record.text, style, spaced)
            if problem:
                source.problem(record.line, problem)
                continue
            record.text, record.spans, record.annotated, record.words = text, spans, True, None
        yield record


def _has_familiar_tag(texts: Iterable[str]) -> bool:
    return any(_is_familiar(span.label) for text in texts for span in parse(text, XML).spans)


def is_tagged_xml(source: Source) -> bool:
    """A whole XML document is read only if its tags plainly name entities."""
    return _has_familiar_tag(source.sample)
