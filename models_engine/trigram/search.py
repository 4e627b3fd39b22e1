"""Beam search for the best class sequence, and each edge's probability among the paths searched."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel, prefetch
from models_engine.lexicon.pairs import find_slot, home_slot
from models_engine.trigram.context import ContextTables
from models_engine.trigram.pruning import Stretches
from models_engine.trigram.tables import Beam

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
_POSITION = np.dtype([("best", "<f8"), ("state", "<i8")])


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
    edges: NDArray[Any],
    stretches: Stretches,
) -> Reading:
    """Edges outside the stretches are not chosen, and have no probability."""
    lengths = edges["end"][stretches[:, 1] - 1] - edges["start"][stretches[:, 0]]
    longest = int(lengths.max(initial=0))
    positions = np.empty(longest + 1, _POSITION)
    room = 16 * longest
    while True:
        reading = Reading(edges, np.zeros(len(edges), np.bool_), np.zeros(len(edges), np.float32))
        work = positions, np.empty(room + 1, _STATE), np.empty(room, _ARC)
        if _search(context, boundary, beam, 1 / temperature, stretches, *work, reading):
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
    stretches: NDArray[Any],
    positions: NDArray[Any],
    states: NDArray[Any],
    arcs: NDArray[Any],
    reading: Reading,
) -> bool:
    """False if there are too few `arcs`. Positions count from the start of the stretch."""
    edges = reading.edges
    for stretch in range(len(stretches)):
        first, last = stretches[stretch, 0], stretches[stretch, 1]
        if stretch + 1 < len(stretches):
            following = stretches[stretch + 1, 0], stretches[stretch + 1, 1]
            _prefetch_likely(context, boundary, edges, *following)
        offset = edges[first].start
        length = edges[last - 1].end - offset
        for position in range(length + 1):
            positions[position].best, positions[position].state = -np.inf, -1
        opening = states[0]
        opening.score = opening.total = opening.backoff = 0.0
        opening.cls, opening.bigram, opening.next = boundary, -1, -1
        positions[0].best, positions[0].state = 0.0, 0
        state_count, arc_count = 1, 0

        for index in range(first, last):
            edge = edges[index]
            here, there = positions[edge.start - offset], positions[edge.end - offset]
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
        # At the end of a stretch, all paths have met in one state.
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
