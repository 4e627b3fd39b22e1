"""What a bulk fix does to one sentence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.annotation.tags import ExactFix, with_fixes
from annotator.concordance.query import Hit, Line, Query
from models_engine.messages import Message, Refusal
from models_engine.text.spans import Span, inner_spans, innermost_spans, outer_spans


class Action(models.TextChoices):
    TAG = "tag", _("Tag, or change the boundaries")
    RELABEL = "relabel", _("Change the label only")
    REMOVE = "remove", _("Remove the tags")


class Outcome(models.TextChoices):
    CHANGED = "changed", _("Will be changed")
    ALREADY = "already", _("Already so")
    LONGER = "longer", _("Left alone: part of a longer name")
    UNFIT = "unfit", _("Left alone: the name is not there")
    NO_LABEL = "no_label", _("Left alone: no label to keep")
    DISPUTED = "disputed", _("Left alone: disputed for another reason too")


class Edit(NamedTuple):
    spans: list[Span]
    fixes: list[Span]
    """The same as an overlay, which also holds the names that were already right."""
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Change:
    query: Query
    action: str
    label: str = ""
    entity: str = ""
    """For `Action.TAG`: the name, if it is only part of the string, or reaches beyond it."""
    spare: frozenset[str] | None = None
    """The names `in_doubt` that are left whole. None until `plan_fix` has chosen them."""

    def __post_init__(self) -> None:
        text, entity = self.query.text, self.entity
        if not (text or self.query.label or self.query.chosen):
            raise Refusal("Search for a string or a label before you fix.")
        if self.action == Action.RELABEL and not self.label:
            raise Refusal("Choose the new label.")
        if self.action != Action.TAG:
            return
        if not text:
            raise Refusal("Search for a string to tag it or to change its boundaries.")
        shorter, longer = sorted([entity or text, text], key=len)
        if shorter not in longer or longer.find(shorter) != longer.rfind(shorter):
            raise Refusal(
                "“%(shorter)s” must occur exactly once in “%(longer)s”.",
                shorter=shorter,
                longer=longer,
            )

    @property
    def title(self) -> Message:
        text = self.query.text or self.query.label or "…"
        if self.action == Action.REMOVE:
            return Message("Remove the tags of “%(text)s”", text=text)
        if self.action == Action.RELABEL:
            return Message("Relabel “%(text)s” as %(label)s", text=text, label=self.label)
        if self.label and self.entity in ("", text):
            return Message("Tag “%(text)s” as %(label)s", text=text, label=self.label)
        name = f"[{self.entity or text}]"
        if not self.label:
            return Message("Tag %(name)s at “%(text)s”", name=name, text=text)
        return Message(
            "Tag %(name)s as %(label)s at “%(text)s”", name=name, label=self.label, text=text
        )

    def edit(self, spans: list[Span], hits: Iterable[Hit]) -> Edit:
        fixes, outcomes = [], []
        for hit in hits:
            found = self._fixes(hit._replace(spans=spans))
            if isinstance(found, Outcome):
                outcomes.append(found)
                continue
            before, spans = spans, _fixed(spans, found, hit.line)
            is_same = {span.key for span in before} == {span.key for span in spans}
            outcomes.append(Outcome.ALREADY if is_same else Outcome.CHANGED)
            fixes += found
        return Edit(spans, fixes, outcomes)

    def _fixes(self, hit: Hit) -> list[Span] | Outcome:
        """A person's name that reaches outside the string is never broken up: 南京 in 南京大学."""
        if self.action == Action.TAG:
            return self._tag(hit)
        meant = [span for span in hit.touching if self.query.label in ("", span.label)]
        inside = [span for span in meant if hit.start <= span.start and span.end <= hit.end]
        if meant and not inside:
            return Outcome.LONGER
        if self.action == Action.RELABEL and not inside:
            return Outcome.UNFIT
        label = self.label if self.action == Action.RELABEL else ""
        if hit.line.nested:
            # Neither the names inside these are meant, nor those around them.
            places = {span[:2] for span in outer_spans(inside)}
            gone = [span for span in inside if span[:2] in places]
            return exchange(hit.spans, gone, [s._replace(label=label) for s in gone if label])
        return [Span(span.start, span.end, label) for span in inside]

    def _name_at(self, hit: Hit) -> Span | None:
        text = self.query.text
        entity = self.entity or text
        start = hit.start + (text.index(entity) if entity in text else -entity.index(text))
        fits = start >= 0 and hit.line.text.startswith(entity, start)
        return Span(start, start + len(entity), self.label) if fits else None

    def longer_names(self, hit: Hit) -> list[Span]:
        """The spans that tagging here would cut, were the sentence flat."""
        if self.action != Action.TAG or not (name := self._name_at(hit)):
            return []
        first, last = min(hit.start, name.start), max(hit.end, name.end)
        return [s for s in hit.spans if s.overlaps(name) and (s.start < first or s.end > last)]

    def in_doubt(self, hit: Hit) -> list[Span]:
        """The spans that stay or go as `spare` says: other names, or slips for this one."""
        guesses = [span for span in self.longer_names(hit) if hit.is_guess(span)]
        if not (hit.line.nested and self.action == Action.TAG and (name := self._name_at(hit))):
            return guesses
        if any(span[:2] == name[:2] for span in hit.spans):
            return []
        label = self._label_among(hit, name)
        shorter = outer_spans(span for span in hit.spans if name.covers(span))
        alike = [span for span in shorter if span.label == label and span not in hit.exact]
        # Where the string has a tag of its own, those around it are other names.
        rivals = [span for span in guesses if span.crosses(name) or not hit.exact]
        return innermost_spans(rivals) + alike

    def _is_spared(self, span: Span, hit: Hit) -> bool:
        return hit.line.text[span.start : span.end] in (self.spare or ())

    def _tag(self, hit: Hit) -> list[Span] | Outcome:
        if not (name := self._name_at(hit)):
            return Outcome.UNFIT
        if hit.line.nested:
            return self._tag_among_others(hit, name)
        if any(not hit.is_guess(s) or self._is_spared(s, hit) for s in self.longer_names(hit)):
            return Outcome.LONGER
        labels = {self.label} if self.label else {s.label for s in hit.spans if s.overlaps(name)}
        return [name._replace(label=labels.pop())] if len(labels) == 1 else Outcome.NO_LABEL

    def _label_among(self, hit: Hit, name: Span) -> str:
        """The chosen one, or that of the span whose boundaries change. Empty if that is unclear."""
        touched = [span for span in hit.spans if span.overlaps(name)]
        same_place = [span for span in touched if span[:2] == name[:2]]
        inside = outer_spans(span for span in touched if name.covers(span))
        guesses = innermost_spans(filter(hit.is_guess, self.longer_names(hit)))
        labels = {span.label for span in same_place or hit.exact or inside or guesses}
        return self.label or (labels.pop() if len(labels) == 1 else "")

    def _tag_among_others(self, hit: Hit, name: Span) -> list[Span] | Outcome:
        """The name goes inside and around the names that stay."""
        longer = self.longer_names(hit)
        if not (label := self._label_among(hit, name)):
            return Outcome.LONGER if longer else Outcome.NO_LABEL
        name = name._replace(label=label)
        gone = [span for span in self.in_doubt(hit) if not self._is_spared(span, hit)]
        if any(span.crosses(name) and span not in gone for span in longer):
            return Outcome.LONGER
        # The boundaries of the string's own tag change, unless that is another kind of name.
        gone += (s for s in hit.exact if s[:2] != name[:2] and s.label == label)
        if all(span.key != name.key for span in hit.spans):
            gone += (span for span in hit.spans if span[:2] == name[:2])
        return exchange(hit.spans, gone, [name])


def exchange(spans: list[Span], gone: list[Span], new: list[Span]) -> list[Span]:
    """As exact fixes. Each place is cleared first, so that no later model adds a second label."""
    places = sorted({span[:2] for span in (*gone, *new)})
    twins = [span for span in spans if span[:2] in places and span not in gone]
    named = dict.fromkeys(span.key for span in (*twins, *new))
    return [*(ExactFix(*place, "") for place in places), *(ExactFix(*key) for key in named)]


def _fixed(spans: list[Span], fixes: list[Span], line: Line) -> list[Span]:
    """In a sentence that people have read, a guessed inner span goes with the span around it."""
    fixed = with_fixes(spans, fixes)
    if not (line.nested and line.item):
        return fixed
    named = {fix.key for fix in fixes}
    bared = set(inner_spans(spans)).intersection(outer_spans(fixed)).difference(line.by_people)
    orphans = [span for span in bared if span.key not in named]
    return [s for s in fixed if s in line.by_people or not any(o.covers(s) for o in orphans)]
