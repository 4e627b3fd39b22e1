"""Gives each feature value that training saw often enough a row of the network's embeddings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.crf.network import DROPPED, Rows

LEAST_COUNT = 2
_MOST_VALUES = 60_000


class Vocabulary:
    """Each feature has one more row for all its rare values, which so stands for unseen ones."""

    def __init__(self, values: Sequence[NDArray[Any]]) -> None:
        self._values = values
        self._tables = []
        self.row_count = DROPPED + 1
        for known in values:
            table = np.full(int(known.max(initial=0)) + 2, self.row_count, np.uint32)
            table[known] += np.arange(1, len(known) + 1, dtype=np.uint32)
            self._tables.append(table)
            self.row_count += len(known) + 1

    @classmethod
    def of(cls, features: Iterable[NDArray[Any]]) -> Vocabulary:
        values = []
        for feature in features:
            counts = np.bincount(feature)
            frequent = np.flatnonzero(counts >= LEAST_COUNT)
            # Frequent values come first, so that the rows most in use lie together.
            values.append(frequent[np.argsort(-counts[frequent], kind="stable")[:_MOST_VALUES]])
        return cls(values)

    def look_up(self, features: Iterable[NDArray[Any]], rows: Rows) -> None:
        for table, feature, feature_rows in zip(self._tables, features, rows, strict=True):
            table.take(feature, mode="clip", out=feature_rows)

    def save(self, folder: Path) -> None:
        values = np.concatenate(self._values).astype(np.uint32)
        ends = np.cumsum([len(known) for known in self._values])
        storage.write_arrays(folder, {"feature_values": values, "feature_ends": ends})

    @classmethod
    def load(cls, folder: Path) -> Vocabulary:
        ends = storage.read_array(folder, "feature_ends")
        return cls(np.split(storage.read_array(folder, "feature_values"), ends[:-1]))
