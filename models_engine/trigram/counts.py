"""Counts of class trigrams, as sorted keys, so that those of many shards merge in bounded memory.

A key packs up to three class numbers, 21 bits each, the oldest highest. The first word of a
sentence follows two boundaries.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import kernel

BITS = 21
LAST_ONE = (1 << BITS) - 1
LAST_TWO = (1 << 2 * BITS) - 1

_KEYS_MERGED_AT_ONCE = 1_000_000


class Counts(NamedTuple):
    keys: NDArray[np.int64]
    counts: NDArray[np.int64]


def trigram_keys(sequence: NDArray[Any], boundary: int) -> NDArray[np.int64]:
    """The key of each class in a run of sentences, each of which ends with the boundary."""
    padded = np.concatenate([[boundary, boundary], sequence]).astype(np.int64)
    x, y, z = padded[:-2], padded[1:-1], padded[2:]
    keys = np.where(y == boundary, boundary, x) << 2 * BITS | y << BITS | z
    return keys[(y != boundary) | (z != boundary)]


def count_keys(keys: NDArray[np.int64], weights: NDArray[Any] | None = None) -> Counts:
    """The distinct keys, each with its number of occurrences or the sum of its weights."""
    if weights is None:
        keys, counts = np.sort(keys), np.ones(len(keys), np.int64)
    else:
        order = np.argsort(keys)
        keys, counts = keys[order], weights[order].astype(np.int64, copy=False)
    distinct = _add_up_runs(keys, counts)
    return Counts(keys[:distinct].copy(), counts[:distinct].copy())


def merge_counts(parts: Sequence[Counts]) -> Counts:
    """Adds counts up, one range of keys at a time: the parts may be memory-mapped files."""
    stride = _KEYS_MERGED_AT_ONCE // 1000
    sample = np.sort(np.concatenate([part.keys[::stride] for part in parts]))
    limits = np.append(sample[1000::1000], np.iinfo(np.int64).max)
    cuts = np.array([[0, *np.searchsorted(part.keys, limits)] for part in parts]).T
    # Pages that are never written cost no memory, so room for the worst case is free.
    keys, counts = np.empty((2, sum(len(part.keys) for part in parts)), np.int64)
    size = 0
    for starts, ends in pairwise(cuts):
        ranges = list(zip(parts, map(slice, starts, ends), strict=True))
        merged = count_keys(
            np.concatenate([part.keys[within] for part, within in ranges]),
            np.concatenate([part.counts[within] for part, within in ranges]),
        )
        filled = slice(size, size + len(merged.keys))
        keys[filled], counts[filled] = merged
        size = filled.stop
    return Counts(keys[:size], counts[:size])


def find_keys(
    sorted_keys: NDArray[np.int64], wanted: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The places of the wanted keys that are there, and which of them are."""
    places = np.searchsorted(sorted_keys, wanted)
    found = places < len(sorted_keys)
    found[found] = sorted_keys[places[found]] == wanted[found]
    return places[found], found


@kernel
def _add_up_runs(keys: NDArray[Any], counts: NDArray[Any]) -> int:
    distinct = 0
    for index in range(len(keys)):
        if distinct and keys[index] == keys[distinct - 1]:
            counts[distinct - 1] += counts[index]
        else:
            keys[distinct], counts[distinct] = keys[index], counts[index]
            distinct += 1
    return distinct
