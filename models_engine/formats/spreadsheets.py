"""Writes tables whose text stays text when a spreadsheet program opens them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any, NamedTuple

_ALTERED_BY_EXCEL = re.compile(r"(?![1-9][0-9]{0,10}\Z)\d[\d.\-eE]*")
_NOT_IN_A_WORKBOOK = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_IN_A_SHEET = 1_048_575


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]


def as_text(typed: str) -> str:
    """Neither a formula, nor a student number that loses its zeros or becomes 2.02E+11."""
    # Where the list separator is ";", Excel starts a cell there, even inside our quotes.
    cells = unicodedata.normalize("NFKC", typed).split(";")
    if any(cell.lstrip(' \t\r\n"').startswith(("=", "+", "-", "@")) for cell in cells):
        return "'" + typed.replace(";", ";'")
    return f"{typed}\t" if _ALTERED_BY_EXCEL.fullmatch(typed) else typed


def write_csv(table: Table, stream: IO[bytes]) -> None:
    # Without the byte-order mark, Excel on Chinese Windows reads the file as GBK.
    stream.write("\ufeff".encode())
    line = io.StringIO()
    writer = csv.writer(line)
    for rows in ([table.headings], table.rows):
        for row in rows:
            writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])
            stream.write(line.getvalue().encode())
            line.seek(0)
            line.truncate()


def write_workbook(tables: Mapping[str, Table], stream: IO[bytes]) -> None:
    """A sheet for each table, and further ones for the rows that a sheet cannot hold."""
    from openpyxl import Workbook  # Slow to load, and seldom needed.

    book = Workbook(write_only=True)
    for title, table in tables.items():
        sheet = _new_sheet(book, title, table)
        for number, row in enumerate(table.rows):
            if number and number % _ROWS_IN_A_SHEET == 0:
                sheet = _new_sheet(book, f"{title} {number // _ROWS_IN_A_SHEET + 1}", table)
            sheet.append([_cell(sheet, cell) if isinstance(cell, str) else cell for cell in row])
    book.save(stream)


def _new_sheet(book: Any, title: str, table: Table) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    sheet.sheet_format.defaultColWidth = 16
    sheet.append(list(table.headings))
    return sheet


def _cell(sheet: Any, text: str) -> Any:
    text = _NOT_IN_A_WORKBOOK.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if not text.startswith(("=", "#")):
        return text or None
    from openpyxl.cell import WriteOnlyCell

    # openpyxl would store it as a formula or an error.
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
