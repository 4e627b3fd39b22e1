"""Labelled ranges of text, and how they may nest. Offsets count code points, end excluded.

Spans never cross. Where nesting is on, one may lie inside another, or share its extent under
another label; of those two, the one whose label sorts first is the outer. Elsewhere they never
overlap. A span is *outer* if no other lies around it, and *inner* otherwise.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from models_engine.messages import Message

INNER = "(inner)"
"""Among the labels that were looked for, or were not, it stands for inner spans of any label."""

_NOTHING: Mapping[str, Any] = MappingProxyType({})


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

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def encloses(self, other: "Span") -> bool:
        """Whether the other is nested in this one, at any depth."""
        return self.covers(other) and _place(self) < _place(other)

    def crosses(self, other: "Span") -> bool:
        return self.overlaps(other) and not (self.covers(other) or other.covers(self))

    def conflicts(self, other: "Span", *, nested: bool) -> bool:
        """Whether one sentence cannot have both."""
        return (self.crosses(other) or self.key == other.key) if nested else self.overlaps(other)

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.label, self.confidence)

    @property
    def extra(self) -> Mapping[str, Any]:
        """What else its file said of it, such as ``ref``. It has no part in comparisons."""
        return _NOTHING

    def with_extra(self, extra: Mapping[str, Any]) -> "Span":
        if not extra:
            return Span(*self)
        span = _SpanWithExtra(*self)
        span.further_keys = extra
        return span


class _SpanWithExtra(Span):
    """A class of its own, so that the millions of other spans stay bare tuples."""

    further_keys: Mapping[str, Any]

    @property
    def extra(self) -> Mapping[str, Any]:
        return self.further_keys

    def shifted(self, by: int) -> Span:
        return super().shifted(by).with_extra(self.extra)

    def _replace(self, **changes: Any) -> Any:
        return Span(*self)._replace(**changes).with_extra(self.extra)


def spans_to_json(spans: Iterable[Span]) -> list[dict[str, Any]]:
    items = []
    for span in spans:
        start, end, label, confidence = span
        item: dict[str, Any] = {"start": start, "end": end, "label": label}
        if confidence is not None:
            item["confidence"] = round(confidence, 3)
        if type(span) is not Span:
            item |= extra_of(span.extra)
        items.append(item)
    return items


def spans_from_json(stored: Iterable[Mapping[str, Any]]) -> list[Span]:
    """The inverse of `spans_to_json`, for data that is known to be well formed."""
    spans = []
    for item in stored:
        span = Span(item["start"], item["end"], item["label"], item.get("confidence"))
        is_bare = len(item) == 3 + (span.confidence is not None)
        spans.append(span if is_bare else span.with_extra(extra_of(item)))
    return spans


def extra_of(item: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in Span._fields}


def in_text_order(spans: Iterable[Span]) -> list[Span]:
    """By start, the longer first, so that every span comes before those inside it."""
    return sorted(spans, key=_place)


def _place(span: Span) -> tuple[int, int, str]:
    return span.start, -span.end, span.label


def with_parents(spans: Iterable[Span]) -> Iterator[tuple[Span, tuple[Span, ...]]]:
    """In text order, each span with those around it, outermost first. Their number is its depth."""
    around: tuple[Span, ...] = ()
    for span in in_text_order(spans):
        while around and around[-1].end < span.end:
            around = around[:-1]
        yield span, around
        around = (*around, span)


def layers(spans: Iterable[Span]) -> list[list[Span]]:
    """A flat list for each depth that occurs, the outer spans first."""
    found: list[list[Span]] = []
    for span, around in with_parents(spans):
        if len(around) == len(found):
            found.append([])
        found[len(around)].append(span)
    return found


def outer_spans(spans: Iterable[Span]) -> list[Span]:
    outer: list[Span] = []
    for span in in_text_order(spans):
        if not outer or outer[-1].end < span.end:
            outer.append(span)
    return outer


def inner_spans(spans: Iterable[Span]) -> list[Span]:
    """Those at every depth below the outer."""
    return [span for span, around in with_parents(spans) if around]


def innermost_spans(spans: Iterable[Span]) -> list[Span]:
    """The flat layer of those with nothing inside them, which includes every lone span."""
    ordered = in_text_order(spans)
    return [span for span, after in pairwise(ordered) if not span.covers(after)] + ordered[-1:]


def is_nested(spans: Sequence[Span]) -> bool:
    """Whether any lies inside another."""
    if len(spans) < 2 or all(first[1] <= second[0] for first, second in pairwise(spans)):
        return False
    return len(outer_spans(spans)) < len(spans)


def used_in(spans: Sequence[Span]) -> frozenset[str]:
    """What their author has evidently looked for: their labels, and `INNER` if they nest."""
    return frozenset([span.label for span in spans] + [INNER] * is_nested(spans))


def fitting(wanted: Iterable[Span], present: Sequence[Span], *, nested: bool) -> list[Span]:
    """Those of the wanted spans that conflict with none that is present."""
    return [s for s in wanted if not any(s.conflicts(other, nested=nested) for other in present)]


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
    text: str,
    spans: Iterable[Span],
    labels: Collection[str] | None = None,
    *,
    nested: bool = False,
) -> Message | None:
    """Why the spans conflict, leave the text or have an unknown label; None if they do not."""
    around: list[Span] = []
    for span in in_text_order(spans):
        if not 0 <= span.start < span.end <= len(text):
            return Message(
                "The span from %(start)s to %(end)s does not fit a text of %(length)s characters.",
                start=span.start,
                end=span.end,
                length=len(text),
            )
        while around and around[-1].end <= span.start:
            around.pop()
        if around and around[-1].conflicts(span, nested=nested):
            return conflict_between(text, around[-1], span)
        if labels is not None and span.label not in labels:
            return unknown_label(span.label, labels)
        around.append(span)
    return None


def conflict_between(text: str, first: Span, second: Span) -> Message:
    names = {"first": text[first.start : first.end], "second": text[second.start : second.end]}
    if first.encloses(second):
        return Message(
            "The spans “%(first)s” and “%(second)s” overlap. Keep one of them,"
            " or have nested names switched on in the project's settings.",
            **names,
        )
    return Message("The spans “%(first)s” and “%(second)s” overlap. Keep one of them.", **names)


def unknown_label(label: str, labels: Iterable[str]) -> Message:
    return Message(
        "The label “%(label)s” is not one of the project's labels (%(labels)s).",
        label=label,
        labels=", ".join(labels),
    )
