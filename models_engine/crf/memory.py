"""Names seen in tagged text, and how reliably each string was a name there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.trie import build_trie, find_matches
from models_engine.text.batches import batches
from models_engine.text.folding import fold
from models_engine.text.records import Record


class Memory(NamedTuple):
    trie: NDArray[Any]
    verdicts: NDArray[np.uint32]
    """For each name, its usual label, how often it was one and how often not; 0 if never seen."""


def usual_labels(verdicts: NDArray[Any]) -> NDArray[Any]:
    """Counted from 1, and 0 for a name that was never seen."""
    return (verdicts + 17) // 18


class NameCounts:
    """Counted by fold, so that a sentence can be shown a memory that never saw it."""

    def __init__(self, folds: Sequence[Sequence[Record]], labels: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        label_numbers = {label: number for number, label in enumerate(labels)}
        mentions = [
            (number, numbers.setdefault(name, len(numbers)), label_numbers[label])
            for number, records in enumerate(folds)
            for record in records
            for start, end, label, _ in record.spans
            if label in label_numbers and (name := fold(record.text[start:end]))
        ]
        self._trie = build_trie(list(numbers))
        self._mentions = np.array(mentions, np.int64).reshape(-1, 3)
        self._label_count = max(len(labels), 1)
        self._occurrences = np.zeros((len(folds), len(numbers)), np.int64)
        for counts, records in zip(self._occurrences, folds, strict=True):
            for batch in batches([record.text for record in records], 250_000):
                counts += np.bincount(
                    find_matches(self._trie, batch.codes).words, None, len(counts)
                )

    def memory(self, without: int | None = None) -> Memory:
        kept = np.arange(len(self._occurrences)) != without
        _, names, labels = self._mentions[kept[self._mentions[:, 0]]].T
        occurrences = self._occurrences[kept].sum(axis=0)
        tagged = np.bincount(
            names * self._label_count + labels, None, len(occurrences) * self._label_count
        ).reshape(-1, self._label_count)
        best = tagged.max(axis=1)
        share = np.digitize(best / occurrences.clip(1), [0.03, 0.15, 0.4, 0.7, 0.95])
        verdicts = 1 + (tagged.argmax(axis=1) * 3 + np.digitize(best, [2, 5])) * 6 + share
        return Memory(self._trie, np.where(best > 0, verdicts, 0).astype(np.uint32))
