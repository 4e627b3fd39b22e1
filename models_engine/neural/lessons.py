"""The corrected text as the network is shown it, epoch by epoch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.tags import (
    BEGIN,
    END,
    OUTSIDE,
    SINGLE,
    allowed_transitions,
    encode_spans,
    tags_of,
)
from models_engine.neural.network import Network
from models_engine.neural.planning import FIRST_EPOCHS, REVIEW_SHARE, Plan
from models_engine.neural.windows import in_batches, windows_of
from models_engine.scoring.checked import checked_spans
from models_engine.text.records import Record

_SWAPPED_SHARE = 0.5
_HARDEST_SHARE = 0.7
"""Of what is reviewed. The rest is drawn at random, so that nothing is forgotten unnoticed."""
_ENOUGH_EXAMPLES = 50


def _unknown_labels(records: Sequence[Record]) -> list[frozenset[str]]:
    """For each record, the unchecked labels that the network judges better than the guesses do.

    With too few examples nothing would keep it from finding a label everywhere, so guesses stand.
    """
    examples = Counter(s.label for r in records for s in checked_spans(r.spans, r.unchecked_labels))
    learnable = {label for label, count in examples.items() if count >= _ENOUGH_EXAMPLES}
    return [record.unchecked_labels & learnable for record in records]


class Lessons:
    def __init__(
        self, network: Network, records: Sequence[Record], labels: Sequence[str], new: list[bool]
    ) -> None:
        texts = [record.text for record in records]
        tokens, self._inputs = network.inputs(texts)
        unknown = _unknown_labels(records)
        spans = map(checked_spans, (record.spans for record in records), unknown)
        tags = encode_spans(texts, spans, labels)
        self.tags = tags[tokens.rows].astype(np.int64)
        self.allowed = allowed_transitions(labels)
        self.windows = windows_of(tokens.offsets.tolist(), network.longest_window)
        owners = np.searchsorted(tokens.offsets, [w.own_start for w in self.windows], "right") - 1
        self._new = np.array(new, bool)[owners]
        self.unchecked = np.array([tags_of(some, labels) for some in unknown])[owners]
        self._names = self._names_by_kind()

    def inputs(self, epoch: int) -> NDArray[np.int64]:
        """After the first epoch some names trade places, which teaches context over spelling.

        Only names of one label and length do, so the tags stay as they are.
        """
        inputs, random = self._inputs.copy(), np.random.default_rng([0, epoch])
        for (_, length), starts in self._names.items() if epoch else ():
            places = np.array(starts)[:, None] + np.arange(length)
            swapped = places[random.random(len(places)) < _SWAPPED_SHARE]
            inputs[swapped] = self._inputs[random.choice(places, len(swapped))]
        return inputs

    def batches(self, plan: Plan, epoch: int, losses: NDArray[np.float32]) -> list[list[int]]:
        """Indexes of windows. `losses` holds each window's loss when it was last shown."""
        random = np.random.default_rng([1, epoch])
        order = random.permutation(len(self.windows))
        due = self._new[order] & (epoch < FIRST_EPOCHS)
        others = order[~due]
        reviewed = round(REVIEW_SHARE * len(others))
        hardest = others[np.argsort(-losses[others], kind="stable")]
        random.shuffle(hardest[round(_HARDEST_SHARE * reviewed) :])
        chosen = random.permutation(np.concatenate([order[due], hardest[:reviewed]]))
        chosen = chosen[: max(round(plan.share * len(chosen)), 1)]
        return in_batches(self.windows, chosen.tolist(), plan.batch_tokens)

    def sample(self, tokens: int) -> list[int]:
        """Indexes of windows, drawn so that the names of a rare label are among them."""
        labels = (self.tags + 3) // 4
        rarity = len(self.windows) / np.bincount(labels).clip(min=1) * 0.1
        rarity[OUTSIDE] = 0
        weights = 1 + np.add.reduceat(rarity[labels], [w.own_start for w in self.windows])
        order = np.argsort(np.random.default_rng(2).exponential(1 / weights))
        return in_batches(self.windows, order.tolist(), tokens)[0]

    def _names_by_kind(self) -> dict[tuple[int, int], list[int]]:
        """Where the names of each label and length start. Abbreviations of one token stay put."""
        names, start = defaultdict(list), None
        for place in np.flatnonzero(self.tags).tolist():
            label, part = divmod(int(self.tags[place]) - 1, 4)
            if part + 1 == END and start is not None:
                names[label, place + 1 - start].append(start)
            if part + 1 in (BEGIN, END, SINGLE):
                start = place if part + 1 == BEGIN else None
        return names
