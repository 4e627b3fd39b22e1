"""Finds the candidate names in a word lattice.

One pass runs from the end backwards. At each position it knows the best unigram score of the
remaining text, and what each class model could at best make of it. So it looks for names only
where one would come near the best reading, which is at few positions.

Indexes in the inner loops are made unsigned, which spares Numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import (
    LANES,
    Floats,
    aligned_zeros,
    largest,
    load,
    maximum,
    splat,
    store,
)
from models_engine.compiling import inlined, kernel, prefetch
from models_engine.lexicon.pairs import find_slot
from models_engine.lexicon.trie import Matches, find_matches
from models_engine.trigram import bounds
from models_engine.trigram.bounds import BoundTables
from models_engine.trigram.spelling import FIRST, LAST, LONGEST_SPELT, MIDDLE
from models_engine.trigram.tables import EDGE, LONGEST_NAME, Beam, Candidates, Lattice, NameTables

LONGEST_COMPOSED = 48

LABEL = np.dtype([("cls", "<i8"), ("unigram", "<f8"), ("scale", "<f8"), ("bias", "<f8")])
"""An entity's channel score is `scale` * log P(text | label) + `bias`."""

_RING = 63
"""Masks a position for the arrays that only reach as far ahead as a composed name can."""
_PIECE_STATE = np.dtype([("score", "<f8"), ("row", "<i8")])
_RIVALS = np.dtype([("floor", "<f8"), ("beam", "<f8"), ("longest", "<i8")])
_PREFETCH_EDGES = 24


class _Work(NamedTuple):
    rows: NDArray[np.int32]
    """The character row of each position."""
    to_end: NDArray[np.float64]
    """The best score from each position to the end of its sentence."""
    to_end_plainly: NDArray[np.float64]
    """The same without names."""
    spelt_to_end: Floats
    """[ring position, shape]: a bound on `to_end` from inside a spelt name."""
    composed_to_end: Floats
    """[ring position, label]: about the most that `to_end` can be inside a name of words."""
    spelt_hopes: Floats
    """[0, shape]: a bound on `to_end` at the current position, if a spelt name starts there."""
    composed_hopes: Floats
    """[0, label]: about the same, for a name of words."""
    found: NDArray[np.float64]
    """[length, label]: log P(text | label) of the current position's candidates, else -inf."""
    states: NDArray[Any]
    """By length: the best unfinished name made of words."""
    rivals: NDArray[Any]
    """One record: the score that a further candidate must pass, and the longest one so far."""


def find_names(
    tables: NameTables,
    bound_tables: BoundTables,
    labels: NDArray[Any],
    boundary: int,
    beam: Beam,
    codes: NDArray[np.int32],
    words: Lattice,
    so_far: NDArray[np.float64],
) -> Candidates:
    work = _Work(
        np.empty(len(codes), np.int32),
        np.empty(len(codes) + 1),
        np.empty(len(codes) + 1),
        aligned_zeros(_RING + 1, len(tables.shape_labels)),
        aligned_zeros(_RING + 1, len(labels)),
        aligned_zeros(1, len(tables.shape_labels)),
        aligned_zeros(1, len(labels)),
        np.full((LONGEST_NAME + 1, len(labels)), -np.inf),
        np.empty(LONGEST_COMPOSED + 1, _PIECE_STATE),
        np.empty(1, _RIVALS),
    )
    seen = find_matches(tables.seen_trie, codes)
    room = len(codes) + work.found.size
    while True:
        names = np.empty(room, EDGE)
        free = _find(tables, bound_tables, labels, boundary, beam, words, seen, so_far, work, names)
        if free >= 0:
            return Candidates(names[free:], work.to_end)
        room *= 4


@inlined
def _offer(
    labels: NDArray[Any], work: _Work, label: int, start: int, end: int, score: float
) -> None:
    """Adds one part of the mixture to a candidate, if it could matter."""
    weights, rivals = labels[label], work.rivals[0]
    total = weights.scale * score + weights.bias + weights.unigram + work.to_end[end]
    if total > rivals.floor:
        rivals.floor = max(rivals.floor, total - rivals.beam)
        rivals.longest = max(rivals.longest, end - start)
        before = work.found[end - start, label]
        if before > -np.inf:
            gap = np.float32(-abs(score - before))
            score = max(score, before) + np.log(np.float32(1) + np.exp(gap))
        work.found[end - start, label] = score


@inlined
def _bound_spelt(tables: BoundTables, work: _Work, start: int) -> Any:
    """Extends the shapes' bounds back to `start`, and gives their hopes."""
    row, rest = np.uint32(work.rows[start]), splat(work.to_end[start + 1])
    characters, shapes, count = tables.characters, tables.shapes, tables.shape_count
    hope = splat(-np.inf)
    for lane in range(0, count, LANES):
        scale = load(shapes, bounds.SCALE, lane)
        inside = load(work.spelt_to_end, start + 1 & _RING, lane)
        last = load(characters, row, LAST * count + lane) + load(shapes, bounds.LONGER, lane)
        middle = load(characters, row, MIDDLE * count + lane)
        bound = maximum(scale * last + rest, scale * middle + inside)
        store(work.spelt_to_end, start & _RING, lane, bound)
        first = scale * load(characters, row, FIRST * count + lane)
        alone = scale * load(shapes, bounds.ALONE, lane) + rest
        hopes = load(shapes, bounds.LEAD, lane) + first + maximum(alone, inside)
        store(work.spelt_hopes, 0, lane, hopes)
        hope = maximum(hopes, hope)
    return hope


@inlined
def _spell(
    tables: NameTables, labels: NDArray[Any], work: _Work, shape: int, start: int, limit: int
) -> None:
    """Offers the names of this shape from `start`."""
    label = np.int64(tables.shape_labels[shape])
    weights, rivals = labels[label], work.rivals[0]
    lead = weights.bias + weights.unigram
    prefix = np.float64(tables.characters[work.rows[start], FIRST, shape])
    _offer(labels, work, label, start, start + 1, prefix + tables.lengths[shape, 1])
    for last in range(start + 1, min(start + LONGEST_SPELT, limit)):
        if lead + weights.scale * prefix + work.spelt_to_end[last & _RING, shape] < rivals.floor:
            break
        row = work.rows[last]
        score = prefix + tables.characters[row, LAST, shape]
        _offer(
            labels, work, label, start, last + 1, score + tables.lengths[shape, last + 1 - start]
        )
        prefix += tables.characters[row, MIDDLE, shape]


@inlined
def _bound_composed(
    tables: BoundTables, by_class: NDArray[Any], words: Lattice, work: _Work, start: int
) -> Any:
    """Extends the labels' bounds back to `start`, and gives their hopes."""
    pieces, count = tables.pieces, tables.label_count
    hope = splat(-np.inf)
    for lane in range(0, count, LANES):
        scale = load(tables.labels, bounds.SCALE, lane)
        bound = hopes = splat(-np.inf)
        for index in range(words.first[start], words.first[start + 1]):
            edge = words.edges[np.uint32(index)]
            if edge.end - start > LONGEST_COMPOSED:
                continue
            of_class = by_class[np.uint32(edge.cls)]
            row, score = np.uint32(of_class.piece_row), splat(edge.channel + of_class.within_kind)
            rest = scale * score + splat(work.to_end[np.uint32(edge.end)])
            inside = scale * score + load(work.composed_to_end, edge.end & _RING, lane)
            ending = scale * load(pieces, row, bounds.ENDING * count + lane) + rest
            going_on = scale * load(pieces, row, bounds.GOING_ON * count + lane) + inside
            whole = scale * load(pieces, row, bounds.WHOLE * count + lane) + rest
            opening = scale * load(pieces, row, bounds.OPENING * count + lane) + inside
            bound = maximum(maximum(ending, going_on), bound)
            hopes = maximum(maximum(whole, opening), hopes)
        hopes += load(tables.labels, bounds.LEAD, lane)
        store(work.composed_to_end, start & _RING, lane, bound)
        store(work.composed_hopes, 0, lane, hopes)
        hope = maximum(hopes, hope)
    return hope


@inlined
def _clear(matrix: Floats, row: int) -> None:
    for lane in range(0, matrix.shape[1], LANES):
        store(matrix, row, lane, splat(-np.inf))


@inlined
def _compose(
    tables: NameTables,
    labels: NDArray[Any],
    words: Lattice,
    work: _Work,
    label: int,
    start: int,
    limit: int,
) -> None:
    """Offers the names from `start` that are one word or several."""
    weights, states = labels[label], work.states
    rivals, lead = work.rivals[0], weights.bias + weights.unigram
    furthest = 0
    for length in range(min(limit - start, LONGEST_COMPOSED)):
        if length > furthest:
            break
        if length and states[length].row < 0:
            continue
        for index in range(words.first[start + length], words.first[start + length + 1]):
            edge = words.edges[index]
            end = np.int64(edge.end)
            if end - start > LONGEST_COMPOSED:
                continue
            of_class = tables.by_class[edge.cls]
            row = np.int64(of_class.piece_row)
            piece = tables.pieces[row, label]
            score = np.float64(edge.channel + of_class.within_kind)
            if length:
                previous = tables.pieces[states[length].row, label]
                step = np.float64(previous.backoff + piece.later)
                if previous.followers >> (row & 63) & 1:
                    context = states[length].row * len(labels) + label
                    bigram = tables.piece_bigrams[find_slot(tables.piece_bigrams, context, row)]
                    if bigram.symbol >= 0:
                        step = bigram.score
                score += states[length].score + step
                finished, going_on = score + piece.ending, score + piece.going_on
            else:
                finished, going_on = score + piece.whole, score + piece.first
            _offer(labels, work, label, start, end, finished)
            hope = lead + weights.scale * going_on + work.composed_to_end[end & _RING, label]
            if hope < rivals.floor:
                continue
            while furthest < end - start:
                furthest += 1
                states[furthest].row = -1
            state = states[end - start]
            if state.row < 0 or going_on > state.score:
                state.score, state.row = going_on, row


@inlined
def _prefetch_before(
    tables: NameTables, bound_tables: BoundTables, edges: NDArray[Any], index: int
) -> None:
    prefetch(tables.by_class, edges[np.uint32(max(index - _PREFETCH_EDGES, 0))].cls)
    near = tables.by_class[np.uint32(edges[np.uint32(max(index - _PREFETCH_EDGES // 2, 0))].cls)]
    prefetch(bound_tables.pieces, near.piece_row * bound_tables.pieces.shape[1])
    prefetch(bound_tables.pieces, (near.piece_row + 1) * bound_tables.pieces.shape[1])
    prefetch(bound_tables.characters, near.character_row * bound_tables.characters.shape[1])
    prefetch(bound_tables.characters, (near.character_row + 1) * bound_tables.characters.shape[1])


@inlined
def _take_found(
    labels: NDArray[Any], work: _Work, start: int, names: NDArray[Any], free: int
) -> int:
    """Moves the position's candidates to the front of names[free:]."""
    for length in range(1, work.rivals[0].longest + 1):
        for label in range(len(labels)):
            if work.found[length, label] > -np.inf:
                free -= 1
                name, weights = names[free], labels[label]
                name.start, name.end, name.cls = start, start + length, weights.cls
                name.channel = weights.scale * work.found[length, label] + weights.bias
                name.estimate = name.channel + weights.unigram
                work.to_end[start] = max(work.to_end[start], name.estimate + work.to_end[name.end])
                work.found[length, label] = -np.inf
    return free


@kernel
def _find(
    tables: NameTables,
    bound_tables: BoundTables,
    labels: NDArray[Any],
    boundary: int,
    beam: Beam,
    words: Lattice,
    seen: Matches,
    so_far: NDArray[Any],
    work: _Work,
    names: NDArray[Any],
) -> int:
    """Fills `names` from its end, and gives the number of free places; -1 if it is too small."""
    free, limit, rivals = len(names), 0, work.rivals[0]
    rivals.beam = beam.lattice
    for start in range(len(words.first) - 2, -1, -1):
        here = np.uint32(start)
        first_word, last_word = words.first[here], words.first[here + 1]
        character = words.edges[np.uint32(first_word)].cls
        if character == boundary:
            limit, work.to_end[start], work.to_end_plainly[start] = start, 0.0, 0.0
            _clear(work.spelt_to_end, start & _RING)
            _clear(work.composed_to_end, start & _RING)
            continue

        best = plain = -np.inf
        for index in range(first_word, last_word):
            _prefetch_before(tables, bound_tables, words.edges, index)
            edge = words.edges[np.uint32(index)]
            best = max(best, edge.estimate + work.to_end[np.uint32(edge.end)])
            plain = max(plain, edge.estimate + work.to_end_plainly[np.uint32(edge.end)])
        work.to_end[here], work.to_end_plainly[here] = best, plain
        work.rows[here] = tables.by_class[np.uint32(character)].character_row
        composed = _bound_composed(bound_tables, tables.by_class, words, work, here)
        hope = largest(maximum(composed, _bound_spelt(bound_tables, work, here)))

        # A name that starts inside a good word has to make up for breaking it.
        floor = best - beam.lattice + so_far[np.uint32(limit)] - so_far[here] - plain
        if (hope < floor) & (seen.first[here] == seen.first[here + 1]):
            continue
        if free < work.found.size:
            return -1
        rivals.floor, rivals.longest = floor, 0
        for match in range(seen.first[start], seen.first[start + 1]):
            for label in range(len(labels)):
                score = np.float64(tables.seen_scores[seen.words[match], label])
                _offer(labels, work, label, start, np.int64(seen.ends[match]), score)
        if hope >= rivals.floor:
            for shape in range(len(tables.shape_labels)):
                if work.spelt_hopes[0, shape] >= rivals.floor:
                    _spell(tables, labels, work, shape, start, limit)
            for label in range(len(labels)):
                if work.composed_hopes[0, label] >= rivals.floor:
                    _compose(tables, labels, words, work, label, start, limit)
        free = _take_found(labels, work, start, names, free)
    return free
