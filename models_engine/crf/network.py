"""The CRF's scores: from the features of each character to a score for each of its tags.

Each feature is a row of `embeddings`. A character's rows are summed and rectified into its hidden
vector, which lets features act in combination. `output` maps the hidden vectors of the character
and its two neighbours to tag scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import LANES, Floats, aligned_zeros, load, maximum, splat, store
from models_engine.compiling import kernel

HIDDEN = 4 * LANES
NEIGHBOURS = 3
DROPPED = 0
"""The row of a feature that is left out. It stays zero."""

Rows = NDArray[np.uint32]
"""By feature and position in a `Batch`: a row of `embeddings`."""


class Network(NamedTuple):
    embeddings: Floats
    output: Floats
    """Row `neighbour * HIDDEN + unit`, with a column for each tag."""
    transitions: Floats

    @classmethod
    def zeros(cls, rows: int, tags: int) -> "Network":
        return cls(
            aligned_zeros(rows, HIDDEN),
            aligned_zeros(NEIGHBOURS * HIDDEN, tags),
            aligned_zeros(tags, tags),
        )

    def scores(self, rows: Rows, starts: NDArray[np.int64]) -> Floats:
        """The tag scores of a batch, without the separators."""
        hidden = aligned_zeros(int(np.diff(starts).max()) + 1, HIDDEN)
        scores = aligned_zeros(rows.shape[1] - (len(starts) - 1), self.output.shape[1])
        _score_texts(self, rows, starts, hidden, scores)
        return scores


@kernel
def score_text(
    network: Network,
    rows: Rows,
    first: int,
    length: int,
    scale: float,
    hidden: Floats,
    scores: Floats,
) -> None:
    """Row `at + 1` of `hidden` is that of character `at`; a row of zeros lies on either side."""
    embeddings, output = network.embeddings, network.output
    zero, factor = splat(0.0), splat(scale)
    for at in range(length):
        # Written out for the four lanes of `HIDDEN`, so that the sums stay in registers.
        a = b = c = d = zero
        for feature in range(len(rows)):
            row = rows[feature, np.uint64(first + at)]
            a += load(embeddings, row, 0)
            b += load(embeddings, row, LANES)
            c += load(embeddings, row, 2 * LANES)
            d += load(embeddings, row, 3 * LANES)
        store(hidden, at + 1, 0, maximum(a * factor, zero))
        store(hidden, at + 1, LANES, maximum(b * factor, zero))
        store(hidden, at + 1, 2 * LANES, maximum(c * factor, zero))
        store(hidden, at + 1, 3 * LANES, maximum(d * factor, zero))
    for column in range(0, HIDDEN, LANES):
        store(hidden, length + 1, column, zero)
    for column in range(0, scores.shape[1], LANES):
        for at in range(length):
            before = here = after = zero
            for unit in range(HIDDEN):
                before += splat(hidden[at, unit]) * load(output, unit, column)
                here += splat(hidden[at + 1, unit]) * load(output, HIDDEN + unit, column)
                after += splat(hidden[at + 2, unit]) * load(output, 2 * HIDDEN + unit, column)
            store(scores, at, column, before + here + after)


@kernel
def _score_texts(
    network: Network, rows: Rows, starts: NDArray[np.int64], hidden: Floats, scores: Floats
) -> None:
    for text in range(len(starts) - 1):
        first, length = starts[text], starts[text + 1] - starts[text] - 1
        score_text(network, rows, first, length, np.float64(1), hidden, scores[first - text :])
