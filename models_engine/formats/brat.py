"""brat's standoff files: the text in X.txt, and spans over the whole of it in X.ann."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from models_engine.formats.export import Export, Loss, plain_label
from models_engine.formats.json_fields import is_quoted, misquoted
from models_engine.formats.options import UTF_16
from models_engine.formats.plain import filled_lines
from models_engine.formats.source import BYTE_ORDER_MARK, Source
from models_engine.messages import Message, Refusal
from models_engine.text.offsets import from_utf_16
from models_engine.text.records import Record
from models_engine.text.spans import Span

CONFIGURATION = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")

_ENTITY = re.compile(r"T\d+\s+(\S+) +(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_OTHER_ANNOTATION = re.compile(r"(?:[REAMN#]\d*|\*)\s")
_WITHIN_LINE = re.compile(r"[^\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]+")
_UNFIT_FOR_FILE_NAME = re.compile(r"[^\w-]+")
_MAX_FILE_CHARACTERS = 100_000


def recognises(source: Source) -> bool:
    first = next((line for line in source.sample if line.strip()), "")
    return source.suffix == ".ann" or bool(re.match(r"T\d+\t\S+ \d+ \d+", first))


def read(source: Source) -> Iterator[Record]:
    text_name = f"{PurePosixPath(source.name).stem}.txt"
    if not (text_file := source.neighbour(text_name)):
        message = Message(
            "These are brat annotations, and their text is missing. Zip them with %(name)s.",
            name=text_name,
        )
        source.problem(None, message)
        return
    problems_before = source.report.problem_count
    entities = list(_entities(source))
    stored = text_file.text(newline="")
    text = stored.replace("\r\n", "\n")
    # Whether offsets count a carriage return or a byte-order mark depends on the tool and on
    # what the file has been through since. The quoted names tell.
    countings = [_Counting(stored), _Counting(text)]
    if text_file.head(3) == codecs.BOM_UTF8:
        countings += [_Counting(BYTE_ORDER_MARK + counting.text) for counting in countings]
    outcomes = [counting.spans(entities, source.options.offset_unit) for counting in countings]
    spans, problems = min(outcomes, key=lambda outcome: len(outcome[1]))
    for line, problem in problems.items():
        source.problem(line, problem)
    if source.report.problem_count == problems_before and text:
        source.span_lines.update((span[:2], line) for line, span in spans.items())
        yield Record(text, list(spans.values()), document=text_file.name)


Entities = list[tuple[int, list[Span], str | None]]
"""Each entity's line, fragments and quoted text."""


def _entities(source: Source) -> Iterator[tuple[int, list[Span], str | None]]:
    passed_over = 0
    for number, _, line in filled_lines(source.text().split("\n")):
        if entity := _ENTITY.fullmatch(line):
            pairs = (pair.split(" ") for pair in entity[2].split(";"))
            yield number, [Span(int(start), int(end), entity[1]) for start, end in pairs], entity[3]
        elif _OTHER_ANNOTATION.match(line):
            passed_over += 1
        else:
            source.problem(number, Message("This is not a line such as “T1 LOC 2 4 南京”."))
    if passed_over:
        message = Message(
            "Relations, attributes and notes passed over: %(count)s.", count=passed_over
        )
        source.note(None, message)


class _Counting:
    """One guess at the text that the offsets count."""

    def __init__(self, text: str) -> None:
        self.text = text

    def spans(
        self, entities: Entities, unit: str | None
    ) -> tuple[dict[int, Span], dict[int, Message]]:
        """By line: the spans, in the text without what is dropped from it, and the problems."""
        dropped = [found.start() for found in re.finditer(r"\A\ufeff|\r(?=\n)", self.text)]
        spans, problems = {}, {}
        for line, fragments, quoted in entities:
            try:
                pieces = from_utf_16(self.text, fragments) if unit == UTF_16 else fragments
                start, end, label, _ = self._joined(pieces, quoted)
            except Refusal as refusal:
                problems[line] = refusal.message
            else:
                start, end = (at - bisect_left(dropped, at) for at in (start, end))
                spans[line] = Span(start, end, label)
        return spans, problems

    def _joined(self, fragments: list[Span], quoted: str | None) -> Span:
        """brat cuts a span at each line break; any other gap is one that we cannot hold."""
        for left, right in pairwise(fragments):
            if left.end > right.start or self.text[left.end : right.start].strip():
                raise Refusal("This span has a gap in it. Make it one span, or several.")
        span = fragments[0]._replace(end=fragments[-1].end)
        unspaced = "".join(self.text[span.start : span.end].split())
        if (
            quoted
            and not is_quoted(self.text, span, quoted)
            and unspaced != "".join(quoted.split())
        ):
            raise misquoted(self.text, span, quoted)
        return span


def write(records: Iterable[Record], export: Export) -> None:
    labels = dict.fromkeys(map(plain_label, export.labels))
    with export.archive() as archive:
        documents = _documents(export.keeping(records, Loss.DOCUMENTS), export)
        for number, (name, text, spans) in enumerate(documents, 1):
            title = _UNFIT_FOR_FILE_NAME.sub("_", name.removesuffix(".txt"))[:50]
            stem = f"{number:06}-{title}".rstrip("-")
            labels.update((span.label, None) for span in spans)
            # A reader drops one byte-order mark, so a text that starts with one needs a second.
            archive.writestr(
                f"{stem}.txt", BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) + text
            )
            archive.writestr(f"{stem}.ann", "".join(_annotations(text, spans)))
        entities = "".join(f"{label}\n" for label in labels)
        archive.writestr(
            "annotation.conf", f"[entities]\n{entities}\n[relations]\n\n[events]\n\n[attributes]\n"
        )


def _documents(records: Iterable[Record], export: Export) -> Iterator[tuple[str, str, list[Span]]]:
    """Joins the parts of each document. A long one takes several files: brat shows each whole."""
    name: str | None = None
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    for record in records:
        if not record.text:
            export.lose(Loss.EMPTY_TEXT)
            continue
        if pieces and (name is None or record.document != name or length > _MAX_FILE_CHARACTERS):
            yield name or "", "".join(pieces), spans
            pieces, spans, length = [], [], 0
        name, before = record.document, record.before if pieces else ""
        export.losses[Loss.LINE_BREAKS] += "\r\n" in record.text
        spans += [span.shifted(length + len(before)) for span in export.respelled(record.spans)]
        pieces += [before, record.text]
        length += len(before) + len(record.text)
    if pieces:
        yield name or "", "".join(pieces), spans


def _annotations(text: str, spans: list[Span]) -> Iterator[str]:
    for number, (start, end, label, _) in enumerate(spans, 1):
        fragments = [found.span() for found in _WITHIN_LINE.finditer(text, start, end)]
        quoted = " ".join(text[first:last] for first, last in fragments)
        if not fragments or fragments[0][0] > start:
            fragments.insert(0, (start, start))
        if fragments[-1][1] < end:
            fragments.append((end, end))
        places = ";".join(f"{first} {last}" for first, last in fragments)
        yield f"T{number}\t{label} {places}\t{quoted}\n"
