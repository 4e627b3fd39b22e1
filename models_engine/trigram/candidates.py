"""Adds candidate names to the word lattice, and drops the edges that cannot win.

One pass runs from the end backwards. At each position it knows the best unigram score of the
remaining text, and what each class model could at best make of it. So it looks for names only
where one would come near the best reading, which is at few positions.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel, prefetch
from models_engine.lexicon.pairs import find_slot
from models_engine.lexicon.trie import Matches, find_matches
from models_engine.trigram.spelling import FIRST, LAST, LONGEST_SPELT, MIDDLE
from models_engine.trigram.tables import EDGE, LONGEST_NAME, Beam, Lattice, NameTables

LONGEST_COMPOSED = 48

LABEL = np.dtype([("cls", "<i8"), ("unigram", "<f8"), ("scale", "<f8"), ("bias", "<f8")])
"""An entity's channel score is `scale` * log P(text | label) + `bias`."""

_RING = 63
"""Masks a position for the arrays that only reach as far ahead as a composed name can."""
_SHAPE = np.dtype([(name, "<f8") for name in ("scale", "lead", "alone", "likeliest_length")])
_PIECE_STATE = np.dtype([("score", "<f8"), ("row", "<i8")])
_RIVALS = np.dtype([("floor", "<f8"), ("beam", "<f8"), ("longest", "<i8")])
_PREFETCH_EDGES = 24


class _Work(NamedTuple):
    shapes: NDArray[Any]
    rows: NDArray[np.int32]
    """The character row of each position."""
    to_end: NDArray[np.float64]
    """The best score from each position to the end of its sentence."""
    to_end_plainly: NDArray[np.float64]
    """The same without names."""
    spelt_to_end: NDArray[np.float64]
    """[ring position, shape]: a bound on `to_end` from inside a spelt name."""
    composed_to_end: NDArray[np.float64]
    """[ring position, label]: about the most that `to_end` can be inside a name of words."""
    opening: NDArray[np.float64]
    """By label: the same, for a name of words that starts at the current position."""
    found: NDArray[np.float64]
    """[length, label]: log P(text | label) of the current position's candidates, else -inf."""
    states: NDArray[Any]
    """By length: the best unfinished name made of words."""
    rivals: NDArray[Any]
    """One record: the score that a further candidate must pass, and the longest one so far."""


def add_names(
    tables: NameTables,
    labels: NDArray[Any],
    boundary: int,
    beam: Beam,
    codes: NDArray[np.int32],
    words: Lattice,
    so_far: NDArray[np.float64],
) -> Lattice:
    owners = labels[tables.shape_labels]
    shapes = np.empty(len(owners), _SHAPE)
    shapes["scale"], shapes["lead"] = owners["scale"], owners["bias"] + owners["unigram"]
    shapes["alone"] = tables.lengths[:, 1]
    shapes["likeliest_length"] = tables.lengths[:, 2:].max(axis=1)
    work = _Work(
        shapes,
        np.empty(len(codes), np.int32),
        np.empty(len(codes) + 1),
        np.empty(len(codes) + 1),
        np.empty((_RING + 1, len(shapes))),
        np.empty((_RING + 1, len(labels))),
        np.empty(len(labels)),
        np.full((LONGEST_NAME + 1, len(labels)), -np.inf),
        np.empty(LONGEST_COMPOSED + 1, _PIECE_STATE),
        np.empty(1, _RIVALS),
    )
    seen = find_matches(tables.seen_trie, codes)
    room = 3 * len(codes) + work.found.size
    while True:
        kept = Lattice(np.empty(len(codes) + 1, np.int32), np.empty(room, EDGE))
        if _add_names(tables, labels, boundary, beam, words, seen, so_far, work, kept):
            return Lattice(kept.first - kept.first[0], kept.edges[kept.first[0] :])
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
def _spell(tables: NameTables, labels: NDArray[Any], work: _Work, start: int, limit: int) -> None:
    """Offers the spelt names from `start`, and extends the shapes' bounds back to it."""
    rivals = work.rivals[0]
    here, rest = work.rows[start], work.to_end[start + 1]
    for number in range(len(work.shapes)):
        shape, inside = work.shapes[number], work.spelt_to_end[start + 1 & _RING, number]
        work.spelt_to_end[start & _RING, number] = max(
            shape.scale * (tables.characters[here, LAST, number] + shape.likeliest_length) + rest,
            shape.scale * tables.characters[here, MIDDLE, number] + inside,
        )
        prefix = np.float64(tables.characters[here, FIRST, number])
        if (
            shape.lead + shape.scale * prefix + max(shape.scale * shape.alone + rest, inside)
            < rivals.floor
        ):
            continue
        label = np.int64(tables.shape_labels[number])
        score = prefix + shape.alone
        _offer(labels, work, label, start, start + 1, score)
        for last in range(start + 1, min(start + LONGEST_SPELT, limit)):
            if (
                shape.lead + shape.scale * prefix + work.spelt_to_end[last & _RING, number]
                < rivals.floor
            ):
                break
            row = work.rows[last]
            score = prefix + tables.characters[row, LAST, number]
            score += tables.lengths[number, last + 1 - start]
            _offer(labels, work, label, start, last + 1, score)
            prefix += tables.characters[row, MIDDLE, number]


@inlined
def _bound_pieces(
    tables: NameTables, labels: NDArray[Any], work: _Work, edge: Any, start: int
) -> None:
    of_class, rest = tables.by_class[edge.cls], work.to_end[edge.end]
    score = edge.channel + of_class.within_kind
    for label in range(len(labels)):
        piece, scale = tables.pieces[of_class.piece_row, label], labels[label].scale
        inside = work.composed_to_end[edge.end & _RING, label]
        later = max(scale * piece.ending + rest, scale * piece.going_on + inside)
        later += scale * (score + piece.later)
        opening = max(scale * piece.whole + rest, scale * piece.first + inside) + scale * score
        bound = work.composed_to_end[start & _RING, label]
        work.composed_to_end[start & _RING, label] = max(bound, later)
        work.opening[label] = max(work.opening[label], opening)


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


@kernel
def _add_names(
    tables: NameTables,
    labels: NDArray[Any],
    boundary: int,
    beam: Beam,
    words: Lattice,
    seen: Matches,
    so_far: NDArray[Any],
    work: _Work,
    kept: Lattice,
) -> bool:
    """Fills `kept` from its end; False if it is too small."""
    free = kept.first[-1] = len(kept.edges)
    limit, rivals = 0, work.rivals[0]
    rivals.beam = beam.lattice
    for start in range(len(words.first) - 2, -1, -1):
        first_word, last_word = words.first[start], words.first[start + 1]
        if free < last_word - first_word + work.found.size:
            return False
        for label in range(len(labels)):
            work.composed_to_end[start & _RING, label] = work.opening[label] = -np.inf
        if words.edges[first_word].cls == boundary:
            limit, work.to_end[start], work.to_end_plainly[start] = start, 0.0, 0.0
            for shape in range(len(work.shapes)):
                work.spelt_to_end[start & _RING, shape] = -np.inf
            free -= 1
            kept.edges[free] = words.edges[first_word]
            kept.edges[free].estimate, kept.first[start] = 0.0, free
            continue

        best = plain = -np.inf
        for index in range(first_word, last_word):
            prefetch(tables.by_class, words.edges[max(index - _PREFETCH_EDGES, 0)].cls)
            near = tables.by_class[words.edges[max(index - _PREFETCH_EDGES // 2, 0)].cls]
            prefetch(tables.pieces, near.piece_row * len(labels))
            prefetch(tables.pieces, near.piece_row * len(labels) + len(labels) - 1)
            prefetch(tables.characters, near.character_row * 3 * len(work.shapes))
            prefetch(tables.characters, (near.character_row + 1) * 3 * len(work.shapes) - 1)
            edge = words.edges[index]
            best = max(best, edge.estimate + work.to_end[edge.end])
            plain = max(plain, edge.estimate + work.to_end_plainly[edge.end])
            if edge.end - start <= LONGEST_COMPOSED:
                _bound_pieces(tables, labels, work, edge, start)
        work.to_end_plainly[start] = plain
        work.rows[start] = tables.by_class[words.edges[first_word].cls].character_row

        # A name that starts inside a good word has to make up for breaking it.
        broken = so_far[limit] - so_far[start] - plain
        rivals.floor, rivals.longest = best - beam.lattice + broken, 0
        for match in range(seen.first[start], seen.first[start + 1]):
            for label in range(len(labels)):
                score = np.float64(tables.seen_scores[seen.words[match], label])
                _offer(labels, work, label, start, np.int64(seen.ends[match]), score)
        _spell(tables, labels, work, start, limit)
        for label in range(len(labels)):
            if work.opening[label] + labels[label].bias + labels[label].unigram >= rivals.floor:
                _compose(tables, labels, words, work, label, start, limit)

        last_kept = free
        for length in range(1, rivals.longest + 1):
            for label in range(len(labels)):
                if work.found[length, label] > -np.inf:
                    free -= 1
                    name, weights = kept.edges[free], labels[label]
                    name.start, name.end, name.cls = start, start + length, weights.cls
                    name.channel = weights.scale * work.found[length, label] + weights.bias
                    name.estimate = name.channel + weights.unigram
                    best = max(best, name.estimate + work.to_end[name.end])
                    work.found[length, label] = -np.inf
        for index in range(free, last_kept):
            name = kept.edges[index]
            name.estimate = name.estimate + work.to_end[name.end] - best
        for index in range(first_word, last_word):
            edge = words.edges[index]
            loss = edge.estimate + work.to_end[edge.end] - best
            kept.edges[free - 1] = edge
            kept.edges[free - 1].estimate = loss
            free -= loss >= -beam.lattice
        work.to_end[start], kept.first[start] = best, free
    return True
