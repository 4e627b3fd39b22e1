"""Spans that are left out: bad, crossing or of another layer, and the sentences that they cost."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from models_engine.formats.nesting import INNERMOST, one_layer
from models_engine.formats.report import BAD, CROSSING, ENCLOSING, NESTED
from models_engine.messages import Message
from models_engine.text.records import Record
from models_engine.text.sentences import split_sentences
from models_engine.text.spans import Span, in_text_order, span_problem, with_parents

_FAULT = "fault"


class Fault(NamedTuple):
    kind: str
    reason: Message
    line: int | None
    start: int
    end: int

    @property
    def is_of_another_layer(self) -> bool:
        return self.kind in (NESTED, ENCLOSING)


def bad_span(start: int, end: int, label: str, reason: Message, line: int | None = None) -> Span:
    """How a reader hands on a span that it cannot place. It goes no further than the checks."""
    return Span(start, end, label).with_extra({_FAULT: Fault(BAD, reason, line, start, end)})


def fault_of(span: Span) -> Fault | None:
    fault = span.extra.get(_FAULT)
    return fault._replace(start=span.start, end=span.end) if isinstance(fault, Fault) else None


def sort_out(
    text: str,
    spans: Iterable[Span],
    labels: Collection[str] | None,
    lines: Mapping[tuple[int, int], int],
) -> tuple[list[Span], list[Fault]]:
    """The sound spans in order, and why each other one is left out."""
    kept: list[Span] = []
    around: list[Span] = []
    faults = []
    for span in in_text_order(spans):
        if fault := fault_of(span):
            faults.append(fault)
            continue
        while around and around[-1].end <= span.start:
            around.pop()
        kind, reason = BAD, span_problem(text, [span], labels)
        if not reason and around and around[-1].crosses(span):
            kind, reason = (
                CROSSING,
                Message(
                    "The spans “%(first)s” and “%(second)s” overlap: they cross each other.",
                    **_names(text, around[-1], span),
                ),
            )
        if reason:
            faults.append(Fault(kind, reason, lines.get(span[:2]), span.start, span.end))
        else:
            kept.append(span)
            around.append(span)
    return kept, faults


def flatten(
    record: Record, layer: str, faults: list[Fault], lines: Mapping[tuple[int, int], int]
) -> list[Fault]:
    """Leaves the record one layer, and adds the spans of the others to its faults."""
    kept, lost = set(one_layer(record, layer)), []
    for (span, around), after in zip_longest(with_parents(record.spans), record.spans[1:]):
        if span in kept:
            continue
        if layer == INNERMOST and after and span.covers(after):
            kind, names = ENCLOSING, _names(record.text, span, after)
        else:
            kind, names = NESTED, _names(record.text, around[0], span)
        reason = Message(
            "The spans “%(first)s” and “%(second)s” overlap: the second is nested in the first.",
            **names,
        )
        lost.append(Fault(kind, reason, lines.get(span[:2]), span.start, span.end))
    record.spans = [span for span in record.spans if span in kept]
    if layer == INNERMOST:
        return faults + lost
    # Whether two inner spans cross is no concern of the outer layer.
    return [
        fault._replace(kind=NESTED)
        if fault.kind == CROSSING and any(s.covers(Span(fault.start, fault.end, "")) for s in kept)
        else fault
        for fault in faults
    ] + lost


def _names(text: str, first: Span, second: Span) -> dict[str, str]:
    return {
        key: f"{text[span.start : min(span.end, span.start + 100)]}/{span.label}"
        for key, span in (("first", first), ("second", second))
    }


def sentences_touched(
    record: Record, ranges: Iterable[tuple[int, int]]
) -> tuple[tuple[int, int], ...]:
    """The sentences that the ranges reach into or lie beside; the whole text if that is all."""
    whole = ((0, len(record.text)),)
    sentences = [] if record.is_sentence else split_sentences(record.text, record.spans)
    starts, ends = [start for start, _ in sentences], [end for _, end in sentences]
    touched: set[int] = set()
    for start, end in set(ranges):
        first = min(bisect_right(ends, start), len(sentences) - 1)
        touched.update(range(first, max(bisect_left(starts, end), first + 1)))
        if len(touched) >= len(sentences):
            return whole
    return tuple(sentences[index] for index in sorted(touched))
