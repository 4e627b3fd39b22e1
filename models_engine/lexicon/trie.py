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
from models_engine.lexicon.pairs import KEY_FIELDS, empty_table, home_slot, insert
from models_engine.storage import read_only
from models_engine.text.folding import code_points

NODE = np.dtype([*KEY_FIELDS, ("word", "<i4"), ("children", "<u4")])
ROOT = -1

_WALK = np.dtype([("start", "<u4"), ("position", "<u4"), ("parent", "<i4"), ("slot", "<u4")])
"""It looks in `slot` for the child of `parent` that has the character at `position`."""
_FOUND = np.dtype([("start", "<u4"), ("end", "<u4"), ("word", "<i4")])
_PREFETCH = 24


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
    walks, room = np.empty(len(codes), _WALK), 3 * len(codes)
    while True:
        found = np.empty(room, _FOUND)
        if (count := _walk(trie, read_only(codes), walks, found)) >= 0:
            break
        room *= 4
    first = np.zeros(len(codes) + 2, np.int32)
    ends, words = np.empty(count, np.int32), np.empty(count, np.int32)
    _sort_by_start(found[:count], first, ends, words)
    return Matches(first[:-1], ends, words)


@kernel
def _walk(trie: NDArray[Any], codes: NDArray[Any], walks: NDArray[Any], found: NDArray[Any]) -> int:
    """The number of words found, or -1 if `found` is too small.

    A walk sets out from every position, and in each round all look at one more slot. So nothing
    branches on the text, which no processor can predict, and the waits for memory overlap.
    """
    for start in range(len(codes)):
        walk = walks[start]
        walk.start, walk.position, walk.parent = start, start, ROOT
        walk.slot = home_slot(trie, ROOT, np.int64(codes[start]))
    count, walking, last = 0, len(codes), len(codes) - 1
    while walking:
        if count + walking > len(found):
            return -1
        going_on = 0
        for index in range(walking):
            prefetch(trie, walks[np.uint32(min(index + _PREFETCH, last))].slot)
            walk = walks[index]
            start, position, parent, slot = walk.start, walk.position, walk.parent, walk.slot
            node = trie[slot]
            fits = (node.symbol == codes[position]) & (node.context == parent)
            following = np.int64(codes[np.uint32(min(position + 1, last))])
            deeper = fits & (position < last) & (node.children >> (following & 31) & 1 != 0)
            displaced = (not fits) & (node.symbol >= 0)
            child, beside = home_slot(trie, np.int64(slot), following), slot + 1 & len(trie) - 1

            word = found[np.uint64(count)]
            word.start, word.end, word.word = start, position + 1, node.word
            count += fits & (node.word >= 0)
            walk = walks[np.uint64(going_on)]
            walk.start, walk.position = start, position + fits
            walk.parent = parent + fits * (np.int64(slot) - parent)
            walk.slot = beside + fits * (child - beside)
            going_on += deeper | displaced
        walking = going_on
    return count


@kernel
def _sort_by_start(
    found: NDArray[Any], first: NDArray[Any], ends: NDArray[Any], words: NDArray[Any]
) -> None:
    """Keeps the order of those with one start. `first` is zeros, with one place to spare."""
    for index in range(len(found)):
        first[found[index].start + 2] += 1
    total = 0
    for start in range(len(first)):
        total += first[start]
        first[start] = total
    for index in range(len(found)):
        word = found[index]
        place = np.uint32(first[word.start + 1])
        ends[place], words[place] = word.end, word.word
        first[word.start + 1] += 1
