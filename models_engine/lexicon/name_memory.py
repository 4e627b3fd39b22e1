"""Lays what people have just tagged over a model's highlights.

Each string is judged by how the model has fared on it. Where the model was as often right to
leave it untagged as it was wrong, the model has its way.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from models_engine.scoring.edits import count_edits
from models_engine.text.batches import SEPARATOR
from models_engine.text.spans import INNER, Span, in_text_order, inner_spans, outer_spans

_AT_HAND = 3.0
"""What a sentence of the same document weighs."""
_FOUND = 0.3
"""What a mention weighs that the model found by itself: it says little about the model's gaps."""
_PART = 0.3
"""What it weighs against a string that it stood in a longer name."""
_SINGLE = 1.0
"""A single character needs more evidence than this."""
_MOST_OCCURRENCES = 20
"""Of a string, the newest. So a change of mind soon tells."""
_PROVEN_COST, _RECENT, _FEWEST_NAMES = 0.25, 200, 50
"""A model has proved itself if it lately cost at most this many edits for each name."""


class Lesson(NamedTuple):
    """A sentence that a person has read."""

    text: str
    spans: Sequence[Span]
    guessed: Sequence[Span] | None = None
    """What the model had made of it, if that is known."""
    document: Hashable = None
    unchecked_labels: frozenset[str] = frozenset()
    """`INNER` may be among them."""


class _Evidence(NamedTuple):
    label: str
    """The string's usual one; empty if it was never a name."""
    for_adding: float
    for_removing: float
    only_labels: Collection[str]
    """The labels that people give it, once the model has been seen to err on it. Else empty."""


class NameMemory:
    """Names inside names have a memory of their own, whose sentences are the outer names."""

    def __init__(self, lessons: Sequence[Lesson], *, nested: bool = False) -> None:
        """The oldest lesson comes first."""
        self._lessons, self._nested = lessons, nested
        self._outer = _FlatMemory(list(map(_outer_layer, lessons)) if nested else lessons)

    def over(self, text: str, guessed: Sequence[Span], document: Hashable = None) -> list[Span]:
        """The model's spans, less those that people remove, with the names that people add."""
        spans = self._outer.over(text, outer_spans(guessed), document)
        for outer in list(spans) if self._nested else ():
            inside = _inside(outer, inner_spans(guessed))
            if self._inner:
                inside = self._inner.over(text[outer.start : outer.end], inside, document)
            spans += filter(outer.encloses, (span.shifted(outer.start) for span in inside))
        return in_text_order(spans)

    @cached_property
    def _inner(self) -> "NameMemory | None":
        lessons = [
            lesson._replace(
                text=lesson.text[outer.start : outer.end],
                spans=_inside(outer, lesson.spans),
                guessed=lesson.guessed and _inside(outer, inner_spans(lesson.guessed)),
            )
            for lesson in self._lessons
            if INNER not in lesson.unchecked_labels
            for outer in outer_spans(lesson.spans)
        ]
        has_any = any(lesson.spans or lesson.guessed for lesson in lessons)
        return NameMemory(lessons, nested=True) if has_any else None


def _outer_layer(lesson: Lesson) -> Lesson:
    guessed = lesson.guessed and outer_spans(lesson.guessed)
    return lesson._replace(spans=outer_spans(lesson.spans), guessed=guessed)


def _inside(outer: Span, spans: Sequence[Span]) -> list[Span]:
    return [span.shifted(-outer.start) for span in spans if outer.encloses(span)]


class _FlatMemory:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self._text = SEPARATOR.join(lesson.text for lesson in lessons)
        self._starts = list(accumulate((len(lesson.text) + 1 for lesson in lessons), initial=0))
        self._names = {lesson.text[s.start : s.end] for lesson in lessons for s in lesson.spans}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in self._names:
            self._lengths[name[0]].add(len(name))
        # A proven model's one slip on a string is likelier an exception than a gap.
        self._margin = float(_is_proven(lessons))
        self._weighed: dict[tuple[str, Hashable], _Evidence] = {}

    def over(self, text: str, guessed: Sequence[Span], document: Hashable) -> list[Span]:
        spans = [
            span
            for span in guessed
            if self._evidence(text[span.start : span.end], document).for_removing <= self._margin
        ]
        for start, end in sorted(self._recurring(text), key=lambda place: place[0] - place[1]):
            evidence = self._evidence(text[start:end], document)
            name = Span(start, end, evidence.label)
            rivals = [span for span in spans if span.overlaps(name)]
            is_wanted = evidence.for_adding > self._margin + _SINGLE * (end - start == 1)
            if is_wanted and all(self._gives_way(text, r, name, document) for r in rivals):
                spans = [span for span in spans if span not in rivals] + [name]
        return in_text_order(spans)

    def _gives_way(self, text: str, rival: Span, name: Span, document: Hashable) -> bool:
        """A name takes in its own parts, and never breaks up a longer one."""
        evidence = self._evidence(text[rival.start : rival.end], document)
        if rival[:2] == name[:2]:
            # The model sees the context, so it chooses among the labels that people give.
            return bool(evidence.only_labels) and rival.label not in evidence.only_labels
        if name.covers(rival):
            return True
        if rival.covers(name):
            return False
        return evidence.for_adding <= 0

    def _recurring(self, text: str) -> Iterator[tuple[int, int]]:
        for start, first in enumerate(text):
            for end in (start + length for length in sorted(self._lengths.get(first, ()))):
                is_known = end <= len(text) and text[start:end] in self._names
                if is_known and _is_edge(text, start) and _is_edge(text, end):
                    yield start, end

    def _evidence(self, string: str, document: Hashable) -> _Evidence:
        if (string, document) not in self._weighed:
            self._weighed[string, document] = self._weigh(string, document)
        return self._weighed[string, document]

    def _weigh(self, string: str, document: Hashable) -> _Evidence:
        labels: dict[str, float] = defaultdict(float)
        passed: dict[frozenset[str], float] = defaultdict(float)
        missed = found = removed = 0.0
        for lesson, place in islice(self._occurrences(string), _MOST_OCCURRENCES):
            weight = _AT_HAND if lesson.document == document else 1.0
            tag = next((span for span in lesson.spans if span.overlaps(place)), None)
            guess = next((span for span in lesson.guessed or () if span[:2] == place[:2]), None)
            if tag and tag[:2] == place[:2]:
                labels[tag.label] += weight
                if lesson.guessed is None or (guess and guess.label == tag.label):
                    found += weight
                else:
                    missed += weight
            elif guess:
                removed += weight
            else:
                passed[lesson.unchecked_labels] += weight * (_PART if tag else 1)
        label = max(labels, key=labels.__getitem__, default="")
        against = sum(weight for unchecked, weight in passed.items() if label not in unchecked)
        for_adding = missed + _FOUND * found - against - removed
        return _Evidence(
            label, for_adding, removed - found - missed, labels.keys() if missed else ()
        )

    def _occurrences(self, string: str) -> Iterator[tuple[Lesson, Span]]:
        """The newest first."""
        end = len(self._text)
        while (at := self._text.rfind(string, 0, end)) >= 0:
            index, end = bisect(self._starts, at) - 1, at + len(string) - 1
            start = at - self._starts[index]
            yield self._lessons[index], Span(start, start + len(string), "")


def _is_proven(lessons: Sequence[Lesson]) -> bool:
    tried = [lesson for lesson in lessons if lesson.guessed is not None][-_RECENT:]
    names = sum(len(lesson.spans) for lesson in tried)
    edits = sum(count_edits(lesson.guessed or (), lesson.spans) for lesson in tried)
    return names >= _FEWEST_NAMES and edits <= _PROVEN_COST * names


def _is_edge(text: str, at: int) -> bool:
    """Not inside a Latin word or a number."""
    pair = text[max(at - 1, 0) : at + 1]
    return not (len(pair) == 2 and pair.isascii() and pair.isalnum())
