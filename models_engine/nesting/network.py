"""Logistic regression from a part's hashed features to the label that it has, or none.

`weights` has a column for each label, whose score counts against 0 for none. Its length is a power
of two, and the low bits of a hash are its row. A row of `priors` is 0 for the labels that a part
may have, and -inf in the other columns.
"""

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import LANES, Floats, aligned_zeros, load, splat, square_root, store
from models_engine.compiling import inlined, kernel

NONE = -1

_SURE = 0.999
"""A part that has no label teaches nothing more once that is this likely."""
_HIGHEST_SCORE = 60
_HOPELESS_SCORE = -15


@inlined
def _fill(
    weights: Floats,
    hashes: NDArray[np.uint32],
    priors: Floats,
    prior: int,
    chances: Floats,
    row: int,
) -> float:
    """Writes the probability of each label, and gives that of none."""
    for lane in range(0, weights.shape[1], LANES):
        scores = load(priors, prior, lane)
        for value in hashes:
            scores += load(weights, value & len(weights) - 1, lane)
        store(chances, row, lane, scores)
    total = np.float32(1)
    for label in range(chances.shape[1]):
        score = min(chances[row, label], np.float32(_HIGHEST_SCORE))
        chances[row, label] = np.exp(score) if score > _HOPELESS_SCORE else 0
        total += chances[row, label]
    for label in range(chances.shape[1]):
        chances[row, label] /= total
    return float(1 / total)


@kernel
def fill_chances(
    weights: Floats, hashes: NDArray[np.uint32], priors: Floats, chances: Floats
) -> None:
    """By part and label. `priors` has one row."""
    for part in range(len(hashes)):
        _fill(weights, hashes[part], priors, 0, chances, part)


@kernel
def learn_parts(
    weights: Floats,
    squares: Floats,
    hashes: NDArray[np.uint32],
    truths: NDArray[np.int32],
    priors: Floats,
    prior_rows: NDArray[np.int32],
    order: NDArray[np.int64],
    rate: float,
    errors: Floats,
) -> None:
    """One pass of Adagrad. `errors` is a row to work in."""
    for part in order:
        none = _fill(weights, hashes[part], priors, prior_rows[part], errors, 0)
        if truths[part] != NONE:
            errors[0, truths[part]] -= 1
        elif none > _SURE:
            continue
        for lane in range(0, weights.shape[1], LANES):
            error = load(errors, 0, lane)
            for value in hashes[part]:
                row = value & len(weights) - 1
                square = load(squares, row, lane) + error * error
                step = splat(rate) * error / square_root(square)
                store(squares, row, lane, square)
                store(weights, row, lane, load(weights, row, lane) - step)


def priors_for(allowed: NDArray[np.bool_]) -> Floats:
    """From a table by row and label."""
    priors = aligned_zeros(*allowed.shape)
    priors[:] = -np.inf
    priors[:, : allowed.shape[1]][allowed] = 0
    return priors
