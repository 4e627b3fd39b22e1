"""Plain text: one record a line, or a paragraph where wrapped lines are joined."""

from collections.abc import Iterable, Iterator

from models_engine.formats.source import Source
from models_engine.text.records import Record
from models_engine.text.wrapping import Wrapping


def read(source: Source) -> Iterator[Record]:
    lines: Iterable[str | None] = source.lines()
    if source.options.join_lines:
        lines = Wrapping(source.sample).undo(source.lines())
    for number, before, line in filled_lines(lines):
        yield Record(line, annotated=False, document=source.name, before=before, line=number)


def filled_lines(lines: Iterable[str | None]) -> Iterator[tuple[int, str, str]]:
    """Each line that is not blank, after its number and the line breaks that lead up to it.

    None stands for a line that has been joined to the one before it.
    """
    breaks = 0
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            yield number, "\n" * max(breaks, 1), line.rstrip(" \t")
            breaks = 1
        elif breaks and line is not None:
            breaks += 1
