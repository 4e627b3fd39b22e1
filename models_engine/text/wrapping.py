"""Joins the lines of hard-wrapped text, as copied from PDF files and old archives."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order, outer_spans

_INDENT = ("\u3000", "  ", "\t")
_ENDS_SENTENCE = re.compile(r"[。！？!?…][”’」』）)]*\Z")
_LINES_TO_TELL_WIDTH = 8
_MAX_PARAGRAPH_LINES = 2000


def _width(line: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return 2 * len(line) - len(line.encode("ascii", "ignore"))


class Wrapping:
    """A paragraph ends at a blank line, before an indented one, and with one that stops short.

    `shown` gives a line without its markup, as it was when it was wrapped.
    """

    def __init__(self, sample: Iterable[str], shown: Callable[[str], str] = str) -> None:
        self._shown = shown
        lines = [shown(line).rstrip() for line in sample if line.strip()]
        widths = sorted(map(_width, lines))
        self._full_width = widths[len(widths) * 9 // 10] if widths else 0
        self._width_is_known = len(widths) >= _LINES_TO_TELL_WIDTH
        # Where every line is indented, that is a margin.
        self._indent_matters = not all(line.startswith(_INDENT) for line in lines)
        cut = [
            line
            for line in lines
            if 0.9 * self._full_width <= _width(line) and line[-1:].isalnum() and "，" in line
        ]
        self.is_evident = self._width_is_known and 3 * len(cut) > len(lines)

    def undo(self, lines: Iterable[str]) -> Iterator[str | None]:
        """Each paragraph in the place of its first line, and None in the place of its others."""
        paragraph: list[str] = []
        for line in map(str.rstrip, lines):
            if paragraph and not self.continues(paragraph[-1], line, len(paragraph)):
                yield from _joined(paragraph)
                paragraph = []
            paragraph.append(line)
        if paragraph:
            yield from _joined(paragraph)

    def continues(self, previous: str, line: str, lines_so_far: int = 0) -> bool:
        if not line or not previous or (self._indent_matters and line.startswith(_INDENT)):
            return False
        previous = self._shown(previous)
        if _ENDS_SENTENCE.search(previous[-8:]):
            has_room = lines_so_far < _MAX_PARAGRAPH_LINES
            return has_room and _width(previous) >= self._full_width - 2
        is_heading = self._width_is_known and _width(previous) < 0.6 * self._full_width
        return not is_heading and lines_so_far < 2 * _MAX_PARAGRAPH_LINES


def _joint(last: str, first: str) -> str:
    return " " if (last + first).isascii() and first.isalpha() and last != "-" else ""


def _joined(paragraph: list[str]) -> list[str | None]:
    pieces = paragraph[:1]
    for line in map(str.lstrip, paragraph[1:]):
        pieces.append(_joint(pieces[-1][-1], line[0]) + line)
    return ["".join(pieces), *[None] * (len(paragraph) - 1)]


def unwrap(record: Record) -> Callable[[int], int]:
    """Joins the wrapped lines of its text and moves its spans. Returns where each offset went."""
    text, lines = record.text, record.text.split("\n")
    outer = outer_spans(record.spans)
    wrapping, starts = Wrapping(lines), [span.start for span in outer]
    pieces, length, copied, line_end = [], 0, 0, -1
    # For each stretch of text that is kept: where it starts and ends, and where it starts now.
    kept: list[tuple[int, int, int]] = []
    for previous, line in pairwise(lines):
        line_end += len(previous) + 1
        around = bisect_right(starts, line_end) - 1
        is_in_span = around >= 0 and starts[around] < line_end < outer[around].end - 1
        if not (previous.strip() and line.strip()):
            continue
        if is_in_span or wrapping.continues(previous.rstrip(), line.rstrip()):
            cut = line_end - len(previous) + len(previous.rstrip())
            resumed = line_end + 1 + len(line) - len(line.lstrip())
            kept.append((copied, cut, length))
            pieces.append(text[copied:cut] + _joint(text[cut - 1], text[resumed]))
            length, copied = length + len(pieces[-1]), resumed
    kept.append((copied, len(text), length))

    def moved(offset: int) -> int:
        start, end, now = kept[max(bisect_right(kept, offset, key=lambda one: one[0]) - 1, 0)]
        return now + min(offset, end) - start

    def all_moved(spans: list[Span]) -> list[Span]:
        spans = [span._replace(start=moved(span.start), end=moved(span.end)) for span in spans]
        return [span for span in spans if span.start < span.end]

    record.text = "".join(pieces) + text[copied:]
    # Nested spans that differed by a line break now share their extent.
    record.spans = in_text_order({span.key: span for span in all_moved(record.spans)}.values())
    record.words = record.words and all_moved(record.words)
    record.partial = tuple((moved(start), moved(end)) for start, end in record.partial)
    return moved
