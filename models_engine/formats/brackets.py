"""Writes entities in brackets, as Fang, Gao and Sheng print them: [L 申城]博览会."""

import re
from collections.abc import Iterable, Iterator

from models_engine.formats import escapes
from models_engine.formats.export import Export, Loss, plain_label
from models_engine.formats.inline import LETTERS
from models_engine.text.records import Record
from models_engine.text.spans import Span

_LETTERS = {label: letter for letter, label in LETTERS.items()}
_ALWAYS_SPECIAL = rf"[{escapes.LOST_IN_READING}]|{escapes.LOOKS_ESCAPED}"
_SPECIAL_INSIDE = re.compile(rf"[\[\]\n]|{_ALWAYS_SPECIAL}")
_SPECIAL_OUTSIDE = re.compile(rf"\[(?![^\s\[\]]*\])|{_ALWAYS_SPECIAL}")
_TRAILING_SPACE = re.compile(r"[ \t]$", re.MULTILINE)


def _spelled(label: str) -> str:
    label = plain_label(label)
    return f"{label}_" if label.upper() in LETTERS or label.isdigit() else label


def write(records: Iterable[Record], export: Export) -> None:
    for record in export.keeping(export.fully_tagged(records)):
        if not record.spans and not record.text.strip():
            export.lose(Loss.EMPTY_TEXT)
            continue
        marked = _marked(record.text, export.respelled(record.spans, _spelled))
        line = escapes.escape("".join(marked), _TRAILING_SPACE)
        export.losses[Loss.ESCAPED] += "<U+" in line
        export.losses[Loss.LINE_BREAKS] += "\n" in line
        export.write(line + "\n")


def _marked(text: str, spans: list[Span]) -> Iterator[str]:
    openings = [(start, 1, f"[{_LETTERS.get(label, label)} ") for start, _, label, _ in spans]
    at = depth = 0
    for place, step, mark in sorted(
        [*((span.end, -1, "]") for span in spans), *openings], key=lambda edge: edge[:2]
    ):
        yield escapes.escape(text[at:place], _SPECIAL_INSIDE if depth else _SPECIAL_OUTSIDE) + mark
        at, depth = place, depth + step
    yield escapes.escape(text[at:], _SPECIAL_OUTSIDE)
