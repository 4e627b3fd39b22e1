"""Works out everything that a bulk fix would do. The preview shows this plan; the fix stores it."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

from annotator.annotation.models import Purpose, Vacancy
from annotator.annotation.selectors import team_tags
from annotator.annotation.splits import EVALUATION
from annotator.common.bulk import chunks
from annotator.concordance.changes import Change, Edit, Outcome
from annotator.concordance.query import Hit, Line
from annotator.concordance.searching import all_hits, at_most
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.text.spans import Span

MOST_OCCURRENCES = 20_000
MOST_REVISIONS = 1_000
"""Each takes several queries, during which SQLite stores nobody's submission."""


class Step(NamedTuple):
    """The fix in one sentence."""

    line: Line
    hits: list[Hit]
    edit: Edit

    @property
    def changes(self) -> bool:
        return Outcome.CHANGED in self.edit.outcomes


@dataclass
class Plan:
    change: Change
    steps: list[Step]

    @property
    def revised(self) -> list[Step]:
        return [step for step in self.steps if step.line.item and step.changes]

    @property
    def overlaid(self) -> list[Step]:
        return [step for step in self.steps if not step.line.item and step.edit.fixes]

    @property
    def digest(self) -> str:
        """Equal for plans that write the same."""
        written = [
            (step.line.sentence_id, [span.key for span in step.edit.spans]) for step in self.revised
        ] + [(step.line.sentence_id, [f.key for f in step.edit.fixes]) for step in self.overlaid]
        return hashlib.sha256(repr(written).encode()).hexdigest()[:16]

    def summary(self) -> dict[str, Any]:
        outcomes = Counter(outcome for step in self.steps for outcome in step.edit.outcomes)
        sets = Counter(step.line.item.batch.purpose for step in self.revised if step.line.item)
        return {
            "occurrences": {outcome.value: outcomes[outcome] for outcome in Outcome},
            "sentences": {name: sets[name] for name in Purpose.values}
            | {"unread": len(self.overlaid)},
            "touches_evaluation": any(sets[purpose] for purpose in EVALUATION),
            "at_desks": self._at_desks(),
        }

    def _at_desks(self) -> int:
        """Sentences that a student has open, with highlights from before the fix."""
        held = Vacancy.objects.filter(assignment__isnull=False)
        return sum(
            held.filter(item__sentence__in=ids).values("item").distinct().count()
            for ids in chunks(step.line.sentence_id for step in self.steps if step.changes)
        )


def plan_fix(project: Project, change: Change) -> Plan:
    hits = at_most(MOST_OCCURRENCES, all_hits(project, change.query))
    if change.spare is None:
        change = replace(change, spare=_likely_names(project, change, hits))
    by_sentence = groupby(hits, lambda hit: hit.line.sentence_id)
    return checked(Plan(change, [step_for(change, list(group)) for _, group in by_sentence]))


def names_in_doubt(change: Change, hits: Iterable[Hit]) -> Counter[tuple[str, str]]:
    """By text and label, the names that the fix replaces unless they are spared."""
    return Counter(_named(hit, span) for hit in hits for span in change.in_doubt(hit))


def _named(hit: Hit, span: Span) -> tuple[str, str]:
    return hit.line.text[span.start : span.end], span.label


def _likely_names(project: Project, change: Change, hits: list[Hit]) -> frozenset[str]:
    """孔明曰 is a slip for 孔明. But 南京大学 has another label, and people have tagged 南京市."""
    names = names_in_doubt(change, hits)
    known = team_tags(project, {text for text, _ in names})
    here = Counter(
        _named(hit, s)[0] for hit in hits for s in change.in_doubt(hit) if not hit.is_guess(s)
    )
    return frozenset(
        text
        for text, label in names
        if sum(known[text].values()) > here[text] or change.label not in ("", label)
    )


def checked(plan: Plan) -> Plan:
    if len(plan.revised) > MOST_REVISIONS:
        raise Refusal(
            "This would change %(count)s sentences with human tags, and the limit is %(limit)s. "
            "Narrow the search, for example by student or by set.",
            count=len(plan.revised),
            limit=MOST_REVISIONS,
        )
    return plan


def step_for(change: Change, hits: list[Hit]) -> Step:
    """A disputed sentence is fixed only if that makes its opinions agree."""
    line = hits[0].line
    edits = [change.edit(opinion.spans, hits) for opinion in line.opinions]
    edit = max(edits, key=lambda edit: edit.outcomes.count(Outcome.CHANGED))
    if Outcome.CHANGED in edit.outcomes and any(_keys(e.spans) != _keys(edit.spans) for e in edits):
        edit = Edit(hits[0].spans, [], [Outcome.DISPUTED] * len(hits))
    return Step(line, hits, edit)


def _keys(spans: list[Span]) -> set[tuple[int, int, str]]:
    return {span.key for span in spans}
