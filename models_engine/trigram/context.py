"""The context model P(z | x y) in back-off form: for estimating, and compiled for the decoder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.pairs import KEY_FIELDS, empty_table, insert
from models_engine.trigram.counts import BITS, LAST_ONE, LAST_TWO, find_keys

Probabilities = NDArray[np.float64]

UNIGRAM = np.dtype([("score", "<f4"), ("backoff", "<f4"), ("followers", "<i8")])
NGRAM = np.dtype([*KEY_FIELDS, ("score", "<f4"), ("backoff", "<f4")])


class ContextTables(NamedTuple):
    """Scores and back-off weights are natural logarithms."""

    unigrams: NDArray[Any]
    """By class. Bit `z % 64` of `followers` is set if there is a bigram from this class to z."""
    ngrams: NDArray[Any]
    """Pairs. A bigram's context is a class; a trigram's is -1 less the slot of its first bigram.
    A bigram's `backoff` is 0 only if no trigram starts with it."""


@dataclass(frozen=True)
class ContextModel:
    """N-grams that are not listed share what the listed ones leave, so every context sums to 1.

    Keys are sorted. Both bigrams of a listed trigram are listed.
    """

    unigram: Probabilities
    bigram_keys: NDArray[np.int64]
    bigram: Probabilities
    trigram_keys: NDArray[np.int64]
    trigram: Probabilities

    @classmethod
    def from_unigram(cls, unigram: Probabilities) -> ContextModel:
        no_keys, no_probabilities = np.empty(0, np.int64), np.empty(0)
        return cls(unigram, no_keys, no_probabilities, no_keys, no_probabilities)

    @cached_property
    def unigram_backoff(self) -> Probabilities:
        lower = self.unigram[self.bigram_keys & LAST_ONE]
        return _backoff(self.bigram_keys >> BITS, self.bigram, lower, len(self.unigram))

    @cached_property
    def bigram_backoff(self) -> Probabilities:
        contexts = np.searchsorted(self.bigram_keys, self.trigram_keys >> BITS)
        lower = self.bigram_probabilities(self.trigram_keys & LAST_TWO)
        return _backoff(contexts, self.trigram, lower, len(self.bigram))

    def bigram_probabilities(self, keys: NDArray[np.int64]) -> Probabilities:
        probabilities = self.unigram_backoff[keys >> BITS] * self.unigram[keys & LAST_ONE]
        places, listed = find_keys(self.bigram_keys, keys)
        probabilities[listed] = self.bigram[places]
        return probabilities

    def probabilities(self, keys: NDArray[np.int64]) -> Probabilities:
        """P(z | x y) for trigram keys."""
        probabilities = self.bigram_probabilities(keys & LAST_TWO)
        places, known_context = find_keys(self.bigram_keys, keys >> BITS)
        probabilities[known_context] *= self.bigram_backoff[places]
        places, listed = find_keys(self.trigram_keys, keys)
        probabilities[listed] = self.trigram[places]
        return probabilities

    def compile(self) -> ContextTables:
        contexts, followers = self.bigram_keys >> BITS, self.bigram_keys & LAST_ONE
        unigrams = np.zeros(len(self.unigram), UNIGRAM)
        unigrams["score"] = np.log(self.unigram)
        unigrams["backoff"] = np.log(self.unigram_backoff)
        np.bitwise_or.at(unigrams["followers"], contexts, 1 << (followers & 63))

        ngrams = empty_table(len(self.bigram) + len(self.trigram), NGRAM)
        slots = insert(ngrams, contexts, followers)
        ngrams["score"][slots] = np.log(self.bigram)
        extended = np.searchsorted(self.bigram_keys, self.trigram_keys >> BITS)
        backoff = np.log(self.bigram_backoff[extended])
        ngrams["backoff"][slots[extended]] = np.where(backoff == 0, -1e-9, backoff)
        slots = insert(ngrams, -1 - slots[extended], self.trigram_keys & LAST_ONE)
        ngrams["score"][slots] = np.log(self.trigram)
        return ContextTables(storage.read_only(unigrams), storage.read_only(ngrams))

    def write(self, folder: Path) -> None:
        storage.write_arrays(folder, {name: getattr(self, name) for name in self.__match_args__})

    @classmethod
    def read(cls, folder: Path) -> ContextModel:
        return cls(*(storage.read_array(folder, name) for name in cls.__match_args__))


def _backoff(
    contexts: NDArray[Any], listed: Probabilities, lower: Probabilities, size: int
) -> Probabilities:
    left = 1 - np.bincount(contexts, listed, size)
    left_below = 1 - np.bincount(contexts, lower, size)
    return np.maximum(left, 1e-12) / np.maximum(left_below, 1e-12)
