"""Excel workbooks and Word documents."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from typing import Any

from models_engine.formats import tables
from models_engine.formats.limits import MAX_CELLS
from models_engine.formats.source import Source
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

WORKBOOK_PART = "xl/workbook.xml"
DOCUMENT_PART = "word/document.xml"

_MAX_ROWS = 1_048_576
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NOT_SHOWN = ("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}rt")


@contextmanager
def _parsing(source: Source) -> Iterator[None]:
    """The libraries raise whatever their parsers do, from KeyError to zlib's own error."""
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        message = Message("The file is damaged. Open it in Word or Excel, and save it again.")
        raise source.refusal(None, message) from error


def _visible_sheets(source: Source) -> list[Any]:
    import openpyxl  # Slow to load, and seldom needed.

    with _parsing(source), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
    return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def rows_of_sheets(source: Source) -> Iterator[Iterator[tables.Row]]:
    return (tables.filled(_rows(sheet, source)) for sheet in _visible_sheets(source))


def read_workbook(source: Source) -> Iterator[Record]:
    """The visible sheets that name a text column, or all of them if none does."""
    sheets = _visible_sheets(source)
    heights = [sheet.max_row or _MAX_ROWS for sheet in sheets]
    named = [sheet for sheet in sheets if _names_text_column(sheet, source)]
    for index, sheet in enumerate(sheets):
        name = f"{source.name} [{sheet.title}]" if len(sheets) > 1 else source.name
        share = (
            source.progress_at(index / len(sheets)),
            source.progress_at((index + 1) / len(sheets)),
        )
        part = replace(source, name=name, share=share)
        if named and sheet not in named:
            if any(tables.filled(_rows(sheet, source))):
                part.note(None, Message("This sheet has no column of text, and is passed over."))
            continue
        for record in tables.read(_rows(sheet, source), part):
            part.advance(record.line / heights[index])
            record.file = name
            yield record


def _names_text_column(sheet: Any, source: Source) -> bool:
    first_rows = list(islice(tables.filled(_rows(sheet, source)), tables.ROWS_ABOVE_HEADER))
    return tables.find_heading(first_rows, source.options.column) is not None


def _rows(sheet: Any, source: Source) -> Iterator[tables.Row]:
    with _parsing(source):
        # Some programs state a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        cells = 0
        for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _MAX_ROWS), 1):
            cells += len(values)
            if cells > MAX_CELLS:
                message = Message(
                    "A sheet may have %(limit)s cells. Delete its empty columns, or split it.",
                    limit=f"{MAX_CELLS:,}",
                )
                raise source.refusal(None, message)
            yield number, ["" if value is None else _as_text(value) for value in values]


def _as_text(value: object) -> str:
    """The cell as a CSV file would hold it."""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")


def text_of_document(source: Source) -> Source:
    """A Word document as a text file, a paragraph a line, with tracked changes accepted."""
    import docx  # Slow to load, and seldom needed.

    with _parsing(source):
        body = docx.Document(source.stream).element.body
        for hidden in list(body.iter(*_NOT_SHOWN)):
            hidden.clear()
        paragraphs: dict[Any, list[str]] = {one: [] for one in body.iter(f"{_WORD}p")}
        for run in body.iter(f"{_WORD}r"):
            if (paragraph := next(run.iterancestors(f"{_WORD}p"), None)) is not None:
                paragraphs[paragraph].append(run.text)
    text = "\n".join(map("".join, paragraphs.values()))
    options = replace(source.options, encoding="utf_8")
    return replace(source, stream=io.BytesIO(text.encode("utf-8")), options=options)
