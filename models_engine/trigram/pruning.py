"""What the search need not look at: edges on no good path, and text that is far from any name.

A stretch is a row (first, last) of a table: edges[first:last], which can be searched by themselves.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel
from models_engine.trigram.tables import EDGE, Beam, Candidates, Lattice

Stretches = NDArray[np.int64]


def within_beam(words: Lattice, found: Candidates, boundary: int, beam: Beam) -> NDArray[Any]:
    """The words and names on the paths that come near the best one under the unigram model."""
    losses = np.full(len(words.first), -np.inf, np.float32)
    kept = np.empty(len(words.edges) + len(found.names), EDGE)
    return kept[: _keep_within(words.edges, *found, boundary, beam.lattice, losses, kept)]


def sentences(edges: NDArray[Any], boundary: int) -> Stretches:
    lasts = np.flatnonzero(edges["cls"] == boundary) + 1
    return np.column_stack([np.append(0, lasts[:-1]), lasts])


def around_names(edges: NDArray[Any], boundary: int, first_label: int) -> Stretches:
    """Searching these gives every name the probability that searching the sentences would.

    A trigram forgets all that precedes two words which every path takes. So a stretch reaches to
    such a pair on either side of its names, or to the end of the sentence.
    """
    has_rival = np.empty(len(edges) + 1, np.bool_)
    stretches = np.empty((len(edges), 2), np.int64)
    return stretches[: _find_stretches(edges, boundary, first_label, has_rival, stretches)]


@inlined
def _keep(edge: Any, loss: Any, beam: float, losses: NDArray[Any], place: Any) -> bool:
    """Whether the edge, which is now in `place`, should stay there."""
    place.start, place.end, place.cls = edge.start, edge.end, edge.cls
    place.channel, place.estimate = edge.channel, loss
    loss += losses[np.uint32(edge.start)]
    losses[np.uint32(edge.end)] = max(losses[np.uint32(edge.end)], loss)
    return loss >= -beam


@inlined
def _loss(edge: Any, to_end: NDArray[Any]) -> Any:
    return np.float32(edge.estimate + to_end[np.uint32(edge.end)] - to_end[np.uint32(edge.start)])


@kernel
def _keep_within(
    words: NDArray[Any],
    names: NDArray[Any],
    to_end: NDArray[Any],
    boundary: int,
    beam: float,
    losses: NDArray[Any],
    kept: NDArray[Any],
) -> int:
    count = name = 0
    losses[0] = 0.0
    for index in range(len(words)):
        word = words[index]
        while name < len(names) and names[name].start < word.start:
            count += _keep(names[name], _loss(names[name], to_end), beam, losses, kept[count])
            name += 1
        loss = np.float32(0) if word.cls == boundary else _loss(word, to_end)
        count += _keep(word, loss, beam, losses, kept[np.uint64(count)])
    return count


@inlined
def _is_settled_pair(has_rival: NDArray[Any], first: int) -> bool:
    return not (has_rival[first] | has_rival[first + 1])


@kernel
def _find_stretches(
    edges: NDArray[Any],
    boundary: int,
    first_label: int,
    has_rival: NDArray[Any],
    stretches: NDArray[Any],
) -> int:
    reached = 0
    for index in range(len(edges) - 1):
        edge = edges[index]
        has_rival[index] = (edge.start < reached) | (edges[index + 1].start < edge.end)
        reached = max(reached, edge.end)
    has_rival[len(edges) - 1] = False

    count = last = 0
    for index in range(len(edges)):
        if edges[index].cls < first_label or index < last:
            continue
        first, last = index, index + 1
        while first and edges[first - 1].cls != boundary:
            first -= 1
            if first + 1 < index and _is_settled_pair(has_rival, first):
                break
        name = index
        while edges[last - 1].cls != boundary:
            last += 1
            if edges[last - 1].cls >= first_label:
                name = last - 1
            elif last - 2 > name and _is_settled_pair(has_rival, last - 2):
                break
        if count and first < stretches[count - 1, 1]:
            count -= 1
            first = stretches[count, 0]
        stretches[count, 0], stretches[count, 1] = first, last
        count += 1
    return count
