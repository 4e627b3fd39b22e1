"""Forward-backward over one text, and the probability of each span that follows from it.

All matrices have a row for each character and a column for each tag, padded to whole lanes.
`weights` holds the exponentials of the transition scores, zero where a transition is not allowed
and in the padding; `reverse` is its transpose. Each row of `forward` sums to one, and its product
with `backward` is each tag's probability.
"""

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import (
    LANES,
    Floats,
    largest,
    load,
    maximum,
    splat,
    store,
    total,
)
from models_engine.chain.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE
from models_engine.compiling import inlined, kernel

IMPOSSIBLE = -1e4
"""The score to give padding columns and tags that must not be chosen."""
_DEEPEST = -20.0  # No tag falls further below the best one, or float32 could lose every path.


@kernel
def forward_backward(
    scores: Floats,
    length: int,
    weights: Floats,
    reverse: Floats,
    forward: Floats,
    backward: Floats,
    growth: Floats,
) -> None:
    """Fill `forward`, `backward` and `growth`, and replace `scores` by their exponentials.

    `growth` is what each row of `forward` was divided by.
    """
    tags, width = weights.shape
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

    # Only now, because rows scaled like this can grow too large to carry on from.
    for at in range(length):
        mass = splat(0.0)
        for column in range(0, width, LANES):
            mass += load(forward, at, column) * load(backward, at, column)
        mass = splat(total(mass))
        for column in range(0, width, LANES):
            store(backward, at, column, load(backward, at, column) / mass)


@kernel
def sum_paths(
    offsets: NDArray[np.int64],
    reverse: Floats,
    scores: Floats,
    weights: Floats,
    forward: Floats,
    backward: Floats,
    growth: Floats,
) -> None:
    """`forward_backward` for each of the joined texts."""
    for text in range(len(offsets) - 1):
        at, length = offsets[text], offsets[text + 1] - offsets[text]
        forward_backward(
            scores[at:], length, weights, reverse, forward[at:], backward[at:], growth[at:]
        )


@inlined
def _note(
    found: NDArray[np.float64], count: int, start: int, end: int, base: int, chance: float
) -> int:
    if count < len(found):
        found[count, 0], found[count, 1] = start, end
        found[count, 2], found[count, 3] = base // 4, chance
    return count + 1


@kernel
def likely_spans(
    offsets: NDArray[np.int64],
    floor: float,
    potentials: Floats,
    weights: Floats,
    forward: Floats,
    backward: Floats,
    growth: Floats,
    found: NDArray[np.float64],
) -> int:
    """Lists start, end, label and probability of every span at least as likely as `floor`.

    Gives their number, which may be more than there was room for.
    """
    count = 0
    for text in range(len(offsets) - 1):
        end = offsets[text + 1]
        for start in range(offsets[text], end):
            if forward[start, OUTSIDE] * backward[start, OUTSIDE] > 1 - floor:
                continue
            for base in range(0, len(weights) - 1, 4):
                chance = forward[start, base + SINGLE] * backward[start, base + SINGLE]
                if chance >= floor:
                    count = _note(found, count, start, start + 1, base, chance)
                # `prefix` is the part of `forward` that belongs to a span beginning at `start`.
                tag, at = base + BEGIN, start
                prefix = forward[start, tag]
                while at + 1 < end and prefix * backward[at, tag] >= floor:
                    at += 1
                    prefix /= growth[at]
                    closed = prefix * weights[tag, base + END] * potentials[at, base + END]
                    chance = closed * backward[at, base + END]
                    if chance >= floor:
                        count = _note(found, count, start, at + 1, base, chance)
                    prefix *= weights[tag, base + INSIDE] * potentials[at, base + INSIDE]
                    tag = base + INSIDE
    return count
