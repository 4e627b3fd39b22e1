"""The lowest order of the context model: counts, mixed with the lexicon's frequencies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.trigram.classes import Classes
from models_engine.trigram.context import Probabilities
from models_engine.trigram.counts import Counts
from models_engine.trigram.priors import priors_of

_DISCOUNT = 0.8
_OVERRULING = 10
_LEAST_FOR_A_MARK = 2e-4
_PRIOR_WORDS = 300
_ORDINARY_SHARE_OF_FLAGGED = 0.1
_ORDINARY_SHARE_OF_LISTED = 1e-3
_SHARE_OF_A_LABEL = 0.002


def smooth_unigram(
    classes: Classes, overruled: Counts, seen: NDArray[Any], counts: NDArray[Any]
) -> Probabilities:
    """Gives each kind of word the weight that best predicts each occurrence from all the others.

    `overruled` counts the times that a word stood in corrected text and was part of an entity.
    """
    priors = priors_of(classes.lexicon)
    label_count = len(classes.labels)
    kind = np.append(priors.kind, len(priors.kind_share) + np.arange(label_count))
    within_kind = np.append(priors.within_kind, np.ones(label_count))

    named = classes.label_of_word >= 0
    listed = classes.lexicon.entries["label"] >= 0
    expected = np.append(priors.unigram, np.full(label_count, _SHARE_OF_A_LABEL))
    expected[np.flatnonzero(named)] *= _ORDINARY_SHARE_OF_FLAGGED
    expected[np.flatnonzero(named & listed)] *= _ORDINARY_SHARE_OF_LISTED
    pseudo_counts = _PRIOR_WORDS * np.bincount(kind, expected)

    discounted = counts - _DISCOUNT
    from_others = np.maximum(discounted - 1, 0) / max(discounted.sum() - 1, 1)
    kind_weights = pseudo_counts / pseudo_counts.sum() / 2
    for _ in range(10):
        from_kind = kind_weights[kind[seen]] * within_kind[seen]
        explained = counts * from_kind / (from_kind + (1 - kind_weights.sum()) * from_others)
        kind_weights = np.bincount(kind[seen], explained, len(pseudo_counts)) + pseudo_counts
        kind_weights = kind_weights / (counts.sum() + pseudo_counts.sum())

    unigram = kind_weights[kind] * within_kind
    unigram[priors.marks] = np.maximum(unigram, np.minimum(expected, _LEAST_FOR_A_MARK))[
        priors.marks
    ]
    unigram[overruled.keys] /= 1 + _OVERRULING * overruled.counts
    unigram[seen] += (1 - kind_weights.sum()) * discounted / discounted.sum()
    return unigram / unigram.sum()
