"""Beam search for the best class sequence, and each edge's probability among the paths searched."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel, prefetch
from models_engine.lexicon.pairs import find_slot, home_slot
from models_engine.trigram.context import ContextTables
from models_engine.trigram.tables import Beam, Lattice

_STATE = np.dtype(
    [
        ("score", "<f8"),  # of the best path to here
        ("total", "<f8"),  # of all paths to here, flattened by the temperature
        ("probability", "<f4"),
        ("cls", "<i4"),
        ("bigram", "<i4"),  # the slot of the last two classes, or -1 if no trigram extends them
        ("backoff", "<f4"),  # that bigram's
        ("best_arc", "<i4"),
        ("next", "<i4"),  # another state at the same position, or -1
    ]
)
_ARC = np.dtype([("total", "<f8"), ("source", "<i4"), ("target", "<i4"), ("edge", "<i8")])
_POSITION = np.dtype([("best", "<f8"), ("loss", "<f4"), ("state", "<i4")])


class Reading(NamedTuple):
    edges: NDArray[Any]
    chosen: NDArray[np.bool_]
    """Which edges make up the best path."""
    probabilities: NDArray[np.float32]


def search(
    context: ContextTables,
    boundary: int,
    beam: Beam,
    temperature: float,
    starts: NDArray[np.int64],
    lattice: Lattice,
) -> Reading:
    longest = int(np.diff(starts).max())
    positions = np.empty(longest + 1, _POSITION)
    room = 16 * longest
    while True:
        size = len(lattice.edges)
        reading = Reading(lattice.edges, np.zeros(size, np.bool_), np.zeros(size, np.float32))
        work = positions, np.empty(room + 1, _STATE), np.empty(room, _ARC)
        if _search(context, boundary, beam, 1 / temperature, starts, lattice.first, *work, reading):
            return reading
        room *= 4


@inlined
def _transition(context: ContextTables, state: Any, cls: int) -> tuple[float, int, Any]:
    """log P(cls | state), and the next state's `bigram` and `backoff`."""
    previous = context.unigrams[state.cls]
    if previous.followers >> (cls & 63) & 1:
        slot = find_slot(context.ngrams, np.int64(state.cls), cls)
        bigram = context.ngrams[slot]
        if bigram.symbol >= 0:
            score = state.backoff + bigram.score
            if state.bigram >= 0:
                trigram = context.ngrams[find_slot(context.ngrams, -1 - state.bigram, cls)]
                if trigram.symbol >= 0:
                    score = trigram.score
            return score, slot if bigram.backoff != 0 else -1, bigram.backoff
    return state.backoff + previous.backoff + context.unigrams[cls].score, -1, np.float32(0)


@inlined
def _prefetch_likely(
    context: ContextTables, boundary: int, edges: NDArray[Any], first: int, last: int
) -> None:
    """Asks for the n-grams of the best unigram path all at once, not one after the other."""
    position, previous, bigram = edges[first].start, boundary, 0
    for index in range(first, last):
        edge = edges[index]
        if (edge.start == position) & (edge.estimate == 0):
            cls = int(edge.cls)
            prefetch(context.ngrams, home_slot(context.ngrams, -1 - bigram, cls))
            bigram = home_slot(context.ngrams, previous, cls)
            prefetch(context.ngrams, bigram)
            prefetch(context.unigrams, cls)
            position, previous = edge.end, cls


@kernel
def _search(
    context: ContextTables,
    boundary: int,
    beam: Beam,
    sharpness: float,
    starts: NDArray[Any],
    first: NDArray[Any],
    positions: NDArray[Any],
    states: NDArray[Any],
    arcs: NDArray[Any],
    reading: Reading,
) -> bool:
    """False if there are too few `arcs`. Positions count from the start of the sentence."""
    for sentence in range(len(starts) - 1):
        offset, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        for position in range(length + 1):
            here = positions[position]
            here.best, here.loss, here.state = -np.inf, -np.inf, -1
        _prefetch_likely(context, boundary, reading.edges, first[offset], first[offset + length])
        opening = states[0]
        opening.score = opening.total = opening.backoff = 0.0
        opening.cls, opening.bigram, opening.next = boundary, -1, -1
        positions[0].best, positions[0].loss, positions[0].state = 0.0, 0.0, 0
        state_count, arc_count = 1, 0

        for position in range(length):
            here = positions[position]
            if here.state < 0:
                continue
            for index in range(first[offset + position], first[offset + position + 1]):
                edge = reading.edges[index]
                loss = here.loss + edge.estimate
                if loss < -beam.lattice:
                    continue
                there = positions[edge.end - offset]
                there.loss = max(there.loss, loss)
                source = here.state
                while source >= 0:
                    state = states[source]
                    if state.score >= here.best - beam.states:
                        step, bigram, backoff = _transition(context, state, np.int64(edge.cls))
                        step += edge.channel
                        score = state.score + step
                        if score >= there.best - beam.states:
                            if arc_count == len(arcs):
                                return False
                            target = there.state
                            while target >= 0 and (
                                states[target].cls != edge.cls or states[target].bigram != bigram
                            ):
                                target = states[target].next
                            total = state.total + sharpness * step
                            if target < 0:
                                target, state_count = state_count, state_count + 1
                                new = states[target]
                                new.cls, new.bigram, new.backoff = edge.cls, bigram, backoff
                                new.score, new.total, new.probability = score, total, 0.0
                                new.best_arc, new.next, there.state = arc_count, there.state, target
                            else:
                                _merge(states[target], score, total, arc_count)
                            there.best = max(there.best, score)
                            arc = arcs[arc_count]
                            arc.total, arc.source, arc.target = total, source, target
                            arc.edge = index
                            arc_count += 1
                    source = state.next
        # No trigram crosses a boundary, so all paths have met in one state.
        _trace_back(states, arcs, arc_count, positions[length].state, reading)
    return True


@inlined
def _merge(state: Any, score: float, total: float, arc: int) -> None:
    if score > state.score:
        state.score, state.best_arc = score, arc
    gap = np.float32(-abs(total - state.total))
    state.total = max(total, state.total) + np.log(np.float32(1) + np.exp(gap))


@inlined
def _trace_back(
    states: NDArray[Any], arcs: NDArray[Any], arc_count: int, final: int, reading: Reading
) -> None:
    states[final].probability = 1.0
    for index in range(arc_count - 1, -1, -1):
        arc = arcs[index]
        target = states[arc.target]
        probability = target.probability
        if probability > 0 and arc.total != target.total:
            probability *= np.exp(np.float32(arc.total - target.total))
        states[arc.source].probability += probability
        reading.probabilities[arc.edge] += probability
    state = final
    while state:
        arc = arcs[states[state].best_arc]
        reading.chosen[arc.edge] = True
        state = arc.source
