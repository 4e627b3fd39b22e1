"""The class models laid out so that all shapes, or all labels, are bounded in one vector operation.

A row holds one group of values after the other, each with a value for every shape or label. The
lanes beyond those read whatever follows, and a lead of -inf keeps them from counting.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import LANES, Floats, aligned_zeros
from models_engine.trigram.tables import NameTables

SCALE, LEAD, ALONE, LONGER = range(4)
"""The rows of `shapes` and `labels`. The lead is the label's bias plus its unigram score; the last
two are the scores of the length 1 and of the likeliest other length."""
WHOLE, OPENING, GOING_ON, ENDING = range(4)
"""The groups in a row of `pieces`: the piece is all of a name, its first, a middle or its last."""


class BoundTables(NamedTuple):
    shape_count: int
    label_count: int
    shapes: Floats
    labels: Floats
    characters: Floats
    """By character row, with a group for each role."""
    pieces: Floats
    """By piece row."""

    @classmethod
    def of(cls, tables: NameTables, labels: NDArray[Any]) -> "BoundTables":
        shapes, lengths, piece = (
            _weights(labels[tables.shape_labels]),
            tables.lengths,
            tables.pieces,
        )
        shapes[ALONE, : len(lengths)] = lengths[:, 1]
        shapes[LONGER, : len(lengths)] = lengths[:, 2:].max(axis=1)
        later = piece["later"]
        groups = piece["whole"], piece["first"], later + piece["going_on"], later + piece["ending"]
        characters = tables.characters.reshape(len(tables.characters), -1)
        return cls(
            len(lengths),
            len(labels),
            shapes,
            _weights(labels),
            _with_spare_rows(characters),
            _with_spare_rows(np.hstack(groups)),
        )


def _weights(labels: NDArray[Any]) -> Floats:
    weights = aligned_zeros(4, len(labels))
    weights[SCALE], weights[LEAD] = 1, -np.inf
    weights[SCALE, : len(labels)] = labels["scale"]
    weights[LEAD, : len(labels)] = labels["bias"] + labels["unigram"]
    return weights


def _with_spare_rows(rows: Floats) -> Floats:
    """The last row's lanes must not read past the end."""
    return np.vstack([rows, np.zeros((LANES, rows.shape[1]), np.float32)])
