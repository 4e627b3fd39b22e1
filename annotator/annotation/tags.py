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
from models_engine.text.spans import INNER, Span, fitting, in_text_order, inner_spans, outer_spans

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
    unchecked: frozenset[str] = _NONE
    """What was not in force when it was read: labels, and `INNER`."""

    @property
    def unchecked_labels(self) -> frozenset[str]:
        return self.unchecked - {INNER} if self.unchecked else _NONE


class ExactFix(Span):
    """A fix made with nesting on. It leaves alone the spans inside and around it."""

    __slots__ = ()


FIX_COLUMNS = ("start", "end", "label", "exact", "project__nested")


def fix_from(start: int, end: int, label: str, exact: bool, nested: bool) -> Span:
    """While nesting is off, every fixed name replaces what it overlaps."""
    return (ExactFix if exact and (nested or not label) else Span)(start, end, label, 1.0)


def tags_now(
    reading: Reading | None,
    machine: Callable[[], tuple[list[Span], str]],
    fixes: Sequence[Span],
    in_force: frozenset[str],
) -> Tags:
    """Where a reading is silent about a label or inner spans, whatever stands below it speaks.

    No machine speaks in dev and test sentences, by which machines are judged.
    """
    if reading is None:
        spans, source = machine()
        if not fixes:
            return Tags(spans, source)
        return Tags(with_fixes(spans, fixes), source, with_fixes([], fixes), is_fixed=True)
    if not (unchecked := in_force - reading.labels):
        return Tags(reading.spans, PERSON, reading.spans)

    def filled(below: list[Span]) -> list[Span]:
        below = with_fixes(below, fixes)
        wanted = [span for span in below if span.label in unchecked]
        if INNER in unchecked:
            others = (span for span in below if span.label not in unchecked)
            wanted += (s for s in others if any(own.encloses(s) for own in reading.spans))
        if INNER in in_force:
            added = _nesting_with(reading.spans, wanted, below, fixes)
        else:
            added = fitting(wanted, reading.spans, nested=False)
        return in_text_order([*reading.spans, *added])

    guesses = [] if reading.purpose in EVALUATION else machine()[0]
    return Tags(filled(guesses), PERSON, filled([]), unchecked=unchecked)


def _nesting_with(
    own: list[Span], wanted: list[Span], below: list[Span], fixes: Sequence[Span]
) -> list[Span]:
    """The wanted spans, without rival readings: 孔明 is no name inside a person's 孔明曰.

    One that overlaps a person's span must be meant to nest, as an inner span or an exact fix is.
    """
    agreed, inner = {span.key for span in below}, inner_spans(below)
    exact = {fix.key for fix in fixes if isinstance(fix, ExactFix)}

    def nests(span: Span, other: Span) -> bool:
        is_meant = span.key in exact or (span in inner and other.covers(span))
        return other.key in agreed or (is_meant and span[:2] != other[:2])

    return [
        span
        for span in fitting(wanted, own, nested=True)
        if all(nests(span, other) for other in own if other.overlaps(span))
    ]


def as_record(
    text: str, spans: list[Span], read: frozenset[str], in_force: frozenset[str]
) -> Record:
    """A reading as models learn from it and are scored on it: no guess, no archived label, and
    none that a split or merge has put in doubt.
    """
    known = [span for span in spans if span.label in in_force and span.label in read]
    if not (unchecked := in_force - read):
        return Record(text, known)
    return Record(
        text,
        outer_spans(known) if INNER in unchecked else known,
        unchecked_labels=unchecked - {INNER},
        unchecked_inner=INNER in unchecked,
    )


def with_fixes(spans: list[Span], fixes: Iterable[Span]) -> list[Span]:
    """Each fix takes the place of what it displaces; one without a label only removes."""
    for fix in fixes:
        gone = _displaced(spans, fix)
        spans = [span for span in spans if span not in gone]
        if fix.label:
            spans.append(Span(*fix) if isinstance(fix, ExactFix) else fix)
    return in_text_order(spans)


def _displaced(spans: list[Span], fix: Span) -> list[Span]:
    touched = [span for span in spans if span.overlaps(fix)]
    if isinstance(fix, ExactFix):
        if fix.label:
            return [span for span in touched if span.conflicts(fix, nested=True)]
        return [span for span in touched if span[:2] == fix[:2]]
    # A name that was fixed with nesting off says nothing of the inner spans in it.
    inside = [s for s in inner_spans(touched) if fix.label and fix.covers(s) and s[:2] != fix[:2]]
    return [span for span in touched if span not in inside]


def fixes_by_sentence(fixes: QuerySet[SpanFix]) -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = defaultdict(list)
    rows = fixes.filter(withdrawn=False).values_list("sentence_id", *FIX_COLUMNS)
    for sentence_id, *fix in rows:
        found[sentence_id].append(fix_from(*fix))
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
        self.in_force = project.in_force()
        self.labels = self.in_force - {INNER}

    @cached_property
    def machine(self) -> LayerReader:
        layer = live_layer(self.project)
        layer.project = self.project
        return LayerReader(layer)

    def read(self, sentences: Collection[tuple[Place, Reading | None]]) -> list[Tags]:
        ids = {place.id for place, _ in sentences}
        fixes = fixes_by_sentence(SpanFix.objects.filter(sentence__in=ids))
        return [
            tags_now(reading, partial(self._guess, place), fixes.get(place.id, ()), self.in_force)
            for place, reading in sentences
        ]

    def _guess(self, place: Place) -> tuple[list[Span], str]:
        return self.machine.tags(place.block_id, place.slot)
