"""The paper's step 6: P(z | x y) = Σ λᵢ Pᵢ(z | x y), with the weights fitted by EM."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.trigram.context import ContextModel, Probabilities
from models_engine.trigram.counts import BITS, LAST_ONE


def mixture_weights(
    likelihoods: NDArray[Any],
    event_weights: NDArray[Any] | float = 1.0,
    pseudo_counts: NDArray[Any] | float = 1.0,
    rounds: int = 50,
) -> Probabilities:
    """EM for a mixture, where likelihoods[i, e] is what component i gives event e.

    The pseudo-counts keep every weight above 0, and decide alone where there are no events.
    """
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(rounds):
        mixed = np.einsum("i,ie->e", weights, likelihoods)
        weights = weights * np.einsum("ie,e->i", likelihoods, event_weights / mixed) + pseudo_counts
        weights /= weights.sum()
    return weights


def fit_weights(
    models: Sequence[ContextModel], held_out_keys: NDArray[np.int64], first_label: int
) -> Probabilities:
    """Fits the weights to the held-out trigrams that predict an entity or the word after one."""
    last_two = np.maximum(held_out_keys & LAST_ONE, held_out_keys >> BITS & LAST_ONE)
    keys = held_out_keys[last_two >= first_label]
    return mixture_weights(np.array([model.probabilities(keys) for model in models]))


def interpolate(models: Sequence[ContextModel], weights: Probabilities) -> ContextModel:
    """One back-off model, so that decoding costs the same however many models are mixed.

    It is the exact mixture for each n-gram that any model lists. The others share the rest of
    their context's probability in proportion to the mixture one order below.
    """
    bigram_keys = _union([model.bigram_keys for model in models])
    trigram_keys = _union([model.trigram_keys for model in models])
    unigram = np.zeros(len(models[0].unigram))
    bigram, trigram = np.zeros(len(bigram_keys)), np.zeros(len(trigram_keys))
    for model, weight in zip(models, weights, strict=True):
        unigram += weight * model.unigram
        bigram += weight * model.bigram_probabilities(bigram_keys)
        trigram += weight * model.probabilities(trigram_keys)
    return ContextModel(unigram, bigram_keys, bigram, trigram_keys, trigram)


def _union(parts: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    keys = np.sort(np.concatenate(parts))
    return keys[np.diff(keys, prepend=-1) != 0]
