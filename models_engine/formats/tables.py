"""Tables with a column of text, whether CSV or a workbook. The other columns become metadata."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Any

from models_engine.formats import json_records, json_values, markup, tags, token_rows
from models_engine.formats.json_fields import text_name
from models_engine.formats.limits import MAX_COLUMNS
from models_engine.formats.report import storable
from models_engine.formats.source import Source
from models_engine.formats.span_shapes import is_span_key
from models_engine.formats.token_rows import Row
from models_engine.messages import Message
from models_engine.text.records import Record

ROWS_ABOVE_HEADER = 20
_SAMPLE_ROWS = 200
_LIKE_A_SENTENCE = re.compile(r"[。！？，；]|.{25}")
_STRUCTURE = re.compile(r"""\s*(?:\[\s*[\[{(]|\{\s*['"]|\[\s*['"](?:O|[BS]-[^'"]+)['"])""")
_LIST = re.compile(r"""\s*(?:\[\s*(?:['"\[{(\d].*)?\]|\{\s*(?:['"].*)?\})\s*""", re.S)
_LISTS_BY_NAME = re.compile(r"tokens?|words|chars|(?:\w+_)?tags", re.I)


@dataclass(frozen=True)
class _Header:
    names: list[str]
    text_column: int
    rows_used: int
    """How many of the first rows are titles and headings."""


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not blank, without the blank cells at their ends."""
    for line, cells in rows:
        width = len(cells)
        while width and not cells[width - 1].strip():
            width -= 1
        if width:
            yield line, cells[:width]


def find_heading(rows: list[Row], column: str | None) -> int | None:
    """The index of the row that names the text column. A title may be that very word, too."""
    naming = [
        i for i, (_, cells) in enumerate(rows[:ROWS_ABOVE_HEADER]) if text_name(cells, column)
    ]
    if len(naming) > 1 and len(rows[naming[0]][1]) == 1 < len(rows[naming[1]][1]):
        return naming[1]
    return naming[0] if naming else None


def read(rows: Iterable[Row], source: Source) -> Iterator[Record]:
    remaining = filled(rows)
    if not (sample := list(islice(remaining, _SAMPLE_ROWS))):
        return iter(())
    if wide := next((line for line, cells in sample if len(cells) > MAX_COLUMNS), None):
        message = Message("A table may have %(limit)s columns.", limit=f"{MAX_COLUMNS:,}")
        raise source.refusal(wide, message)
    if columns := token_rows.columns_of(sample):
        message = Message(
            "Each row is read as a token (column %(token)s) with its tag (column %(tag)s).",
            token=columns.token + 1,
            tag=columns.tag + 1,
        )
        source.note_once(message)
        if columns.depth > 1 or columns.has_more_tags:
            source.note_once(tags.READ_AS_DEPTHS if columns.depth > 1 else tags.ONLY_THE_LAST_READ)
        sentences = token_rows.sentences(chain(sample, remaining), columns)
        return json_records.records_of(sentences, replace(source, text_column="tokens"))
    header = _header(sample, source)
    source.reading.column = header.names[header.text_column]
    if header.rows_used > 1:
        source.note(sample[0][0], Message("The rows above the headings are passed over."))
    body = chain(sample[header.rows_used :], remaining)
    source = replace(source, text_column=source.reading.column)
    return json_records.records_of(_objects(body, header, source), source)


def _header(sample: list[Row], source: Source) -> _Header:
    chosen = source.options.column
    is_number = bool(chosen and chosen.isdecimal() and len(chosen) < 6)
    index = find_heading(sample, None if is_number else chosen)
    if index is None:
        index = find_heading(sample, None)
    width = Counter(len(cells) for _, cells in sample[::-1]).most_common(1)[0][0]
    start = next(i for i, (_, cells) in enumerate(sample) if len(cells) >= width)
    if index is None and not any(map(_is_no_heading, sample[start][1])):
        index = start if width > 1 and len(sample) > start + 1 else None
    headings = [] if index is None else sample[index][1]
    # Without headings, no row can be told from a title, so none is passed over.
    rows_used = 0 if index is None else index + 1
    names = _names(headings, len(headings) or width)
    source.report.offer(names)
    if name := text_name(names, chosen):
        return _Header(names, names.index(name), rows_used)
    if is_number and 0 < int(chosen or 0) <= len(names):
        return _Header(names, int(chosen or 0) - 1, rows_used)
    # What the user chose for one sheet or file leaves the others to themselves.
    is_free = not chosen or source.is_one_of_several
    column = _by_far_the_longest(sample[rows_used:], len(names)) if is_free else None
    if is_free and (name := text_name(names, None)):
        column = names.index(name)
    if not chosen and not name and _lists_spans(sample[rows_used:], len(names)):
        source.report.questions.add("column")
        message = Message(
            "These rows give names and their places, but not the text. Add a column with the text, "
            "headed “text”."
        )
        raise source.refusal(sample[0][0], message)
    if column is None:
        source.report.questions.add("column")
        message = Message(
            "Choose the column that holds the text: %(found)s.", found=", ".join(names)
        )
        raise source.refusal(sample[max(rows_used - 1, 0)][0], message)
    if len(names) > 1:
        source.note(None, Message("The text is taken from column “%(name)s”.", name=names[column]))
    return _Header(names, column, rows_used)


def _lists_spans(rows: list[Row], width: int) -> bool:
    """Each row has a start and an end that are as far apart as one of its cells is long."""

    def is_span(cells: list[str]) -> bool:
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
        lengths = {len(cell) for cell in cells if not cell.isdecimal() and not cell.isascii()}
        return any({end - start, end - start + 1} & lengths for start, end in pairwise(numbers))

    return width > 3 and 0 < 0.8 * len(rows) < sum(is_span(cells) for _, cells in rows)


def _is_no_heading(cell: str) -> bool:
    has_offsets = markup.is_in(cell) and any(map(str.isdigit, cell))
    return bool(_LIKE_A_SENTENCE.search(cell) or holds_annotation(cell) or has_offsets)


def holds_annotation(cell: str) -> bool:
    return bool(tags.in_string(cell) or _STRUCTURE.match(cell))


def _names(headings: list[str], width: int) -> list[str]:
    """A name for each column, and no two alike."""
    names: dict[str, None] = {}
    for number in range(1, width + 1):
        heading = headings[number - 1] if number <= len(headings) else ""
        name = storable(heading.strip()) or str(number)
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _by_far_the_longest(rows: list[Row], width: int) -> int | None:
    """Counts Chinese only, since addresses and identifiers are long too."""
    lengths = [0] * width
    for _, cells in rows:
        for column, cell in enumerate(cells[:width]):
            if not holds_annotation(cell):
                lengths[column] += len(cell) - len(cell.encode("ascii", "ignore"))
    first, second, *_ = *sorted(lengths, reverse=True), -1
    return lengths.index(first) if first > 2 * second else None


def _objects(rows: Iterable[Row], header: _Header, source: Source) -> Iterator[tuple[int, Any]]:
    names, text_key = header.names, header.names[header.text_column]
    for line, cells in rows:
        fields: dict[str, Any] = dict(zip(names, map(str.strip, cells), strict=False))
        if len(cells) > len(names):
            message = Message(
                "This row has %(cells)s cells, but there are %(columns)s columns. Give each column "
                "a heading, and put text that holds a separator in quotes.",
                cells=len(cells),
                columns=len(names),
            )
            source.problem(line, message)
        elif not fields.get(text_key):
            source.note(line, Message("This row has no text, and is passed over."))
        elif list(fields.values()) != names or not header.rows_used:
            try:
                lists = _structures(fields, text_key)
            except ValueError:
                source.problem(line, Message("The spans in this row are not valid JSON."))
                continue
            # Spans count from the very start of the cell.
            text = (
                cells[header.text_column]
                if any(lists.values()) or any(map(tags.in_string, fields.values()))
                else cells[header.text_column].strip(" \t")
            )
            yield (
                line,
                {key: cell for key, cell in fields.items() if cell} | {text_key: text} | lists,
            )


def _structures(fields: dict[str, str], text_key: str) -> dict[str, Any]:
    """The cells that hold spans, tags or tokens, as JSON or as pandas writes them."""
    found: dict[str, Any] = {}
    for key, cell in fields.items():
        if not cell.startswith(("[", "{")):
            continue
        is_named = bool(is_span_key(key) or _LISTS_BY_NAME.fullmatch(key))
        if key == text_key:
            is_wanted = cell.startswith(("['", '["')) and _LIST.fullmatch(cell)
        else:
            is_wanted = _STRUCTURE.match(cell) or (is_named and _LIST.fullmatch(cell))
        try:
            found |= {key: json_values.literal(cell)} if is_wanted else {}
        except ValueError:
            if is_named:
                raise
    return found
