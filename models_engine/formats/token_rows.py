"""Tables with a token and its tag in each row, as CoNLL files look in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from models_engine.formats import tags

Row = tuple[int, list[str]]
"""The number of a row's first line, and its cells."""

_LONGEST_USUAL_TOKEN = 6
_SENTENCE_NUMBER = re.compile(r"\D{0,12}\d{1,12}|")


class Columns(NamedTuple):
    token: int
    tag: int
    sentence: int | None
    """Its value changes, or is filled in, where a sentence starts."""
    depth: int = 1
    """So many columns hold the layers of nested spans, and `tag` is the last of them."""
    has_more_tags: bool = False
    """Columns of another kind of tags, which are not read."""


def columns_of(sample: list[Row]) -> Columns | None:
    """None for any other table. The first rows may be titles and headings."""
    rows = [cells for _, cells in sample]
    tagged = [
        [at for at, cell in enumerate(cells) if _is_one_tag(cell.strip()) and at] for cells in rows
    ]
    body = [cells for cells, found in zip(rows, tagged, strict=True) if found]
    if len(body) < max(2, len(rows) - 3):
        return None
    tag = min(found[-1] for found in tagged if found)
    columns = [[cell.strip() for cell in column] for column in zip(*body, strict=False)]
    first = tag
    while first > 1 and _are_mostly_tags(columns[first - 1]):
        first -= 1
    sound = (
        row for row in zip(*columns[first : tag + 1], strict=True) if all(map(_is_one_tag, row))
    )
    has_more_tags = first < tag and not tags.are_depths(list(zip(*sound, strict=True)))
    first = tag if has_more_tags else first
    names = [name for column in columns[first : tag + 1] for name in column]
    chinese = [sum(not cell.isascii() for cell in column) for column in columns[:first]]
    token = max(range(first), key=lambda at: (chinese[at], len(set(columns[at]))))
    is_short = sum(map(len, columns[token])) <= _LONGEST_USUAL_TOKEN * len(body)
    if _are_mostly_tags(columns[token]):
        return None
    if not (is_short and any(map(tags.parse_tag, names)) and _has_other_than_beginnings(names)):
        return None
    numbering = (
        at
        for at, column in enumerate(columns[:token])
        if all(map(_SENTENCE_NUMBER.fullmatch, column))
        and column[0]
        and column[1] in ("", column[0])
    )
    return Columns(token, tag, next(numbering, None), tag + 1 - first, has_more_tags)


def _are_mostly_tags(column: list[str]) -> bool:
    return 2 * sum(map(_is_one_tag, column)) > len(column)


def _has_other_than_beginnings(names: list[str]) -> bool:
    """Codes such as B-12 look like tags too."""
    return any(name[0] in "OoIME" and not name[-1].isdigit() for name in names if name)


def _is_one_tag(cell: str) -> bool:
    return tags.is_tag(cell) and not tags.in_string(cell) and not cell.startswith("[")


def sentences(rows: Iterable[Row], columns: Columns) -> Iterator[tuple[int, Any]]:
    """An object with tokens and tags for each sentence. A blank row ends one, too."""
    first = last = 0
    number = ""
    tokens: list[str] = []
    names: list[list[str]] = []
    for line, cells in rows:
        cells += [""] * (columns.tag + 1 - len(cells))
        name = cells[columns.tag].strip()
        if not last and not tags.is_tag(name):
            continue
        given = number if columns.sentence is None else cells[columns.sentence].strip() or number
        if tokens and (line > last + 1 or given != number):
            yield first, _sentence(tokens, names)
            tokens, names = [], []
        first, last, number = first if tokens else line, line, given
        tokens.append(cells[columns.token].strip(" ") or " ")
        names.append([cell.strip() for cell in cells[: columns.tag + 1][-columns.depth :]])
    if tokens:
        yield first, _sentence(tokens, names)


def _sentence(tokens: list[str], names: list[list[str]]) -> dict[str, Any]:
    columns = map(list, zip(*names, strict=True))
    return {"tokens": tokens} | dict(zip(tags.keys_by_depth(len(names[0])), columns, strict=True))
