"""Joins the lines of hard-wrapped text, as copied from PDF files and old archives."""

import re
from collections.abc import Iterable, Iterator

_INDENT = ("\u3000", "  ", "\t")
_ENDS_SENTENCE = re.compile(r"[。！？!?…][”’」』）)]*\Z")
_LINES_TO_TELL_WIDTH = 8
_MAX_PARAGRAPH_LINES = 2000


def _width(line: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return 2 * len(line) - len(line.encode("ascii", "ignore"))


class Wrapping:
    """A paragraph ends at a blank line, before an indented one, and with one that stops short."""

    def __init__(self, sample: Iterable[str]) -> None:
        lines = [line.rstrip() for line in sample if line.strip()]
        widths = sorted(map(_width, lines))
        self._full_width = widths[len(widths) * 9 // 10] if widths else 0
        self._width_is_known = len(widths) >= _LINES_TO_TELL_WIDTH
        # Where every line is indented, that is a margin.
        self._indent_matters = not all(line.startswith(_INDENT) for line in lines)

    def undo(self, lines: Iterable[str]) -> Iterator[str | None]:
        """Each paragraph in the place of its first line, and None in the place of its others."""
        paragraph: list[str] = []
        for line in map(str.rstrip, lines):
            if paragraph and not self._continues(paragraph, line):
                yield from _joined(paragraph)
                paragraph = []
            paragraph.append(line)
        if paragraph:
            yield from _joined(paragraph)

    def _continues(self, paragraph: list[str], line: str) -> bool:
        previous = paragraph[-1]
        if not line or not previous or (self._indent_matters and line.startswith(_INDENT)):
            return False
        if _ENDS_SENTENCE.search(previous[-8:]):
            has_room = len(paragraph) < _MAX_PARAGRAPH_LINES
            return has_room and _width(previous) >= self._full_width - 2
        is_heading = self._width_is_known and _width(previous) < 0.6 * self._full_width
        return not is_heading and len(paragraph) < 2 * _MAX_PARAGRAPH_LINES


def _joined(paragraph: list[str]) -> list[str | None]:
    pieces = paragraph[:1]
    for line in map(str.lstrip, paragraph[1:]):
        last = pieces[-1][-1]
        between_words = (last + line[0]).isascii() and line[0].isalpha() and last != "-"
        pieces.append(" " + line if between_words else line)
    return ["".join(pieces), *[None] * (len(paragraph) - 1)]
