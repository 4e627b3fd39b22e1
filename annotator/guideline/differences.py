"""How a sentence's tags stand to a ruling's example, and which kinds of difference are queued."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.concordance.query import Hit
from models_engine.text.records import Record
from models_engine.text.spans import Span

LONGEST_NAME = 200


class Reason(models.TextChoices):
    """Those that are queued unless the supervisor says otherwise come first."""

    UNTAGGED = "untagged", _("Not tagged")
    LABEL = "label", _("Tagged with another label")
    OTHERWISE = "otherwise", _("Tagged otherwise than in the example")
    HOLDS = "holds", _("Holds the string")
    GIVEN_UP = "given-up", _("Asked about, then skipped as unsure")
    APART = "apart", _("Without the words that the example has around it")
    INSIDE = "inside", _("Inside a longer name")
    ACROSS = "across", _("Partly in another name")


_LIKELY_RIGHT = (Reason.APART, Reason.INSIDE, Reason.ACROSS)
KEY = rf"(?s)\A([1-9][0-9]{{0,14}}|({'|'.join(Reason.values)})(:.{{1,{LONGEST_NAME}}})?)\Z"
"""What can be chosen: a sentence's id, a reason, or a reason with its name."""


class Kind(NamedTuple):
    reason: Reason
    name: str = ""
    """The other name that the string lies in."""

    @property
    def key(self) -> str:
        return f"{self.reason}:{self.name}" if self.name else self.reason.value

    @property
    def title(self) -> str:
        if not self.name:
            return str(self.reason.label)
        inside = self.reason == Reason.INSIDE
        title = _("Inside the longer name %(name)s") if inside else _("Partly in the name %(name)s")
        return title % {"name": self.name}

    @property
    def rank(self) -> int:
        return Reason.values.index(self.reason)


class Choices(NamedTuple):
    """What the supervisor has ticked and unticked. The narrowest choice holds."""

    ticks: Mapping[str, bool] = {}

    @classmethod
    def of(cls, include: Collection[str] = (), exclude: Collection[str] = ()) -> "Choices":
        return cls(dict.fromkeys(include, True) | dict.fromkeys(exclude, False))

    def takes_kind(self, kind: Kind) -> bool:
        usually = self.ticks.get(kind.reason, kind.reason not in _LIKELY_RIGHT)
        return self.ticks.get(kind.key, usually)

    def takes(self, sentence_id: int, kind: Kind) -> bool:
        return self.ticks.get(str(sentence_id), self.takes_kind(kind))


def kind_without_example(hit: Hit) -> Kind:
    return _in_other_name(hit, Span(hit.start, hit.end, ""), hit.touching) or Kind(Reason.HOLDS)


def difference(example: Record, hit: Hit) -> Kind | None:
    """None where the hit is tagged as in the example, which must hold its string."""
    string = Span(hit.start, hit.end, "")
    offset = _offset(example, hit)
    shared = _shared(example, hit, offset)
    wanted = [s for span in example.spans if (s := span.shifted(offset)).overlaps(string)]
    compared = found = hit.touching
    if hit.line.nested and wanted:
        # The example says nothing of a name around it, and a model's guess settles nothing.
        whole = Span(offset, offset + len(example.text), "")
        checked = (span for span in found if span in hit.line.by_people)
        compared = [span for span in checked if whole.covers(span) or not span.covers(whole)]
    if {span.key for span in compared} == {span.key for span in wanted}:
        return None

    # An example without a tag speaks only of the string among its neighbours.
    is_alone = len(example.text) == hit.end - hit.start
    applies = all(map(shared.covers, wanted)) if wanted else is_alone or shared != string
    ruled = [string, *wanted] if applies else [string]
    extent = Span(min(s.start for s in ruled), max(s.end for s in ruled), "")
    unshown = [span for span in found if span[:2] == extent[:2] or not shared.covers(span)]
    if hit.line.nested and wanted and applies:
        labels = {span.label for span in wanted}
        unshown = [
            s for s in unshown if s.label in labels or not s.covers(extent) or s[:2] == extent[:2]
        ]
    if other := _in_other_name(hit, extent, unshown):
        return other
    if not applies:
        return Kind(Reason.APART)
    if not compared:
        return Kind(Reason.UNTAGGED)
    has_same_extents = {span[:2] for span in compared} == {span[:2] for span in wanted}
    return Kind(Reason.LABEL if has_same_extents else Reason.OTHERWISE)


def _in_other_name(hit: Hit, extent: Span, found: list[Span]) -> Kind | None:
    others = [span for span in found if not extent.covers(span)]
    if not others or any(span[:2] == extent[:2] for span in found):
        return None
    name = min(others, key=lambda span: span.end - span.start)
    reason = Reason.INSIDE if name.covers(extent) else Reason.ACROSS
    return Kind(reason, hit.line.text[name.start : name.end][:LONGEST_NAME].strip())


def _offset(example: Record, hit: Hit) -> int:
    """Lays the example over the sentence, at that of its occurrences which fits best."""
    string = hit.line.text[hit.start : hit.end]
    extents = {span[:2] for span in example.spans}

    def fit(at: int) -> tuple[int, bool]:
        shared = _shared(example, hit, hit.start - at)
        return shared.end - shared.start, (at, at + len(string)) in extents

    places = (found.start() for found in re.finditer(f"(?={re.escape(string)})", example.text))
    return hit.start - max(places, key=fit)


def _shared(example: Record, hit: Hit, offset: int) -> Span:
    """The stretch around the hit that reads as the example does."""
    sentence, at = hit.line.text, hit.start - offset
    before = _alike(sentence[: hit.start][::-1], example.text[:at][::-1])
    onward = _alike(sentence[hit.start :], example.text[at:])
    return Span(hit.start - before, hit.start + onward, "")


def _alike(first: str, second: str) -> int:
    """How many characters they begin with in common."""
    return len(list(takewhile(bool, map(eq, first, second))))
