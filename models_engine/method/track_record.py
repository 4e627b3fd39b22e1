"""How highlighters have fared on the sentences that people read last, counted in edits.

Each guess was made before its sentence was read, so no model is judged on what it has learnt.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from models_engine.scoring.checked import checked_spans
from models_engine.scoring.edits import count_edits
from models_engine.text.records import Record
from models_engine.text.spans import Span

SENTENCES = 300
_HIGHLIGHTS_OF_A_LABEL = 40
_TOLERATED_LOSS = 2
"""In edits. A useful highlighter, too, may begin with a few misses."""
_CLEAR_LEAD = 1.5
"""In standard errors."""


class Trial(NamedTuple):
    """One highlighter on one sentence."""

    edits: int
    savings: list[tuple[str, int]]
    """For each highlight, its label and the edits that it saved: 1, 0 or -1."""

    @classmethod
    def of(cls, guessed: Iterable[Span], read: Record) -> "Trial":
        guessed, right = (checked_spans(side, read.unchecked) for side in (guessed, read.spans))
        found = {span.key for span in guessed} & {span.key for span in right}
        missed = [span for span in right if span.key not in found]
        savings = [
            # To move a highlight is one edit, as it is to add the name.
            (span.label, 1 if span.key in found else any(map(span.overlaps, missed)) - 1)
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

    def losses(self, highlighter: str) -> dict[str, int]:
        """By label, the edits that its last highlights cost beyond those they saved, if many."""
        by_label = defaultdict(list)
        for trials in self._trials:
            for label, saved in trials[highlighter].savings if highlighter in trials else ():
                by_label[label].append(saved)
        lost = {label: -sum(saved[-_HIGHLIGHTS_OF_A_LABEL:]) for label, saved in by_label.items()}
        return {label: edits for label, edits in lost.items() if edits > _TOLERATED_LOSS}
