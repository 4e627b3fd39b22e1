"""A trie over code points, held in one table of pairs.

A node is a slot: `context` is its parent's slot (`ROOT` at the top), `symbol` its character and
`word` the number of the word that ends there, or -1. Bit `c % 32` of `children` is set if some
child has the character c, which ends most walks without another look-up.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import kernel, prefetch
from models_engine.lexicon.pairs import KEY_FIELDS, empty_table, find_slot, home_slot, insert
from models_engine.storage import read_only
from models_engine.text.folding import code_points

NODE = np.dtype([*KEY_FIELDS, ("word", "<i4"), ("children", "<u4")])
ROOT = -1

_PREFETCH = 8


class Matches(NamedTuple):
    """The words that start at position p are numbers first[p] to first[p + 1], shortest first."""

    first: NDArray[np.int32]
    ends: NDArray[np.int32]
    words: NDArray[np.int32]


def build_trie(words: Sequence[str]) -> NDArray[Any]:
    """The trie of distinct, non-empty words, each numbered by its place in the list."""
    codes = code_points("".join(words))
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    starts = np.cumsum(lengths) - lengths
    levels = [np.flatnonzero(lengths > depth) for depth in range(lengths.max(initial=0))]

    def filled(node_count: int) -> NDArray[Any]:
        trie = empty_table(node_count, NODE)
        nodes = np.full(len(words), ROOT, np.int32)
        for depth, longer in enumerate(levels):
            parents, symbols = nodes[longer], codes[starts[longer] + depth]
            nodes[longer] = insert(trie, parents, symbols)
            if depth:
                np.bitwise_or.at(trie["children"], parents, 1 << (symbols % 32).astype(np.uint32))
        trie["word"] = -1
        trie["word"][nodes] = np.arange(len(words))
        return trie

    # The first build only counts the nodes: words share beginnings, so half the room will do.
    return read_only(filled(int(np.count_nonzero(filled(len(codes))["symbol"] >= 0))))


def find_matches(trie: NDArray[Any], codes: NDArray[np.int32]) -> Matches:
    """Every occurrence of every word in folded text."""
    first = np.empty(len(codes) + 1, np.int32)
    room = 2 * len(codes)
    while True:
        ends, words = np.empty(room, np.int32), np.empty(room, np.int32)
        found = _match(trie, read_only(codes), first, ends, words)
        if found <= room:
            return Matches(first, ends[:found], words[:found])
        room = found


@kernel
def _match(
    trie: NDArray[Any],
    codes: NDArray[Any],
    first: NDArray[Any],
    ends: NDArray[Any],
    words: NDArray[Any],
) -> int:
    found = 0
    for start in range(len(codes)):
        first[start] = found
        if start + _PREFETCH + 2 < len(codes):
            # Guesses that no node was displaced, to hide the wait for memory.
            ahead = home_slot(trie, ROOT, np.int64(codes[start + _PREFETCH]))
            prefetch(trie, ahead)
            prefetch(trie, home_slot(trie, ahead, np.int64(codes[start + _PREFETCH + 1])))
        node, children = np.int64(ROOT), np.int64(-1)
        for position in range(start, len(codes)):
            code = np.int64(codes[position])
            if not children >> (code & 31) & 1:
                break
            node = find_slot(trie, node, code)
            if trie[node].symbol < 0:
                break
            children = np.int64(trie[node].children)
            if trie[node].word >= 0:
                if found < len(words):
                    ends[found], words[found] = position + 1, trie[node].word
                found += 1
    first[len(codes)] = found
    return found
