"""Finds the spans that a file claims in its text, whichever way it counts offsets."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from models_engine.formats.bad_spans import bad_span
from models_engine.formats.options import CODE_POINTS, EXCLUDED, INCLUDED, TOKENS, UTF_16
from models_engine.formats.source import Source
from models_engine.formats.tags import Placed
from models_engine.messages import Message, Refusal
from models_engine.text.offsets import CodePoints
from models_engine.text.spans import Span

NEARBY = 20
"""How many characters away a span's quoted text is looked for."""

_LONGEST_QUOTE = 1000
_MARKS = frozenset("，。；！？、,;")
_UNITS = {
    CODE_POINTS: Message("code points"),
    UTF_16: Message("UTF-16 units"),
    TOKENS: Message("tokens"),
}
Bounds = tuple[int, int]


class Claim(NamedTuple):
    """A span as the file gives it. Without a start, only its quoted text says where it is."""

    start: int | None
    end: int | None
    label: str
    quote: str | None = None
    confidence: float | None = None
    extra: Mapping[str, Any] | None = None
    line: int | None = None
    has_gap: bool = False


class Passage(NamedTuple):
    text: str
    claims: Sequence[Claim]
    tokens: Placed | None = None


class Convention(NamedTuple):
    unit: str = CODE_POINTS
    end: str = EXCLUDED
    first: int = 0

    def described(self) -> Message:
        values: dict[str, Any] = {"unit": _UNITS[self.unit], "first": self.first}
        if self.end == INCLUDED:
            return Message("Offsets count %(unit)s from %(first)s, end included.", **values)
        return Message("Offsets count %(unit)s from %(first)s, end excluded.", **values)

    def bounds(self, passage: Passage) -> list[Bounds | None]:
        """Each claim in code points; None where its offsets mean nothing when read this way."""
        past = (self.end == INCLUDED) - self.first
        tokens = passage.tokens if self.unit == TOKENS else None
        units = CodePoints(passage.text) if self.unit == UTF_16 else None
        found: list[Bounds | None] = []
        for claim in passage.claims:
            if claim.start is None:
                found.append(None)
                continue
            start = claim.start - self.first
            end = start + len(claim.quote or "") if claim.end is None else claim.end + past
            if tokens:
                fits = 0 <= start < end <= len(tokens.starts)
                found.append((tokens.starts[start], tokens.ends[end - 1]) if fits else None)
            else:
                found.append(units.of(start, end) if units else (start, end))
        return found

    def matches(self, passage: Passage) -> int:
        return sum(
            bool(claim.quote and at and _is_quoted(passage.text, at, claim.quote))
            for claim, at in zip(passage.claims, self.bounds(passage), strict=True)
        )


def has_quotes(passage: Passage) -> bool:
    return any(claim.quote and claim.start is not None for claim in passage.claims)


def settle(sample: Sequence[Passage], source: Source, unit: str, end: str | None) -> Convention:
    """How the file counts, by its quoted texts or else by where its spans end.

    `unit` and `end` are what its layout suggests. The user's options come before all of these.
    """
    options = source.options
    units = [unit, CODE_POINTS, UTF_16, *[TOKENS] * any(passage.tokens for passage in sample)]
    ends = [end or EXCLUDED, EXCLUDED, INCLUDED]
    candidates = [
        Convention(one_unit, one_end, first)
        for first, one_unit, one_end in product(
            (0, 1),
            dict.fromkeys([options.offset_unit] if options.offset_unit else units),
            dict.fromkeys([options.span_end] if options.span_end else ends),
        )
    ]
    quoted = [passage for passage in sample if has_quotes(passage)]
    matches = {one: sum(map(one.matches, quoted)) for one in candidates}
    best = max(candidates, key=matches.__getitem__)
    rival = max(count for one, count in matches.items() if one[1:] != best[1:])
    is_mostly_quoted = 2 * sum(len(p.claims) for p in quoted) > sum(len(p.claims) for p in sample)
    if is_mostly_quoted and matches[best] > rival:
        return best
    usual = candidates[0]
    if options.span_end or all(c.end is None for passage in sample for c in passage.claims):
        return usual
    if shown := _end_shown_by(sample, usual.unit) or end:
        return usual._replace(end=shown)
    source.report.questions.add("span_end")
    message = Message(
        "The file does not show whether a span's end is included. Choose “included” if 南京 in "
        "“我去南京” runs from 2 to 3, and “excluded” if from 2 to 4."
    )
    raise source.refusal(None, message)


def _end_shown_by(sample: Sequence[Passage], unit: str) -> str | None:
    """Names are not empty and do not end in a comma, but many stand before one."""
    spans = empty = overshooting = 0
    before_mark = set()
    for text, claims, tokens in sample:
        units: Sequence[str] = text
        if tokens and unit == TOKENS:
            units = [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)]
        for claim in claims:
            if claim.end is None or not 0 <= claim.end <= len(units):
                continue
            spans += 1
            if claim.end == len(units) or units[claim.end] in _MARKS:
                overshooting += 1
            elif claim.start == claim.end:
                empty += 1
            elif claim.end + 1 == len(units) or units[claim.end + 1] in _MARKS:
                before_mark.add(units[claim.end])
    if 50 * overshooting > spans:
        return EXCLUDED if overshooting > empty else None
    return INCLUDED if empty > 1 or (spans >= 50 and len(before_mark) >= 8) else None


def with_fitting_unit(passage: Passage, convention: Convention, source: Source) -> Convention:
    """An emoji may first occur late in a file, so each text's quotes have a say in the unit."""
    if source.options.offset_unit or convention.unit == TOKENS or not has_quotes(passage):
        return convention
    if not CodePoints(passage.text).differ:
        return convention
    other = convention._replace(unit=UTF_16 if convention.unit == CODE_POINTS else CODE_POINTS)
    return max(convention, other, key=lambda one: one.matches(passage))


def ask_for_unit_if_it_matters(passage: Passage, convention: Convention, source: Source) -> None:
    if source.options.offset_unit or convention.unit == TOKENS or has_quotes(passage):
        return
    if CodePoints(passage.text).differ and (
        convention._replace(unit=UTF_16).bounds(passage)
        != convention._replace(unit=CODE_POINTS).bounds(passage)
    ):
        source.report.questions.add("offset_unit")
        raise Refusal(
            "Choose the offset unit: an emoji or a rare character makes the spans differ with it. "
            "It is “utf-16” if they were drawn in doccano's page, and “code-points” if they were "
            "imported there and left alone."
        )


def anchored(passage: Passage, convention: Convention, source: Source, line: int) -> list[Span]:
    """A span for each claim: where it is said to be, where its quote shows it to be, or bad."""
    text, spans, astray, unplaced = passage.text, [], [], []
    for claim, at in zip(passage.claims, convention.bounds(passage), strict=True):
        if claim.start is None:
            unplaced.append(claim)
        elif at and not claim.has_gap and (not claim.quote or _is_quoted(text, at, claim.quote)):
            spans.append(_span(claim, at))
        else:
            astray.append((claim, at))
    if astray:
        spans += _reanchored(text, astray, source, line)
    if unplaced:
        spans += _found_by_name(text, unplaced, source, line)
    return spans


def _span(claim: Claim, at: Bounds) -> Span:
    span = Span(*at, claim.label, claim.confidence)
    return span.with_extra(claim.extra) if claim.extra else span


def _is_quoted(text: str, at: Bounds, quote: str) -> bool:
    if not 0 <= at[0] < at[1] <= len(text):
        return False
    found = text[at[0] : at[1]]
    return found == quote or _folded(found) == _folded(quote.replace("\\n", " "))


def _folded(text: str) -> str:
    """Tools differ in how they quote white space, and tokenisers change case and width."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _differs_in_marks_only(found: str, quote: str) -> bool:
    pairs = list(zip(found, quote, strict=False))
    return (
        len(found) == len(quote)
        and any(a == b and a.isalnum() for a, b in pairs)
        and all(a == b or not (a.isalnum() or b.isalnum()) for a, b in pairs)
    )


def _places_near(text: str, quote: str, start: int) -> list[Bounds]:
    characters = "".join(quote.split())
    if not 0 < len(characters) <= _LONGEST_QUOTE:
        return []
    places, at = [], max(start - NEARBY, 0)
    while (at := text.find(characters[0], at, max(start + NEARBY + 1, 0))) >= 0:
        # The text may have a line break where the quote has none.
        stretch = text[at : at + 2 * len(quote) + NEARBY]
        if "".join(stretch.split()).startswith(characters):
            filled = [found.end() for found in re.finditer(r"\S", stretch)]
            places.append((at, at + filled[len(characters) - 1]))
        at += 1
    return places


def _reanchored(
    text: str, astray: list[tuple[Claim, Bounds | None]], source: Source, line: int
) -> list[Span]:
    """Moves a span to the only place nearby, or to that by which others of the text have moved."""
    stated = [at or (claim.start or 0, claim.end or 0) for claim, at in astray]
    nearby = [
        _places_near(text, claim.quote or "", start)
        for (claim, _), (start, _) in zip(astray, stated, strict=True)
    ]
    sure = Counter(p[0][0] - at[0] for p, at in zip(nearby, stated, strict=True) if len(p) == 1)
    spans = []
    for (claim, at), (start, end), places in zip(astray, stated, nearby, strict=True):
        if len(places) > 1:
            same_start = [place for place in places if place[0] == start]
            places = same_start or [place for place in places if sure[place[0] - start] > 1]
        found = text[max(start, 0) : max(end, 0)]
        if claim.quote and not claim.has_gap and _differs_in_marks_only(found, claim.quote):
            places = [(start, end)]
            note = Message(
                "The span “%(found)s” is quoted as “%(quoted)s”, and is kept.",
                found=found,
                quoted=claim.quote,
            )
        elif len(places) == 1:
            note = Message(
                "The span “%(quoted)s” is not at %(start)s to %(end)s, and is moved to where that "
                "text stands nearby.",
                quoted=claim.quote or "",
                start=start,
                end=end,
            )
        else:
            reason = _why_not(claim, at, found)
            spans.append(bad_span(start, end, claim.label, reason, claim.line))
            continue
        source.tally(claim.line or line, note)
        spans.append(_span(claim, places[0]))
    return spans


def _why_not(claim: Claim, at: Bounds | None, found: str) -> Message:
    place: dict[str, Any] = {"start": claim.start, "end": "?" if claim.end is None else claim.end}
    if claim.has_gap:
        return Message("This span has a gap in it. Make it one span, or several.")
    if at is None and not claim.quote:
        return Message(
            "The span from %(start)s to %(end)s does not fit the text in this offset unit.", **place
        )
    return Message(
        "The span from %(start)s to %(end)s should be “%(quoted)s”, but the text there is "
        "“%(found)s”. Correct the offsets, or choose another offset unit.",
        quoted=claim.quote or "",
        found=found,
        **place,
    )


def _found_by_name(text: str, claims: list[Claim], source: Source, line: int) -> list[Span]:
    """Tags every place where a name stands, unless it is part of a longer name there."""
    note = Message("The file gives names without offsets. Each is tagged wherever it stands.")
    source.tally(line, note)
    spans, taken = [], bytearray(len(text))
    names = {(claim.quote or "", claim.label): claim for claim in claims}
    for (name, label), claim in sorted(names.items(), key=lambda pair: -len(pair[0][0])):
        places = [found.span() for found in re.finditer(re.escape(name), text)] if name else []
        if not places:
            reason = Message("The name “%(name)s” is not in the text.", name=name)
            spans.append(bad_span(0, len(text), label, reason))
        # A name that stands only inside others is nested in each of them.
        free = [at for at in places if not any(taken[at[0] : at[1]])]
        for start, end in free or [at for at in places if all(taken[at[0] : at[1]])] or places[:1]:
            taken[start:end] = b"\1" * (end - start)
            spans.append(_span(claim, (start, end)))
    return spans
