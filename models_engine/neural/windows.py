"""Cuts tokens into overlapping windows that fit the encoder, and groups those into batches."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

LONGEST_WINDOW = 254
"""Attention's cost grows with the square of this, and a name needs far less context."""


class Window(NamedTuple):
    """The encoder reads the tokens `start` to `end`, and answers for `own_start` to `own_end`."""

    start: int
    end: int
    own_start: int
    own_end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def windows_of(offsets: Iterable[int], longest: int) -> list[Window]:
    """Each token is one window's own, and has an eighth of a window of context on both sides."""
    margin, windows = longest // 8, []
    for start, end in pairwise(offsets):
        if end - start > longest:
            parts = -((start - end) // (longest - 2 * margin))
        else:
            parts = min(end - start, 1)
        cuts = [start + (end - start) * part // max(parts, 1) for part in range(parts + 1)]
        windows += [
            Window(max(start, left - margin), min(end, right + margin), left, right)
            for left, right in pairwise(cuts)
        ]
    return windows


def in_batches(windows: Sequence[Window], order: Iterable[int], tokens: int) -> list[list[int]]:
    """The indexes in that order, in batches of about that many tokens."""
    batches: list[list[int]] = []
    filled = tokens
    for index in order:
        if filled >= tokens:
            batches.append([])
            filled = 0
        batches[-1].append(index)
        filled += windows[index].size
    return batches
