"""Many texts as one array of folded code points, which is what compiled kernels take."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.text.folding import code_points, folding_table
from models_engine.text.spans import Span

SEPARATOR = "\uffff"
"""Follows every text. It is a Unicode non-character, and no word or pattern may hold it."""


class Batch:
    """Text i is codes[starts[i] : starts[i + 1] - 1]."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.codes = folding_table().take(code_points(SEPARATOR.join([*texts, ""])))
        self.starts = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, out=self.starts[1:])

    def folded(self) -> str:
        """`codes` as a string."""
        return self.codes.tobytes().decode("utf-32-le", "surrogatepass")

    def spans(
        self,
        starts: NDArray[Any],
        ends: NDArray[Any],
        labels: NDArray[Any],
        label_names: Sequence[str],
        confidences: NDArray[Any] | None = None,
    ) -> list[list[Span]]:
        """Deals ranges of the batch, sorted by start, out to their texts."""
        bounds = np.searchsorted(starts, self.starts)
        offsets = np.repeat(self.starts[:-1], np.diff(bounds))
        fields = zip(
            (starts - offsets).tolist(),
            (ends - offsets).tolist(),
            map(label_names.__getitem__, labels.tolist()),
            repeat(None) if confidences is None else confidences.tolist(),
            strict=False,
        )
        # Three times as fast as calling Span, whose constructor is written in Python.
        spans: list[Any] = list(map(tuple.__new__, repeat(Span), fields))
        return [spans[first:last] for first, last in pairwise(bounds.tolist())]


def batches(texts: Sequence[str], characters: int = 32_000) -> Iterator[Batch]:
    """Batches small enough for their working arrays to stay in the processor's cache."""
    sizes = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    cuts = np.flatnonzero(np.diff(sizes // characters, prepend=-1)).tolist()
    for first, last in pairwise([*cuts, len(texts)]):
        yield Batch(texts[first:last])
