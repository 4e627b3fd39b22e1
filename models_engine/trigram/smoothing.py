"""Estimates a context model from counts, by Katz back-off or interpolated Kneser-Ney."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.trigram.context import ContextModel, Probabilities
from models_engine.trigram.counts import BITS, LAST_ONE, LAST_TWO, Counts, count_keys

KATZ, KNESER_NEY = SMOOTHINGS = ("katz", "kneser-ney")

MOST_NGRAMS = 4_000_000
"""Past this size the rarest n-grams are left to the back-off, which bounds a model's memory."""

_KATZ_TRUSTS = 5
_FALLBACK_DISCOUNT = 0.75


def estimate_context(
    trigrams: Counts,
    smoothing: str,
    boundary: int,
    smooth_unigram: Callable[[NDArray[Any], NDArray[Any]], Probabilities],
    most_ngrams: int = MOST_NGRAMS,
) -> ContextModel:
    """`smooth_unigram` turns classes and their counts into a distribution over all classes."""
    bigrams = count_keys(trigrams.keys & LAST_TWO, trigrams.counts)
    least = _least_count(bigrams, trigrams, most_ngrams)
    kept_bigrams = bigrams.counts >= least
    # A sentence's first word has no context beyond the boundary, so the bigram says it all.
    kept_trigrams = (trigrams.counts >= least) & (trigrams.keys >> BITS & LAST_ONE != boundary)

    if smoothing == KNESER_NEY:
        contexts_seen = count_keys(trigrams.keys & LAST_TWO).counts
        opening = bigrams.keys >> BITS == boundary
        bigrams = Counts(bigrams.keys, np.where(opening, bigrams.counts, contexts_seen))
        unigrams, estimate = count_keys(bigrams.keys & LAST_ONE), _kneser_ney
    else:
        unigrams, estimate = count_keys(bigrams.keys & LAST_ONE, bigrams.counts), _katz

    model = ContextModel.from_unigram(smooth_unigram(*unigrams))
    keys = bigrams.keys[kept_bigrams]
    bigram = estimate(bigrams, kept_bigrams, model.unigram[keys & LAST_ONE])
    model = replace(model, bigram_keys=keys, bigram=bigram)
    keys = trigrams.keys[kept_trigrams]
    trigram = estimate(trigrams, kept_trigrams, model.bigram_probabilities(keys & LAST_TWO))
    return replace(model, trigram_keys=keys, trigram=trigram)


def _least_count(bigrams: Counts, trigrams: Counts, most_ngrams: int) -> int:
    sizes = _counts_of_counts(bigrams, 1000) + _counts_of_counts(trigrams, 1000)
    at_least = np.cumsum(sizes[::-1])[::-1]
    return max(1, int(np.count_nonzero(at_least > most_ngrams)))


def _counts_of_counts(ngrams: Counts, highest: int) -> NDArray[Any]:
    """Item r says how many n-grams occur r times; the last item takes in all higher counts."""
    return np.bincount(np.minimum(ngrams.counts, highest), minlength=highest + 1)


def _by_context(ngrams: Counts, kept: NDArray[np.bool_]) -> tuple[NDArray[Any], Probabilities]:
    """For each kept n-gram, a number for its context and that context's whole count."""
    starts = np.flatnonzero(np.diff(ngrams.keys >> BITS, prepend=-1))
    contexts = np.searchsorted(starts, np.flatnonzero(kept), side="right") - 1
    totals = np.add.reduceat(ngrams.counts, starts)[contexts].astype(np.float64)
    return np.cumsum(np.diff(contexts, prepend=contexts[:1]) != 0), totals


def _kneser_ney(ngrams: Counts, kept: NDArray[np.bool_], lower: Probabilities) -> Probabilities:
    """Chen and Goodman's three discounts, clipped because class counts can break them."""
    n = _counts_of_counts(ngrams, 5)
    discounts = np.array([0, 1, 1, 1]) * _FALLBACK_DISCOUNT
    if n[1:5].all():
        r = np.arange(1, 4)
        discounts[1:] = np.clip(
            r - (r + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4], 0.3, r - 0.05
        )
    contexts, totals = _by_context(ngrams, kept)
    counts = ngrams.counts[kept]
    own = (counts - discounts[np.minimum(counts, 3)]) / totals
    return own + (1 - np.bincount(contexts, own)[contexts]) * lower


def _katz(ngrams: Counts, kept: NDArray[np.bool_], lower: Probabilities) -> Probabilities:
    """Good-Turing discounts for low counts, or an absolute discount where those make no sense."""
    n = _counts_of_counts(ngrams, _KATZ_TRUSTS + 2)
    r = np.arange(1, _KATZ_TRUSTS + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        common = (_KATZ_TRUSTS + 1) * n[_KATZ_TRUSTS + 1] / n[1]
        ratios = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common)
    ratios = np.where((ratios > 0) & (ratios < 1), ratios, 1 - _FALLBACK_DISCOUNT / r)
    contexts, totals = _by_context(ngrams, kept)
    counts = ngrams.counts[kept]
    discounted = counts * np.append(ratios, 1)[np.minimum(counts, _KATZ_TRUSTS + 1) - 1]
    # A context with only trusted counts would leave nothing for unseen words.
    nothing_left = np.bincount(contexts, discounted)[contexts] >= totals
    return discounted / (totals + nothing_left)
