"""Offsets in UTF-16 units, as browsers count them, where a character above U+FFFF takes two."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from models_engine.messages import Refusal
from models_engine.text.spans import Span

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def depends_on_unit(text: str, spans: Iterable[Span]) -> bool:
    """Whether the offsets mean something else in UTF-16 units than in code points."""
    first = _TWO_UNITS.search(text)
    return first is not None and any(span.end > first.start() for span in spans)


def from_utf_16(text: str, spans: Iterable[Span]) -> list[Span]:
    second_halves = [found.end() + count for count, found in enumerate(_TWO_UNITS.finditer(text))]

    def code_point(offset: int) -> int:
        before = bisect_left(second_halves, offset)
        if second_halves[before : before + 1] == [offset]:
            raise Refusal(
                "In UTF-16 units, the offset %(offset)s falls inside a character. "
                "Choose code points as the offset unit.",
                offset=offset,
            )
        return offset - before

    return [span._replace(start=code_point(span.start), end=code_point(span.end)) for span in spans]
