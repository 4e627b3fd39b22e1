"""How highlighters have fared on the sentences that people read last, counted in edits.

Each guess was made before its sentence was read, so no model is judged on what it has learnt.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from models_engine.scoring.checked import checked_spans
from models_engine.scoring.edits import count_edits
from models_engine.text.records import Record
from models_engine.text.spans import Span

SENTENCES = 300
_HIGHLIGHTS = 100
_BARS = (0.4, 0.5, 0.6, 0.7, 0.8)
"""Confidences below which highlights may be left out."""
_OFF = math.inf
_TOLERATED_LOSS = 2
"""In edits. A useful highlighter, too, may begin with a few misses."""
_CLEAR_LEAD = 1.5
"""In standard errors."""


class Saving(NamedTuple):
    label: str
    confidence: float
    edits: int
    """1, 0 or -1."""


class Trial(NamedTuple):
    """One highlighter on one sentence."""

    edits: int
    savings: list[Saving]
    """One for each highlight."""

    @classmethod
    def of(cls, guessed: Iterable[Span], read: Record) -> "Trial":
        guessed, right = (checked_spans(side, read.unchecked) for side in (guessed, read.spans))
        found = {span.key for span in guessed} & {span.key for span in right}
        missed = [span for span in right if span.key not in found]
        savings = [
            # To move a highlight is one edit, as it is to add the name.
            Saving(
                span.label,
                _confidence(span),
                1 if span.key in found else any(map(span.overlaps, missed)) - 1,
            )
            for span in guessed
        ]
        return cls(count_edits(guessed, right), savings)


class TrackRecord:
    def __init__(self, trials: Iterable[Mapping[str, Trial]]) -> None:
        """For each sentence, by highlighter. The oldest comes first."""
        self._trials = list(trials)

    def better(self, favourite: str, other: str) -> str:
        """The favourite, unless the other has clearly cost fewer edits."""
        leads = [
            both[favourite].edits - both[other].edits
            for both in self._trials[-SENTENCES:]
            if favourite in both and other in both
        ]
        doubt = _CLEAR_LEAD * math.sqrt(sum(lead**2 for lead in leads))
        return other if sum(leads) > doubt else favourite

    def verdict(self, highlighter: str) -> "Verdict":
        tried = (trials[highlighter] for trials in self._trials if highlighter in trials)
        return Verdict([saving for trial in tried for saving in trial.savings])


class Verdict:
    """Leaves out the highlights that lately cost edits: the doubtful ones, or a whole label."""

    def __init__(self, savings: Sequence[Saving]) -> None:
        by_label = defaultdict(list)
        for saving in savings:
            by_label[saving.label].append(saving)
        shared = _best_bar(savings, _TOLERATED_LOSS)[1]
        self._bar = min(shared, _BARS[-1])
        # A highlighter that loses as a whole has used up its allowance for every label.
        tolerated = 0 if shared == _OFF else _TOLERATED_LOSS
        best = {label: _best_bar(own, tolerated) for label, own in by_label.items()}
        self._bars = {label: max(bar, self._bar) for label, (_, bar) in best.items()}
        self.switched_off = {label: lost for label, (lost, bar) in best.items() if bar == _OFF}
        """With the edits that each has cost beyond those it saved."""

    def allows(self, span: Span) -> bool:
        return _confidence(span) >= self._bars.get(span.label, self._bar)


def _best_bar(savings: Sequence[Saving], tolerated: int) -> tuple[int, float]:
    """The edits that it would have spared, and the bar. The lowest of equals wins."""
    recent = savings[-_HIGHLIGHTS:]
    spared = [
        (-sum(saving.edits for saving in recent if saving.confidence < bar), bar)
        for bar in (*_BARS, _OFF)
    ]
    return max([(tolerated, 0.0), *spared], key=itemgetter(0))


def _confidence(span: Span) -> float:
    return 1.0 if span.confidence is None else span.confidence
