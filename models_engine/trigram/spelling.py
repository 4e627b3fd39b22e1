"""Class models that spell a name out: a length, then a first, some middle and a last character.

There are three shapes, and each starts from the lexicon's names of one sort: Chinese personal
names (a surname and a given name), transliterations, and places (which end in a suffix). Every
label has its own copy of all three, and training decides how much each is used.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.lexicon import Lexicon
from models_engine.trigram.context import Probabilities

FIRST, MIDDLE, LAST = range(3)
SHAPES = ("chinese_person", "transliteration", "place")
LONGEST_SPELT = 16

_FLAGS_OF_SHAPES = (("nr", "nrfg"), ("nrt",), ("ns",))
_PRIOR_CHARACTERS = 100
_NOVELTY = 1.5
_PRIOR_LENGTHS = 10
_GENERAL_SHARE = 0.05


def _usual_lengths() -> Probabilities:
    lengths = np.arange(LONGEST_SPELT + 1)
    usual = np.array([0.05**lengths * 400, 0.6**lengths * 1.5, 0.25**lengths * 25])
    usual[:, :4] = [[0, 0.02, 0.25, 0.7], [0, 0.001, 0.12, 0.3], [0, 0.02, 0.3, 0.45]]
    return usual / usual.sum(axis=1, keepdims=True)


_USUAL_LENGTHS = _usual_lengths()


@dataclass(frozen=True)
class Spellings:
    """Names as character rows, one name after the other."""

    rows: NDArray[Any]
    lengths: NDArray[np.intp]

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def roles(self) -> NDArray[np.intp]:
        ends = np.cumsum(self.lengths)
        roles = np.full(len(self.rows), MIDDLE)
        roles[ends - 1] = LAST
        roles[ends - self.lengths] = FIRST
        return roles

    def only(self, kept: NDArray[np.bool_]) -> "Spellings":
        return Spellings(self.rows[kept[self.owners]], self.lengths[kept])

    def count(self, weights: NDArray[Any], row_count: int) -> NDArray[Any]:
        """[role, character row], with a weight for each name."""
        cells = self.roles * row_count + self.rows
        return np.bincount(cells, weights[self.owners], 3 * row_count).reshape(3, row_count)

    def product(self, by_character: Probabilities) -> Probabilities:
        return np.exp(np.bincount(self.owners, np.log(by_character), len(self.lengths)))


class Shape(NamedTuple):
    characters: Probabilities
    """[role, character row]"""
    lengths: Probabilities
    left_out: Probabilities
    """The probability of each training name, had it not been trained on."""


def estimate_shape(
    shape: int, names: Spellings, weights: NDArray[Any], prior: Probabilities
) -> Shape:
    """Witten-Bell smoothing towards `prior`, which is [role, character row]."""
    weights = np.where(names.lengths <= LONGEST_SPELT, weights, 0)
    counts = names.count(weights, prior.shape[1])
    strength = _PRIOR_CHARACTERS + _NOVELTY * np.minimum(counts, 1).sum(axis=1, keepdims=True)
    smoothed = counts + strength * prior
    totals = smoothed.sum(axis=1)
    lengths = np.minimum(names.lengths, LONGEST_SPELT)
    length_counts = np.bincount(lengths, weights, LONGEST_SPELT + 1)
    length_counts = length_counts + _PRIOR_LENGTHS * _USUAL_LENGTHS[shape]

    own = weights[names.owners]
    by_character = np.maximum(smoothed[names.roles, names.rows] - own, 1e-12)
    left_out = names.product(by_character / (totals[names.roles] - own))
    left_out *= np.maximum(length_counts[lengths] - weights, 0) / (length_counts.sum() - weights)
    left_out[names.lengths > LONGEST_SPELT] = 0
    return Shape(smoothed / totals[:, None], length_counts / length_counts.sum(), left_out)


def lexicon_shapes(
    lexicon: Lexicon, words: Spellings, least: Probabilities
) -> tuple[Probabilities, NDArray[np.bool_]]:
    """[shape, role, character row] of the lexicon's names, and which words are spelt like names.

    `least` is a count for each character row, however rare in the lexicon.
    """
    general = words.count(np.log1p(lexicon.entries["frequency"]), len(least)).sum(axis=0) + least
    general = np.tile(general / general.sum(), (3, 1))
    flags = np.array([lexicon.has_tag(*tags) for tags in _FLAGS_OF_SHAPES])
    flagged = flags.any(axis=0) & (words.lengths > 1) & (words.lengths <= LONGEST_SPELT)
    names = words.only(flagged)
    as_ordinary = names.product(general[names.roles, names.rows]) / 3

    # The flags only start the sorting: many transliterations and plain words are flagged "nr".
    shares = flags[:, flagged].astype(np.float64)
    for _ in range(4):
        shapes = [estimate_shape(n, names, share, general) for n, share in enumerate(shares)]
        shares = np.array([shape.left_out for shape in shapes]) * (0.1 + flags[:, flagged])
        shares /= shares.sum(axis=0) + as_ordinary
    name_like = np.zeros(len(lexicon), np.bool_)
    name_like[flagged] = shares.sum(axis=0) > 0.8
    characters = np.array([shape.characters for shape in shapes])
    return (1 - _GENERAL_SHARE) * characters + _GENERAL_SHARE * general, name_like
