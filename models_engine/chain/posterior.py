"""Forward-backward over one text, and the probability of each span that follows from it.

All matrices have a row for each character and a column for each tag, padded to whole lanes.
`weights` holds the exponentials of the transition scores, zero where a transition is not allowed
and in the padding; `reverse` is its transpose. Each row of `forward` and `backward` sums to one.
"""

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import (
    LANES,
    Floats,
    kernel,
    largest,
    load,
    maximum,
    splat,
    store,
    total,
)
from models_engine.chain.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE

IMPOSSIBLE = -1e4
"""The score to give padding columns and tags that must not be chosen."""
_DEEPEST = -20.0  # No tag falls further below the best one, or float32 could lose every path.


@kernel
def forward_backward(
    scores: Floats,
    length: int,
    tags: int,
    weights: Floats,
    reverse: Floats,
    forward: Floats,
    backward: Floats,
    growth: Floats,
) -> None:
    """Fill `forward`, `backward` and `growth`, and replace `scores` by their exponentials.

    `growth` is what each row of `forward` was divided by.
    """
    width = scores.shape[1]
    for at in range(length):
        best = splat(IMPOSSIBLE)
        for column in range(0, width, LANES):
            best = maximum(best, load(scores, at, column))
        best = splat(largest(best))
        mass = splat(0.0)
        for column in range(0, width, LANES):
            # exp(x) as the 32nd power of the Taylor series of exp(x / 32).
            small = maximum(load(scores, at, column) - best, splat(_DEEPEST)) * splat(1 / 32)
            potential = splat(1.0)
            for term in range(6, 0, -1):
                potential = splat(1.0) + potential * small * splat(1 / term)
            for _ in range(5):
                potential = potential * potential
            store(scores, at, column, potential)
            if at == 0:
                arriving = load(weights, OUTSIDE, column)
            else:
                arriving = splat(0.0)
                for tag in range(tags):
                    arriving += splat(forward[at - 1, tag]) * load(weights, tag, column)
            store(forward, at, column, arriving * potential)
            mass += arriving * potential
        growth[at] = total(mass)
        for column in range(0, width, LANES):
            store(forward, at, column, load(forward, at, column) / splat(growth[at]))

    for at in range(length - 1, -1, -1):
        mass = splat(0.0)
        for column in range(0, width, LANES):
            if at == length - 1:
                leaving = load(reverse, OUTSIDE, column)
            else:
                leaving = splat(0.0)
                for tag in range(tags):
                    ahead = backward[at + 1, tag] * scores[at + 1, tag]
                    leaving += splat(ahead) * load(reverse, tag, column)
            store(backward, at, column, leaving)
            mass += leaving
        mass = splat(total(mass))
        for column in range(0, width, LANES):
            store(backward, at, column, load(backward, at, column) / mass)


@kernel
def normalise(length: int, forward: Floats, backward: Floats) -> None:
    """Scale `backward` so that its product with `forward` is each tag's probability."""
    for at in range(length):
        mass = splat(0.0)
        for column in range(0, forward.shape[1], LANES):
            mass += load(forward, at, column) * load(backward, at, column)
        mass = splat(total(mass))
        for column in range(0, forward.shape[1], LANES):
            store(backward, at, column, load(backward, at, column) / mass)


@kernel
def likely_spans(
    scores: Floats,
    offsets: NDArray[np.int64],
    tags: int,
    weights: Floats,
    reverse: Floats,
    floor: float,
    forward: Floats,
    backward: Floats,
    growth: Floats,
) -> list[tuple[int, int, int, float]]:
    """Start, end, label and probability of every span at least as likely as `floor`."""
    found = []
    for text in range(len(offsets) - 1):
        first, end = offsets[text], offsets[text + 1]
        length, ahead, behind = end - first, forward[first:], backward[first:]
        forward_backward(
            scores[first:], length, tags, weights, reverse, ahead, behind, growth[first:]
        )
        normalise(length, ahead, behind)
        for start in range(first, end):
            if forward[start, OUTSIDE] * backward[start, OUTSIDE] > 1 - floor:
                continue
            for base in range(0, tags - 1, 4):
                single = forward[start, base + SINGLE] * backward[start, base + SINGLE]
                if single >= floor:
                    found.append((start, start + 1, base // 4, single))
                # `prefix` is the part of `forward` that belongs to a span beginning at `start`.
                tag, at = base + BEGIN, start
                prefix = forward[start, tag]
                while at + 1 < end and prefix * backward[at, tag] >= floor:
                    at += 1
                    prefix /= growth[at]
                    closed = prefix * weights[tag, base + END] * scores[at, base + END]
                    probability = closed * backward[at, base + END]
                    if probability >= floor:
                        found.append((start, at + 1, base // 4, probability))
                    prefix *= weights[tag, base + INSIDE] * scores[at, base + INSIDE]
                    tag = base + INSIDE
    return found
