"""Lists that people type, paste or save from a spreadsheet, as rows of cells.

Unlike a table, each line may have its own separator.
"""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

SPACES = " "
ROWS_ABOVE_HEADINGS = 20

_SEPARATORS = "\t,;，；"
_LINES_IN_A_CELL = 20
_LONGEST_LINE = 10_000
_OPENING_QUOTE = re.compile(rf'(?:^|[{_SEPARATORS}]) *"(?!\s)|[{_SEPARATORS}]"$')
_QUOTED = re.compile(r'"[^"]*"')
_PADDING = re.compile(r"(?:^|(?<=[,;，；]))\s++|(?<!\s)\s++(?=[,;，；]|$)")
_MARK_IN_A_CELL = re.compile(r"(?<=[A-Za-z.])[,;] |(?<=\d),(?=\d{3}(?:\s|$))")
_ASIDE = re.compile(
    r"sep=|```|# |(?:注|备注|说明|(?:数据|资料)?来源|单位|制表\w*|日期|notes?|source) ?[:：]", re.I
)
_TITLE = re.compile(
    r"\S.*(?:名[单册录表]|清单|(?:词汇?|列|一览|统计|汇总)表|\blist)\W*(?:[(（].*)?$", re.I
)
_MAY_BE_TITLE = re.compile(r".{3,200}(?:[表词集库]|词汇|词典|索引)")
_TOTAL = re.compile(
    r"(?:合 *计|总 *计|共计|小计|合計|總計|总[人词条]?数|总和|汇总"
    r"|(?:grand |sub)?total|sum|共(?= *\d))[ :：\d]*[人个条词名]?",
    re.I,
)


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped. Empty ones keep their place, except at the end."""
    separator: str
    """`SPACES` if the line has no other; it is then one cell."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_total(self) -> bool:
        return bool(_TOTAL.fullmatch(self.filled[0]))

    @property
    def is_title(self) -> bool:
        return len(self.filled) == 1 and bool(_TITLE.match(self.filled[0][:200]))


def rows_of(lines: Iterable[str], only: str = "") -> Iterator[Row]:
    """Without blank rows, comments and notes. A quoted cell may hold line breaks.

    With `only`, no other mark separates cells.
    """
    numbered = enumerate((line.rstrip("\r\n") for line in lines), 1)
    ahead = list(islice(numbered, _LINES_IN_A_CELL))
    marks = Counter(_separator_of(line, SPACES) for _, line in ahead)
    usual = max(_SEPARATORS, key=marks.__getitem__)
    separator = SPACES
    while following := ahead.pop(0) if ahead else next(numbered, None):
        number, line = following
        if line.count('"') % 2 and _OPENING_QUOTE.search(line):
            ahead += islice(numbered, _LINES_IN_A_CELL - len(ahead))
            # If nothing closes it, the mark is text.
            end = next((i for i, (_, text) in enumerate(ahead, 1) if text.count('"') % 2), 0)
            line = "\n".join(chain([line], (text for _, text in ahead[:end])))
            del ahead[:end]
        row = _split(number, line.strip(" "), usual, only)
        if row.cells not in ([], [separator]) and not _ASIDE.match(row.cells[0]):
            separator = row.separator
            yield row


def without_title(rows: list[Row]) -> list[Row]:
    """For the first rows of a list without headings, where a title must stand out to be known."""
    if len(rows) < 2 or len(rows[0].filled) > 1:
        return rows
    first, *rest = rows
    is_above_gap = rest[0].line > first.line + 1
    is_narrower = all(len(row.filled) > 1 or len(row.filled[0].split()) > 1 for row in rest)
    stands_out = is_narrower and (first.separator != SPACES or rest[0].separator != SPACES)
    if first.is_title:
        return rest if is_above_gap or is_narrower or len(first.filled[0]) > 3 else rows
    return (
        rest if stands_out and (is_above_gap or _MAY_BE_TITLE.fullmatch(first.filled[0])) else rows
    )


def _separator_of(line: str, usual: str) -> str:
    """Tabs come first, unless they have strayed into a list that has another `usual` separator."""
    if len(line) > _LONGEST_LINE:
        return SPACES
    unquoted = _QUOTED.sub("_", line) if '"' in line else line
    # A dictionary may list a comma as a word, or as the start of one.
    is_word = unquoted[1:2] in ("", " ") or unquoted[0] in "，；"
    marks = [mark for mark in _SEPARATORS if mark in unquoted[is_word:]]
    if len(marks) > 1 and marks[0] == "\t" != usual:
        if "\t" not in _PADDING.sub("", unquoted):
            return marks[1]
        if usual in _MARK_IN_A_CELL.sub("", unquoted):
            return usual
    return marks[0] if marks else SPACES


def _split(number: int, line: str, usual: str, only: str) -> Row:
    if len(line) > _LONGEST_LINE:
        return Row(number, [line], SPACES)
    separator = only or _separator_of(line, usual)
    if line.count('"') % 2 or '"' not in line:
        cells = [line] if separator == SPACES else line.split(separator)
    else:
        delimiter = "\t" if separator == SPACES else separator
        line = line if delimiter == "\t" else _PADDING.sub(_without_tabs, line)
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return row_of(number, cells, separator)


def _without_tabs(padding: re.Match[str]) -> str:
    return padding[0].replace("\t", "")


def row_of(number: int, cells: list[str], separator: str) -> Row:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, separator)


def heading_of(cell: str) -> str:
    """As it is compared: "Frequency (n)" and "姓 名*" give "frequency" and "姓名"."""
    plain = unicodedata.normalize("NFKC", cell[:200]).casefold()
    return re.sub(r"\(.*?\)|[\s_*:.-]", "", plain)
