"""Tells whether most of a text's wording has been seen before."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from models_engine.text.batches import Batch

RUN = 5
COPIED_SHARE = 0.7
"""A near copy has this share of its runs of characters in common with the texts seen."""

_TEXTS_AT_ONCE = 5_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PADDING = "\0" * (RUN - 1)


class SeenText:
    """Width, case, script and the values of digits make no difference."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        remaining = iter(texts)
        parts = [np.array([np.iinfo(np.uint32).max], np.uint32)]  # No search ends past this.
        while chunk := list(islice(remaining, _TEXTS_AT_ONCE)):
            parts.append(_runs(chunk))
        self._earlier = np.sort(np.concatenate(parts))
        self._added: set[int] = set()

    def add_if_new(self, text: str) -> bool:
        """False for a near copy, which is not added."""
        runs = _runs([text])
        unseen = set(runs[self._earlier[np.searchsorted(self._earlier, runs)] != runs].tolist())
        unseen = {run for run in unseen if run not in self._added}
        if len(unseen) <= (1 - COPIED_SHARE) * len(runs):
            return False
        self._added |= unseen
        return True


def _runs(texts: list[str]) -> NDArray[np.uint32]:
    """The distinct hashes of the runs. Padding gives even the shortest text some."""
    codes = Batch([text.strip() + _PADDING for text in texts]).codes.astype(np.uint64)
    codes[(codes >= ord("0")) & (codes <= ord("9"))] = ord("0")
    count = len(codes) - RUN
    hashes = np.zeros(count, np.uint64)
    for offset in range(RUN):
        hashes = (hashes + codes[offset : offset + count]) * _MIXER
    return np.unique((hashes >> np.uint64(32)).astype(np.uint32))
