"""Labelled ranges of text. Offsets count Unicode code points, end excluded."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from models_engine.messages import Message


class Span(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float | None = None

    @property
    def key(self) -> tuple[int, int, str]:
        """What must be equal for two spans to be the same entity."""
        return self.start, self.end, self.label

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.label, self.confidence)


def spans_to_json(spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [
        {"start": start, "end": end, "label": label}
        | ({} if confidence is None else {"confidence": round(confidence, 3)})
        for start, end, label, confidence in spans
    ]


def spans_from_json(stored: Iterable[Mapping[str, Any]]) -> list[Span]:
    """The inverse of `spans_to_json`, for data that is known to be well formed."""
    return [Span(s["start"], s["end"], s["label"], s.get("confidence")) for s in stored]


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: span.key)


def spans_by_range(
    spans: Sequence[Span], ranges: Iterable[tuple[int, int]]
) -> Iterator[tuple[int, int, list[Span]]]:
    """Each range with its spans, counted from its start. Both are in order, and no span is cut."""
    waiting = list(reversed(spans))
    for start, end in ranges:
        inside = []
        while waiting and waiting[-1].start < end:
            inside.append(waiting.pop().shifted(-start))
        yield start, end, inside


def span_problem(
    text: str, spans: Iterable[Span], labels: Collection[str] | None = None
) -> Message | None:
    """Why the spans are not flat, inside the text and of known labels; None if they are."""
    previous: Span | None = None
    for span in in_text_order(spans):
        if not 0 <= span.start < span.end <= len(text):
            return Message(
                "The span from %(start)s to %(end)s does not fit a text of %(length)s characters.",
                start=span.start,
                end=span.end,
                length=len(text),
            )
        if previous and previous.overlaps(span):
            return Message(
                "The spans “%(first)s” and “%(second)s” overlap. Keep one of them.",
                first=text[previous.start : previous.end],
                second=text[span.start : span.end],
            )
        if labels is not None and span.label not in labels:
            return Message(
                "The label “%(label)s” is not one of the project's labels (%(labels)s).",
                label=span.label,
                labels=", ".join(labels),
            )
        previous = span
    return None
