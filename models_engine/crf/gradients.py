"""The gradient of one sentence's likelihood, and the AdaGrad steps that follow it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import (
    LANES,
    Floats,
    aligned_zeros,
    load,
    splat,
    square_root,
    store,
    total,
)
from models_engine.chain.posterior import IMPOSSIBLE, forward_backward
from models_engine.compiling import inlined, kernel
from models_engine.crf.network import DROPPED, HIDDEN, NEIGHBOURS, Network, Rows

DAMPING = 0.3  # Without it a feature's first step would be a full one, however slight its error.


class Trace(NamedTuple):
    """What one sentence leaves behind. All but `weights` and `reverse` are by character."""

    rows: Rows
    hidden: Floats
    scores: Floats
    """The tag scores, then their exponentials, then their gradient."""
    weights: Floats
    reverse: Floats
    forward: Floats
    backward: Floats
    growth: Floats
    doubtful: NDArray[np.bool_]
    """Laid out like `hidden`. Most characters are soon beyond doubt, and then cost nothing."""

    @classmethod
    def empty(cls, features: int, length: int, tags: int) -> "Trace":
        return cls(
            rows=np.zeros((features, length), np.uint32),
            hidden=aligned_zeros(length, HIDDEN),
            scores=aligned_zeros(length, tags),
            weights=aligned_zeros(tags, tags),
            reverse=aligned_zeros(tags, tags),
            forward=aligned_zeros(length, tags),
            backward=aligned_zeros(length, tags),
            growth=np.zeros(length, np.float32),
            doubtful=np.zeros(length, bool),
        )


@inlined
def adagrad(
    weights: Floats, squares: Floats, row: int, gradients: Floats, source: int, rate: float
) -> None:
    """Moves one row of weights along one row of gradients."""
    for column in range(0, weights.shape[1], LANES):
        gradient = load(gradients, source, column)
        square = load(squares, row, column) + gradient * gradient
        store(squares, row, column, square)
        step = splat(rate) * gradient / square_root(square + splat(DAMPING))
        store(weights, row, column, load(weights, row, column) + step)


@kernel
def chain_gradient(trace: Trace, gold: NDArray[np.int32], sure: float, transitions: Floats) -> None:
    """Turns `trace.scores` into their gradient, and adds to that of the transitions.

    A character whose true tag has at least the probability `sure` is passed over.
    """
    scores, weights, forward, backward = trace.scores, trace.weights, trace.forward, trace.backward
    length, tags, doubtful = len(gold), len(weights), trace.doubtful
    for at in range(length):
        for padding in range(tags, scores.shape[1]):
            scores[at, padding] = IMPOSSIBLE
    forward_backward(scores, length, weights, trace.reverse, forward, backward, trace.growth)

    doubtful[length + 1] = False
    for at in range(length):
        doubtful[at + 1] = forward[at, gold[at]] * backward[at, gold[at]] < sure
        if at and (doubtful[at] or doubtful[at + 1]):
            transitions[gold[at - 1], gold[at]] += 1
            for column in range(0, scores.shape[1], LANES):
                onward = load(scores, at, column) * load(backward, at, column)
                onward = onward / splat(trace.growth[at])
                for tag in range(tags):
                    pairs = splat(forward[at - 1, tag]) * load(weights, tag, column) * onward
                    store(transitions, tag, column, load(transitions, tag, column) - pairs)
        for column in range(0, scores.shape[1], LANES):
            chances = load(forward, at, column) * load(backward, at, column)
            store(scores, at, column, splat(0.0) - chances)
        scores[at, gold[at]] += 1


@kernel
def propagate(
    trace: Trace, length: int, network: Network, squares: Network, gradients: Network, rate: float
) -> None:
    """Adds to the gradient of the output, and steps the embeddings of the sentence's features."""
    scores, doubtful, rows = trace.scores, trace.doubtful, trace.rows
    for at in range(length):
        if not (doubtful[at] or doubtful[at + 1] or doubtful[at + 2]):
            continue
        for unit in range(HIDDEN):
            activity, pull = trace.hidden[at + 1, unit], splat(0.0)
            for neighbour in range(NEIGHBOURS if activity > 0 else 0):
                reader, row = at + 1 - neighbour, neighbour * HIDDEN + unit
                if doubtful[reader + 1]:
                    for column in range(0, scores.shape[1], LANES):
                        gradient = load(scores, reader, column)
                        pull += gradient * load(network.output, row, column)
                        gathered = load(gradients.output, row, column) + gradient * splat(activity)
                        store(gradients.output, row, column, gathered)
            gradients.embeddings[0, unit] = total(pull)
        for feature in range(len(rows)):
            if rows[feature, at] != DROPPED:
                row = rows[feature, at]
                adagrad(network.embeddings, squares.embeddings, row, gradients.embeddings, 0, rate)
