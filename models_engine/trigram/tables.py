"""The layout of what the decoder's kernels read and pass on. Scores are natural logarithms."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.pairs import KEY_FIELDS

LONGEST_NAME = 200

EDGE = np.dtype(
    [("start", "<i4"), ("end", "<i4"), ("cls", "<i4"), ("channel", "<f4"), ("estimate", "<f4")]
)
"""One reading of a stretch of text. `channel` is log P(text | class). `estimate` adds the class's
unigram score; in a pruned lattice it is instead what the edge loses against the best from its
start to the sentence's end, 0 or less."""


class Lattice(NamedTuple):
    """The edges from position p are edges[first[p] : first[p + 1]]."""

    first: NDArray[np.int32]
    edges: NDArray[Any]


class Candidates(NamedTuple):
    names: NDArray[Any]
    """Edges, by their start."""
    to_end: NDArray[np.float64]
    """The best unigram score, names included, from each position to the end of its sentence."""


CLASS = np.dtype([("piece_row", "<i4"), ("character_row", "<i4"), ("within_kind", "<f4")])
PIECE = np.dtype(
    [(name, "<f4") for name in ("whole", "first", "later", "ending", "going_on", "backoff")]
    + [("followers", "<i8")]
)
BIGRAM = np.dtype([*KEY_FIELDS, ("score", "<f8")])


class NameTables(NamedTuple):
    """The class models of all labels, with the weights of the mixture folded in."""

    by_class: NDArray[Any]
    seen_trie: NDArray[Any]
    seen_scores: NDArray[np.float32]
    """[name in the trie, label]"""
    pieces: NDArray[Any]
    """[piece row, label]: the piece as a `whole` name, as the `first` or a `later` piece (all three
    to be added to its class's `within_kind`), and whether the name ends after it. Bit `r % 64` of
    `followers` is set if a bigram leads to row r."""
    piece_bigrams: NDArray[Any]
    """Pairs of (previous row * labels + label, row); the score replaces `backoff` and `later`."""
    characters: NDArray[np.float32]
    """[character row, role, shape]"""
    lengths: NDArray[np.float32]
    """[shape, length]"""
    shape_labels: NDArray[np.int32]


class Beam(NamedTuple):
    """How far, in nats, a hypothesis may fall behind before it is dropped."""

    lattice: float = 6.0
    """An edge, against the best path, both under the unigram model."""
    states: float = 4.0
    """A state of the trigram search, against the best one at its position."""
