"""How far two people's tags agree: span F, and Krippendorff's alpha over characters.

Both measures treat the two alike, and both come from counts that add across sentences and pairs.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from models_engine.text.spans import INNER, Span, inner_spans, outer_spans

OUTSIDE = ""
"""The label of characters in no entity."""


class Tally(NamedTuple):
    """For one label, summed over both people. What they share therefore counts twice."""

    spans: int = 0
    shared_spans: int = 0
    characters: int = 0
    shared_characters: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


def as_read_flat(spans: Sequence[Span], flat: Sequence[Span]) -> list[Span]:
    """Without the spans of which `flat` could say nothing, as it was made with nesting off.

    Those lie inside another, or around one that both have: who tagged 北京 has not denied 北京大学.
    """
    own = {span.key for span in flat}
    shared, outer = [span for span in spans if span.key in own], outer_spans(spans)
    return [s for s in spans if s.key in own or (s in outer and not any(map(s.encloses, shared)))]


class Tagging(NamedTuple):
    spans: Sequence[Span]
    labels: frozenset[str]
    """Those that were looked for, and `INNER` if inner spans were."""

    def beside(self, other: "Tagging") -> list[Span]:
        """Its spans, as far as both have looked."""
        unshared, spans = self.labels ^ other.labels, self.spans
        if INNER in self.labels - other.labels:
            spans = as_read_flat(spans, other.spans)
        return [span for span in spans if span.label not in unshared]


def compare(length: int, first: Tagging, second: Tagging) -> dict[str, Tally]:
    """By label, `OUTSIDE` included, for two taggings of one sentence.

    Characters count by their outer span. `INNER` counts the inner spans of all labels once more.
    """
    sides = first.beside(second), second.beside(first)
    both = {span.key for span in sides[0]} & {span.key for span in sides[1]}
    spans = Counter(span.label for side in sides for span in side)
    shared = Counter(key[2] for key in both)
    ours, theirs = (_character_labels(length, outer_spans(side)) for side in sides)
    characters = Counter(ours + theirs)
    alike = Counter(label for label, other in zip(ours, theirs, strict=True) if label == other)
    tallies = {
        label: Tally(spans[label], 2 * shared[label], characters[label], 2 * alike[label])
        for label in characters + spans
    }
    if inner := [span for side in sides for span in inner_spans(side)]:
        tallies[INNER] = Tally(len(inner), sum(span.key in both for span in inner))
    return tallies


def _character_labels(length: int, spans: Sequence[Span]) -> list[str]:
    labels = [OUTSIDE] * length
    for start, end, label, _ in spans:
        labels[start:end] = [label] * (end - start)
    return labels


def agreement(tallies: Mapping[str, Tally]) -> dict[str, Any]:
    """``f``, ``alpha`` and ``spans``, overall and in ``labels``; None where undefined.

    If any span is nested, ``outer`` and ``inner`` give ``f`` and ``spans`` for each apart.
    """
    inner = tallies.get(INNER, Tally())
    tallies = {label: tally for label, tally in tallies.items() if label != INNER}
    total = Tally(*map(sum, zip(*tallies.values(), strict=True)))
    values = total.characters
    by_chance = values**2 - sum(tally.characters**2 for tally in tallies.values())
    labels = {
        label: _measures(tally, values, tally.characters * (values - tally.characters))
        for label, tally in sorted(tallies.items())
        if label != OUTSIDE
    }
    found = _measures(total, values, by_chance) | {"labels": labels}
    if inner.spans:
        outer = Tally(total.spans - inner.spans, total.shared_spans - inner.shared_spans)
        found |= {"outer": _of_spans(outer), "inner": _of_spans(inner)}
    return found


def _of_spans(tally: Tally) -> dict[str, Any]:
    return {"f": tally.shared_spans / tally.spans if tally.spans else None, "spans": tally.spans}


def _measures(tally: Tally, values: int, unequal_by_chance: int) -> dict[str, Any]:
    unequal = tally.characters - tally.shared_characters
    alpha = 1 - (values - 1) * unequal / unequal_by_chance if unequal_by_chance else None
    return _of_spans(tally) | {"alpha": alpha}
