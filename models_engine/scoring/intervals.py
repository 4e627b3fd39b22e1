"""Bootstrap confidence intervals: how far F would move on another sample of sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.scoring.counts import score
from models_engine.text.spans import Span

RESAMPLES = 1000
_DRAWS_AT_ONCE = 2_000_000

Tagging = Sequence[Sequence[Span]]


def score_with_intervals(gold: Tagging, predicted: Tagging) -> dict[str, Any]:
    """`Score.to_json`, with the 95% ``interval`` of F added overall and for each label.

    The interval is None where there is nothing to score. Equal input gives equal intervals.
    """
    result = score(gold, predicted).to_json()
    labels = list(result["labels"])
    if not labels:
        return result | {"interval": None}
    totals = _resampled_totals(_sentence_counts(gold, predicted, labels))
    for index, label in enumerate(labels):
        result["labels"][label]["interval"] = _interval(totals[:, index])
    return result | {"interval": _interval(totals.sum(axis=1))}


def _sentence_counts(gold: Tagging, predicted: Tagging, labels: list[str]) -> NDArray[np.float64]:
    """By sentence and label: the numerator and the denominator of F."""
    column = {label: index for index, label in enumerate(labels)}
    counts = np.zeros((len(gold), len(labels), 2))
    for row, (gold_spans, predicted_spans) in enumerate(zip(gold, predicted, strict=True)):
        wanted = {span.key for span in gold_spans}
        found = {span.key for span in predicted_spans}
        for _, _, label in wanted & found:
            counts[row, column[label], 0] += 2
        for _, _, label in (*wanted, *found):
            counts[row, column[label], 1] += 1
    return counts


def _resampled_totals(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sums of `counts` over each resample of the sentences."""
    sentences = len(counts)
    # Most sentences have the same few counts, so draw how often each kind comes up.
    kinds, frequencies = np.unique(counts.reshape(sentences, -1), axis=0, return_counts=True)
    random = np.random.default_rng(0)
    step = max(1, _DRAWS_AT_ONCE // len(kinds))
    totals = [
        random.multinomial(sentences, frequencies / sentences, min(step, RESAMPLES - done)) @ kinds
        for done in range(0, RESAMPLES, step)
    ]
    return np.concatenate(totals).reshape(RESAMPLES, -1, 2)


def _interval(totals: NDArray[np.float64]) -> list[float]:
    scored = totals[totals[:, 1] > 0]
    return np.quantile(scored[:, 0] / scored[:, 1], [0.025, 0.975]).tolist()
