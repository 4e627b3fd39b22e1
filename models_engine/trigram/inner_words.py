"""The class model of names that are made of words, such as 北京 + 外国语 + 大学.

It is a bigram over two or more pieces, each a word or a factoid. After every piece but the first
the name ends or goes on, which is how suffixes are learnt. Unseen pieces are judged by their kind.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.trigram.context import Probabilities

_NOVELTY = 1.0
_BIGRAM_NOVELTY = 3.0
_PRIOR_PIECES = 50
_ENDING_STRENGTH = 0.3
_KIND_ENDING_STRENGTH = 1.0


@dataclass(frozen=True)
class PieceRows:
    """The rows of the tables of pieces: one for each class seen in a name, then one a kind."""

    kind: NDArray[np.intp]
    within_kind: Probabilities
    """P(class | kind), or 1 in the row of a kind."""
    kind_share: Probabilities


@dataclass(frozen=True)
class Pieces:
    """Names as piece rows, one name after the other."""

    rows: NDArray[np.intp]
    lengths: NDArray[np.intp]
    channel: Probabilities
    """P(text | class) of each piece."""

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def only(self, kept: NDArray[np.bool_]) -> "Pieces":
        pieces = kept[self.owners]
        return Pieces(self.rows[pieces], self.lengths[kept], self.channel[pieces])


class InnerWords(NamedTuple):
    """Arrays by piece row, then the listed bigrams."""

    first: Probabilities
    later: Probabilities
    ending: Probabilities
    backoff: Probabilities
    bigram_contexts: NDArray[np.intp]
    bigram_rows: NDArray[np.intp]
    bigram: Probabilities
    left_out: Probabilities
    """The probability of each training name, had it not been trained on."""


def estimate_inner_words(names: Pieces, weights: NDArray[Any], table: PieceRows) -> InnerWords:
    size = len(table.kind)
    own = np.where(names.lengths > 1, weights, 0)[names.owners]
    opens = np.diff(names.owners, prepend=-1) != 0
    closes = np.diff(names.owners, append=-1) != 0
    follows = np.flatnonzero(~opens)
    rows, previous, weight = names.rows[follows], names.rows[follows - 1], own[follows]
    by_piece = names.channel.copy()

    first, left_out = _unigram(names.rows[opens], own[opens], table)
    by_piece[opens] *= left_out
    later, left_out = _unigram(rows, weight, table)

    pairs, pair = np.unique(previous * size + rows, return_inverse=True)
    pair_counts = np.bincount(pair, weight)
    novelty = _BIGRAM_NOVELTY * np.bincount(pairs // size, np.minimum(pair_counts, 1), size) + 1
    totals = np.bincount(previous, weight, size) + novelty
    bigram = (pair_counts + novelty[pairs // size] * later[pairs % size]) / totals[pairs // size]
    lost = _BIGRAM_NOVELTY * _types_lost(pair_counts[pair], weight)
    by_piece[follows] *= (pair_counts[pair] - weight + (novelty[previous] - lost) * left_out) / (
        totals[previous] - weight - lost
    )

    ending, left_out = _endings(rows, closes[follows], weight, table)
    by_piece[follows] *= np.where(closes[follows], left_out, 1 - left_out)

    logs = np.bincount(names.owners, np.log(np.maximum(by_piece, 1e-30)), len(names.lengths))
    by_name = np.where(names.lengths > 1, np.exp(logs), 0)
    return InnerWords(
        first, later, ending, novelty / totals, pairs // size, pairs % size, bigram, by_name
    )


def _types_lost(counts: NDArray[Any], own: Probabilities) -> Probabilities:
    return np.minimum(counts, 1) - np.minimum(counts - own, 1)


def _unigram(
    rows: NDArray[np.intp], weights: Probabilities, table: PieceRows
) -> tuple[Probabilities, Probabilities]:
    """P(piece) by row, and for each occurrence with that occurrence left out."""
    counts = np.bincount(rows, weights, len(table.kind))
    kind_types = np.bincount(table.kind, np.minimum(counts, 1))
    by_kind = _NOVELTY * kind_types + _PRIOR_PIECES * table.kind_share
    total = counts.sum() + by_kind.sum()
    lost = _NOVELTY * _types_lost(counts[rows], weights)
    left_out = counts[rows] - weights + (by_kind[table.kind[rows]] - lost) * table.within_kind[rows]
    return (
        (counts + by_kind[table.kind] * table.within_kind) / total,
        left_out / (total - weights - lost),
    )


def _endings(
    rows: NDArray[np.intp], ends: NDArray[np.bool_], weights: Probabilities, table: PieceRows
) -> tuple[Probabilities, Probabilities]:
    """P(the name ends | piece) by row, and for each occurrence with that occurrence left out."""
    seen = np.bincount(rows, weights, len(table.kind))
    ended = np.bincount(rows, weights * ends, len(table.kind))
    # An unseen piece is like the rare pieces of its kind, so each row has one vote at most.
    votes, votes_to_end = np.minimum(seen, 1), ended / np.maximum(seen, 1)
    overall = (votes_to_end.sum() + 1) / (votes.sum() + 2)
    to_end = np.bincount(table.kind, votes_to_end) + _KIND_ENDING_STRENGTH * overall
    by_kind = to_end / (np.bincount(table.kind, votes) + _KIND_ENDING_STRENGTH)
    ended = ended + _ENDING_STRENGTH * by_kind[table.kind]
    totals = seen + _ENDING_STRENGTH
    return ended / totals, (ended[rows] - weights * ends) / (totals[rows] - weights)
