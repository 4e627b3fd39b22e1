"""Finds corrections that are probably wrong: against each other, and against a model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from models_engine.scoring.agreement import as_read_flat
from models_engine.scoring.checked import checked_spans
from models_engine.scoring.differences import differences
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import INNER, Span, inner_spans

TAGGED, UNTAGGED, OTHER_BOUNDARIES = "tagged", "untagged", "other_boundaries"
EXAMPLES = 3
STRONG_DOUBT = 0.9


class Way(NamedTuple):
    kind: str
    label: str = ""


@dataclass
class Usage:
    """How a string is tagged where it occurs."""

    text: str
    counts: Counter[Way] = field(default_factory=Counter)
    examples: dict[Way, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    """The first few places: a record's index and an offset in it."""

    @property
    def conflict(self) -> float:
        """High where the string is frequent and its uses are evenly divided."""
        total = self.counts.total()
        return total - sum(count**2 for count in self.counts.values()) / total


def varying_strings(records: Sequence[Record]) -> list[Usage]:
    """Entities that are elsewhere tagged otherwise or not at all, the most divided first.

    An occurrence inside a longer entity (南京 in 南京大学) is no conflict, unless the string is
    an inner span elsewhere. Single characters come last, because most of their untagged
    occurrences are parts of ordinary words. A record says nothing of what it was not checked for.
    """
    tagged = [checked_spans(record.spans, record.unchecked) for record in records]
    labels_of, inner_names = defaultdict(set), set[str]()
    for record, spans in zip(records, tagged, strict=True):
        for span in spans:
            labels_of[record.text[span.start : span.end]].add(span.label)
        inner_names.update(record.text[span.start : span.end] for span in inner_spans(spans))
    usages = {text: Usage(text) for text in labels_of}
    lengths = defaultdict(set)
    for text in usages:
        lengths[text[0]].add(len(text))
    for index, record in enumerate(records):
        for start, character in enumerate(record.text):
            for length in lengths.get(character, ()):
                usage = usages.get(record.text[start : start + length])
                if not usage or len(usage.text) != length:
                    continue
                may_nest = usage.text in inner_names and not record.unchecked_inner
                way = _way(tagged[index], Span(start, start + length, ""), may_nest)
                unchecked = labels_of[usage.text] & record.unchecked_labels
                if way and (way.kind == TAGGED or not unchecked):
                    usage.counts[way] += 1
                    if usage.counts[way] <= EXAMPLES:
                        usage.examples[way].append((index, start))
    varying = [usage for usage in usages.values() if len(usage.counts) > 1]
    return sorted(varying, key=lambda usage: (len(usage.text) == 1, -usage.conflict, usage.text))


def _way(spans: Sequence[Span], place: Span, may_nest: bool) -> Way | None:
    touched = [span for span in spans if span.overlaps(place)]
    if labels := [span.label for span in touched if span[:2] == place[:2]]:
        return Way(TAGGED, "+".join(labels))
    around = [span for span in touched if span.covers(place)]
    if around and not may_nest:
        return None
    return Way(OTHER_BOUNDARIES if len(touched) > len(around) else UNTAGGED)


class Doubted(NamedTuple):
    start: int
    end: int
    preferred: list[Span]
    """What the model would tag in this stretch."""
    strength: float
    left_as_shown: bool


def strong_doubts(
    spans: Sequence[Span],
    analysis: Analysis,
    shown: Sequence[Span] | None,
    unchecked_labels: Collection[str] = (),
) -> Iterator[Doubted]:
    """Where a model is sure of its own reading, and gives the person's next to no chance.

    `shown` is the highlights that the person started from, if there were any. Where the model
    prefers one of the `unchecked_labels`, the person could not have agreed, so there is no doubt.
    """
    spans = checked_spans(spans, unchecked_labels)
    chances = {span.key: span.confidence or 0 for span in analysis.candidates}
    guessed = as_read_flat(analysis.spans, spans) if INNER in unchecked_labels else analysis.spans
    agreed = {span.key for span in spans} & {span.key for span in guessed}
    for difference in differences([spans, guessed]):
        start, end, (given, preferred) = difference.start, difference.end, difference.disputed
        if checked_spans(preferred, unchecked_labels) != preferred:
            continue
        place = Span(start, end, "")
        left_as_shown = shown is not None and {span.key for span in given} == {
            span.key for span in shown if span.overlaps(place) and span.key not in agreed
        }
        # A name that a person added and the model overlooks is mostly just new to the model.
        if not (preferred or left_as_shown):
            continue
        against = [1 - chances.get(span.key, 0) for span in given]
        sure = [span.confidence or 0 for span in preferred] or [STRONG_DOUBT]
        if (strength := min(against + sure)) >= STRONG_DOUBT:
            yield Doubted(start, end, difference.versions[1], strength, left_as_shown)
