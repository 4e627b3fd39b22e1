"""Adds candidate names to the word lattice, and drops the edges that cannot win.

One pass from the end backwards knows at each position the best unigram score of the remaining
text, so it can tell at once how much any edge loses. Few names get past their first character.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel
from models_engine.lexicon.pairs import find_slot
from models_engine.lexicon.trie import Matches, find_matches
from models_engine.trigram.classes import Classes
from models_engine.trigram.spelling import FIRST, LAST, LONGEST_SPELT, MIDDLE
from models_engine.trigram.tables import EDGE, Beam, Lattice, NameTables

LONGEST_COMPOSED = 48

LABEL = np.dtype([("cls", "<i8"), ("unigram", "<f8"), ("scale", "<f8"), ("bias", "<f8")])
"""An entity's channel score is `scale` * log P(text | label) + `bias`."""

_PIECE_STATE = np.dtype([("score", "<f8"), ("row", "<i8")])


def add_names(
    classes: Classes,
    tables: NameTables,
    labels: NDArray[Any],
    beam: Beam,
    codes: NDArray[np.int32],
    words: Lattice,
    so_far: NDArray[np.float64],
) -> Lattice:
    seen = find_matches(tables.seen_trie, codes)
    first = np.empty(len(codes) + 1, np.int32)
    to_end = np.empty(len(codes) + 1)
    found = np.full((len(labels), max(LONGEST_COMPOSED, _longest(seen)) + 1), -np.inf)
    states = np.empty(LONGEST_COMPOSED + 1, _PIECE_STATE)
    room = 4 * len(codes) + found.size
    while True:
        kept = np.empty(room, EDGE)
        arguments = words, seen, so_far, to_end, found, states, Lattice(first, kept)
        if _add_names(tables, labels, classes.boundary, beam, *arguments):
            return Lattice(first - first[0], kept[first[0] :])
        room *= 4


def _longest(seen: Matches) -> int:
    starts = np.flatnonzero(np.diff(seen.first))
    return int((seen.ends[seen.first[starts + 1] - 1] - starts).max(initial=0))


@inlined
def _offer(
    label: Any, found: NDArray[Any], number: int, length: int, score: float, needed: float
) -> int:
    """Adds one part of the mixture to a candidate, if it could matter. Gives the length, or 0."""
    if not label.scale * score + label.bias + label.unigram > needed:
        return 0
    high, low = max(score, found[number, length]), min(score, found[number, length])
    found[number, length] = high if low < high - 12 else high + np.log1p(np.exp(low - high))
    return length


@inlined
def _spell(
    tables: NameTables,
    labels: NDArray[Any],
    words: Lattice,
    so_far: NDArray[Any],
    to_end: NDArray[Any],
    found: NDArray[Any],
    start: int,
    limit: int,
    floor: float,
    patience: float,
) -> int:
    reach = 0
    opening = tables.by_class[words.edges[words.first[start]].cls].character_row
    for shape in range(len(tables.shape_labels)):
        number = np.int64(tables.shape_labels[shape])
        label = labels[number]
        lead = so_far[start] + label.bias + label.unigram + patience
        prefix = np.float64(tables.characters[opening, FIRST, shape])
        if label.scale * prefix + lead < so_far[start + 1]:
            continue
        score = prefix + tables.lengths[shape, 1]
        reach = max(reach, _offer(label, found, number, 1, score, floor - to_end[start + 1]))
        for end in range(start + 2, min(start + LONGEST_SPELT, limit) + 1):
            row = tables.by_class[words.edges[words.first[end - 1]].cls].character_row
            score = (
                prefix + tables.characters[row, LAST, shape] + tables.lengths[shape, end - start]
            )
            reach = max(
                reach, _offer(label, found, number, end - start, score, floor - to_end[end])
            )
            prefix += tables.characters[row, MIDDLE, shape]
            if label.scale * prefix + lead < so_far[end]:
                break
    return reach


@inlined
def _compose(
    tables: NameTables,
    labels: NDArray[Any],
    words: Lattice,
    so_far: NDArray[Any],
    to_end: NDArray[Any],
    found: NDArray[Any],
    states: NDArray[Any],
    start: int,
    limit: int,
    floor: float,
    patience: float,
) -> int:
    """Names of one word or of several. states[n] is the best unfinished name of n characters."""
    reach = 0
    for number in range(len(labels)):
        label = labels[number]
        lead = so_far[start] + label.bias + label.unigram + patience
        furthest = length = 0
        while length <= furthest and start + length < limit:
            if length and states[length].row < 0:
                length += 1
                continue
            for index in range(words.first[start + length], words.first[start + length + 1]):
                edge = words.edges[index]
                longer = edge.end - start
                if longer > LONGEST_COMPOSED:
                    continue
                of_class = tables.by_class[edge.cls]
                row = np.int64(of_class.piece_row)
                piece = tables.pieces[row, number]
                score = np.float64(edge.channel + of_class.within_kind)
                if length:
                    previous = tables.pieces[states[length].row, number]
                    step = np.float64(previous.backoff + piece.later)
                    if previous.followers >> (row & 63) & 1:
                        context = states[length].row * len(labels) + number
                        bigram = tables.piece_bigrams[find_slot(tables.piece_bigrams, context, row)]
                        if bigram.symbol >= 0:
                            step = bigram.score
                    score += states[length].score + step
                    finished, going_on = score + piece.ending, score + piece.going_on
                else:
                    finished, going_on = score + piece.whole, score + piece.first
                needed = floor - to_end[edge.end]
                reach = max(reach, _offer(label, found, number, longer, finished, needed))
                if label.scale * going_on + lead < so_far[edge.end]:
                    continue
                while furthest < longer:
                    furthest += 1
                    states[furthest].row = -1
                if states[longer].row < 0 or going_on > states[longer].score:
                    states[longer].score, states[longer].row = going_on, row
            length += 1
    return reach


@kernel
def _add_names(
    tables: NameTables,
    labels: NDArray[Any],
    boundary: int,
    beam: Beam,
    words: Lattice,
    seen: Matches,
    so_far: NDArray[Any],
    to_end: NDArray[Any],
    found: NDArray[Any],
    states: NDArray[Any],
    kept: Lattice,
) -> bool:
    """Fills `kept` from its end; False if it is too small. found[label, length] is -inf at rest."""
    free = kept.first[-1] = len(kept.edges)
    limit = 0
    for start in range(len(words.first) - 2, -1, -1):
        first_word, last_word = words.first[start], words.first[start + 1]
        if free < last_word - first_word + found.size:
            return False
        if words.edges[first_word].cls == boundary:
            limit, to_end[start] = start, 0.0
            free -= 1
            kept.edges[free] = words.edges[first_word]
            kept.edges[free].estimate = 0.0
            kept.first[start] = free
            continue

        best = -np.inf
        for index in range(first_word, last_word):
            best = max(best, words.edges[index].estimate + to_end[words.edges[index].end])
        floor, patience = best - beam.lattice, beam.name_start
        reach = max(
            _spell(tables, labels, words, so_far, to_end, found, start, limit, floor, patience),
            _compose(
                tables, labels, words, so_far, to_end, found, states, start, limit, floor, patience
            ),
        )
        for match in range(seen.first[start], seen.first[start + 1]):
            end = seen.ends[match]
            for number in range(len(labels)):
                score = np.float64(tables.seen_scores[seen.words[match], number])
                needed = floor - to_end[end]
                reach = max(
                    reach, _offer(labels[number], found, number, end - start, score, needed)
                )

        last_kept = free
        for length in range(1, reach + 1):
            for number in range(len(labels)):
                if found[number, length] > -np.inf:
                    free -= 1
                    name, label = kept.edges[free], labels[number]
                    name.start, name.end, name.cls = start, start + length, label.cls
                    name.channel = label.scale * found[number, length] + label.bias
                    name.estimate = name.channel + label.unigram
                    best = max(best, name.estimate + to_end[name.end])
                    found[number, length] = -np.inf
        for index in range(first_word, last_word):
            if words.edges[index].estimate + to_end[words.edges[index].end] >= best - beam.lattice:
                free -= 1
                kept.edges[free] = words.edges[index]
        for index in range(free, last_kept):
            edge = kept.edges[index]
            edge.estimate = edge.estimate + to_end[edge.end] - best
        to_end[start], kept.first[start] = best, free
    return True
