"""Which tags a sentence has now, from whom, and for which labels they are complete.

People's tags go before spans fixed in bulk, and those before the machine's. `opinions` says whose
tags count among people, and `LayerReader` which among machines.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.annotation.models import Item, Revision, SpanFix
from annotator.annotation.splits import EVALUATION
from annotator.corpus.models import Sentence
from annotator.projects.models import Project
from annotator.tagging.selectors import LayerReader, live_layer
from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order

PERSON = "person"
_NONE: frozenset[str] = frozenset()


class Reading(NamedTuple):
    """What a person has said of a sentence."""

    spans: list[Span]
    labels: frozenset[str]
    purpose: str

    @classmethod
    def of(cls, revision: Revision, item: Item) -> "Reading":
        return cls(revision.tags, revision.labels, item.batch.purpose)


class Tags(NamedTuple):
    spans: list[Span]
    source: str
    """`PERSON`, or the tagger of a sentence that nobody has read."""
    by_people: Sequence[Span] = ()
    """The spans that are no machine's guess."""
    is_fixed: bool = False
    """Nobody has read it, but a bulk fix has reached it."""
    unchecked_labels: frozenset[str] = _NONE
    """Those that were not in force when it was read."""


def tags_now(
    reading: Reading | None,
    machine: Callable[[], tuple[list[Span], str]],
    fixes: Sequence[Span],
    labels: frozenset[str],
) -> Tags:
    """Where a reading is silent about a label, whatever stands below it speaks for that label.

    No machine speaks in dev and test sentences, by which machines are judged.
    """
    if reading is None:
        spans, source = machine()
        if not fixes:
            return Tags(spans, source)
        return Tags(with_fixes(spans, fixes), source, with_fixes([], fixes), is_fixed=True)
    if not (unchecked := labels - reading.labels):
        return Tags(reading.spans, PERSON, reading.spans)

    def filled(below: list[Span]) -> list[Span]:
        wanted = (span for span in with_fixes(below, fixes) if span.label in unchecked)
        fitting = [span for span in wanted if not any(map(span.overlaps, reading.spans))]
        return in_text_order([*reading.spans, *fitting])

    guesses = [] if reading.purpose in EVALUATION else machine()[0]
    return Tags(filled(guesses), PERSON, filled([]), unchecked_labels=unchecked)


def as_record(text: str, spans: list[Span], read: frozenset[str], labels: frozenset[str]) -> Record:
    """A reading as models learn from it and are scored on it: no guess, and no archived label."""
    known = [span for span in spans if span.label in labels]
    return Record(text, known, unchecked_labels=labels - read)


def with_fixes(spans: list[Span], fixes: Iterable[Span]) -> list[Span]:
    """Each fix replaces what it overlaps; one without a label only removes."""
    for fix in fixes:
        spans = [span for span in spans if not span.overlaps(fix)] + ([fix] if fix.label else [])
    return in_text_order(spans)


def fixes_by_sentence(fixes: QuerySet[SpanFix]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = defaultdict(list)
    rows = fixes.filter(withdrawn=False).values_list("sentence_id", "start", "end", "label")
    for sentence_id, start, end, label in rows:
        found[sentence_id].append(Span(start, end, label, 1.0))
    return dict(found)


class Place(NamedTuple):
    """What it takes to look up a sentence's machine tags and fixes."""

    id: int
    block_id: int
    slot: int

    @classmethod
    def of(cls, sentence: Sentence) -> "Place":
        return cls(sentence.pk, sentence.block_id, sentence.slot)


class TagReader:
    """`tags_now` under the live layer, for some sentences at a time."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.labels = frozenset(project.label_names())

    @cached_property
    def machine(self) -> LayerReader:
        layer = live_layer(self.project)
        layer.project = self.project
        return LayerReader(layer)

    def read(self, sentences: Collection[tuple[Place, Reading | None]]) -> list[Tags]:
        ids = {place.id for place, _ in sentences}
        fixes = fixes_by_sentence(SpanFix.objects.filter(sentence__in=ids))
        return [
            tags_now(reading, partial(self._guess, place), fixes.get(place.id, ()), self.labels)
            for place, reading in sentences
        ]

    def _guess(self, place: Place) -> tuple[list[Span], str]:
        return self.machine.tags(place.block_id, place.slot)
