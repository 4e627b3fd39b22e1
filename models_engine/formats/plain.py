"""Plain text: one record a line, or a paragraph where wrapped lines are joined."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from models_engine.formats import markup
from models_engine.formats.export import Export, Loss
from models_engine.formats.source import Source
from models_engine.messages import Message
from models_engine.text.records import Record
from models_engine.text.wrapping import Wrapping


def read(source: Source) -> Iterator[Record]:
    if not source.options.format and (found := markup.first_marked(source.sample)):
        message = Message(
            "This text is full of markup that is not understood, as in “%(sample)s”. Convert it to "
            "a supported format, or choose plain text to keep the marks as text.",
            sample=found[1],
        )
        source.report.questions.add("format")
        source.problem(found[0] + 1, message)
        return iter(())
    return prose(source)


def prose(source: Source) -> Iterator[Record]:
    for number, before, line in paragraphs(source):
        yield Record(line, annotated=False, document=source.name, before=before, line=number)


def paragraphs(source: Source, shown: Callable[[str], str] = str) -> Iterator[tuple[int, str, str]]:
    """As `filled_lines`, with wrapped lines joined if the user wants that."""
    if source.options.join_lines:
        return filled_lines(Wrapping(source.sample, shown).undo(source.lines()))
    offer_to_join(map(shown, source.sample), source)
    return filled_lines(source.lines())


def offer_to_join(lines: Iterable[str], source: Source) -> None:
    if source.options.join_lines or source.report.looks_wrapped:
        return
    if Wrapping(islice(lines, 200)).is_evident:
        source.report.looks_wrapped = True
        message = Message("The lines seem to be hard-wrapped, which cuts sentences. Join them.")
        source.note(None, message)


def write(records: Iterable[Record], export: Export) -> None:
    """A document's parts are joined as they stood, and a blank line follows each document."""
    previous: Record | None = None
    unsaid = (Loss.TAGGER, Loss.PROVENANCE, Loss.CONFIDENCE, Loss.SPAN_KEYS, Loss.UNTAGGED)
    unchecked = (Loss.UNCHECKED_LABELS, Loss.UNCHECKED_INNER, Loss.PARTIAL)
    for record in export.keeping(records, *unsaid, *unchecked):
        if not record.text.strip():
            export.lose(Loss.EMPTY_TEXT)
            continue
        export.losses[Loss.SPANS] += bool(record.spans)
        if previous and (previous.document or record.document) and not record.goes_on(previous):
            export.write("\n\n")
        elif previous:
            export.write("\n" if record.document is None else record.before)
        export.write(record.text)
        previous = record
    export.write("\n" if previous else "")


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
