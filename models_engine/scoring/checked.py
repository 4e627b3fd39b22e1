"""Compares predictions with people's records, on the labels that were looked for in each.

An unchecked label is left out on both sides: a span with it is neither right, wrong nor missed.
So is a sentence that has lost a bad span, and so are inner spans where nobody looked for them.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from models_engine.scoring.counts import Score, score
from models_engine.scoring.errors import Error, find_errors
from models_engine.text.records import Record
from models_engine.text.spans import INNER, Span, outer_spans


class Comparable(NamedTuple):
    """By sentence. Unpack it into `score` or `score_with_intervals`."""

    gold: list[list[Span]]
    predicted: list[list[Span]]


def checked_spans(spans: Iterable[Span], unchecked_labels: Collection[str]) -> list[Span]:
    """`INNER` may be among the labels."""
    checked = [span for span in spans if span.label not in unchecked_labels]
    return outer_spans(checked) if INNER in unchecked_labels else checked


def within_scope(spans: Iterable[Span], checked: Collection[str]) -> list[Span]:
    """As `checked_spans`, given all that was looked for."""
    known = [span for span in spans if span.label in checked]
    return known if INNER in checked else outer_spans(known)


def checked_entities(records: Iterable[Record]) -> int:
    return sum(len(checked_spans(record.spans, record.unchecked)) for record in records)


def unchecked_among(records: Iterable[Record], labels: Sequence[str]) -> list[str]:
    """Those of the labels for which any of the records was not checked."""
    unchecked = {label for record in records for label in record.unchecked_labels}
    return [label for label in labels if label in unchecked]


def comparable(gold: Iterable[Record], predicted: Iterable[Iterable[Span]]) -> Comparable:
    sides = Comparable([], [])
    for record, spans in zip(gold, predicted, strict=True):
        for side, given in zip(sides, (record.spans, spans), strict=True):
            if record.partial:
                given = [span for span in given if record.is_fully_annotated(span.start, span.end)]
            side.append(checked_spans(given, record.unchecked))
    return sides


def score_records(gold: Iterable[Record], predicted: Iterable[Iterable[Span]]) -> Score:
    return score(*comparable(gold, predicted))


def errors_in(gold: Record, predicted: Iterable[Span]) -> list[Error]:
    (wanted,), (found,) = comparable([gold], [predicted])
    return find_errors(wanted, found)
