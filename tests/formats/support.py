import io
import zipfile
from pathlib import Path

from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport
from models_engine.formats.writing import write_records

FILES = Path(__file__).parent / "files"


class Reader:
    """Reads content as an upload would be read, and keeps the latest report."""

    def __init__(self, folder):
        self.path = folder / "upload"

    def __call__(self, content, name="a.txt", **options):
        self.path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        self.report = ReadReport()
        return list(
            read_records(self.path, name=name, options=ReadOptions(**options), report=self.report)
        )

    @property
    def notes(self):
        return "\n".join(map(str, self.report.notes))


def texts(records):
    return [record.text for record in records]


def entities(records):
    return [f"{s.label} {r.text[s.start : s.end]}" for r in records for s in r.spans]


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def written(records, format, **options):
    """The export, and all that it says of its losses."""
    stream = io.BytesIO()
    losses = write_records(iter(records), format, stream, **options)
    return stream.getvalue(), "\n".join(map(str, losses))


def workbook(sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
