"""Plain text: one record a line, or a paragraph where wrapped lines are joined."""

from collections.abc import Iterable, Iterator

from models_engine.formats.source import Source
from models_engine.text.records import Record


def read(source: Source) -> Iterator[Record]:
    return records_of_lines(source.lines(), source)


def records_of_lines(lines: Iterable[str], source: Source) -> Iterator[Record]:
    for number, before, line in filled_lines(lines):
        text = line.rstrip(" \t")
        yield Record(text, annotated=False, document=source.name, before=before, line=number)


def filled_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Each line that is not blank, after its number and the line breaks that lead up to it."""
    previous = 0
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            yield number, "\n" * (number - previous if previous else 1), line
            previous = number
