"""Bootstrap confidence intervals: how far F would move on another sample of sentences."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.scoring.counts import score
from models_engine.text.spans import Span, inner_spans, is_nested, outer_spans

LAYERS = {"outer": outer_spans, "inner": inner_spans}
RESAMPLES = 1000
_DRAWS_AT_ONCE = 2_000_000

Tagging = Sequence[Sequence[Span]]


def score_with_intervals(
    gold: Tagging, predicted: Tagging, groups: Sequence[Hashable] = ()
) -> dict[str, Any]:
    """`Score.to_json`, with the 95% ``interval`` of F added overall and for each label.

    The interval is None where there is nothing to score. Equal input gives equal intervals.
    Sentences of equal `groups` were drawn together, and so tell less than as many drawn apart.
    If any span is nested, ``outer`` and ``inner`` score each side's spans of that layer alone.
    """
    result = _scored(gold, predicted, groups)
    if any(map(is_nested, chain(gold, predicted))):
        for name, layer in LAYERS.items():
            result[name] = _scored(list(map(layer, gold)), list(map(layer, predicted)), groups)
    return result


def _scored(gold: Tagging, predicted: Tagging, groups: Sequence[Hashable]) -> dict[str, Any]:
    result = score(gold, predicted).to_json()
    labels = list(result["labels"])
    if not labels:
        return result | {"interval": None}
    counts = _sentence_counts(gold, predicted, labels)
    # Resampling a few groups gives too narrow an interval, so that of the sentences holds too.
    samples = [_resampled_totals(units) for units in (counts, *_by_group(counts, groups))]
    for index, label in enumerate(labels):
        result["labels"][label]["interval"] = _widest(totals[:, index] for totals in samples)
    return result | {"interval": _widest(totals.sum(axis=1) for totals in samples)}


def _by_group(counts: NDArray[np.float64], groups: Sequence[Hashable]) -> list[NDArray[np.float64]]:
    """Nothing, if each sentence stands alone."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    if len(numbers) == len(groups):
        return []
    sums = np.zeros((len(numbers), *counts.shape[1:]))
    np.add.at(sums, [numbers[group] for group in groups], counts)
    return [sums]


def _widest(samples: Iterable[NDArray[np.float64]]) -> list[float]:
    lows, highs = zip(*map(_interval, samples), strict=True)
    return [min(lows), max(highs)]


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
