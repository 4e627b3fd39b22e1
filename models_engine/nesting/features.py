"""What the inner tagger knows of each part of a span. The span is the part's *parent*."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.crf.memory import Memory, usual_labels
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.trie import Matches, find_matches
from models_engine.text.batches import Batch

LONGEST_PART = 16
_WHOLE = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)

Values = NDArray[Any]


class Parent(NamedTuple):
    text: str
    label: str
    is_outer: bool


class Memories(NamedTuple):
    """How often, and under which label, each string of the training text has been a name."""

    anywhere: Memory
    inside: Memory
    """Counted only where it stood inside a span."""


@dataclass(frozen=True)
class Parts:
    """Of a batch of parents, by start: every range up to `LONGEST_PART`, and each whole text."""

    batch: Batch
    owners: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, batch: Batch) -> Parts:
        owner = np.repeat(np.arange(len(batch.texts)), np.diff(batch.starts))
        positions, limits = np.arange(len(batch.codes)), batch.starts[owner + 1] - 1
        room = limits - positions
        counts = np.minimum(room, LONGEST_PART + (positions == batch.starts[owner]))
        starts = np.repeat(positions, counts)
        lengths = np.arange(len(starts)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
        ends = np.where(lengths > LONGEST_PART, limits[starts], starts + lengths)
        return cls(batch, owner[starts], starts, ends)

    @cached_property
    def places(self) -> Values:
        """1 at the parent's start, 2 at its end, and the sum for both."""
        opening, following = self.batch.starts[self.owners], self.batch.starts[self.owners + 1]
        return (self.starts == opening) + 2 * (self.ends == following - 1)

    @cached_property
    def sizes(self) -> Values:
        """Lengths, in grades."""
        return np.digitize(self.ends - self.starts, [2, 3, 4, 5, 7, 10])

    def values_of(self, starts: Values, ends: Values, values: Values) -> Values:
        """For each part, the value of the range that it equals, or 0."""
        own, given = self.starts << 32 | self.ends, starts << 32 | ends
        places = np.searchsorted(own, given).clip(max=len(own) - 1)
        is_part, found = own[places] == given, np.zeros(len(own), np.int32)
        found[places[is_part]] = values[is_part]
        return found


class _Found:
    """The words or names of a batch that have a value."""

    def __init__(self, matches: Matches, values: Values) -> None:
        self._size = len(matches.first)
        starts = np.repeat(np.arange(self._size - 1), np.diff(matches.first))
        kept = values != 0
        self.starts, self.ends, self.values = starts[kept], matches.ends[kept], values[kept]

    @classmethod
    def remembered(cls, memory: Memory, batch: Batch) -> _Found:
        matches = find_matches(memory.trie, batch.codes)
        return cls(matches, memory.verdicts[matches.words])

    def of(self, parts: Parts) -> Values:
        return parts.values_of(self.starts, self.ends, self.values)

    def longest(self, sides: Values) -> tuple[Values, Values]:
        """By position: the length and value of the longest whose start, or end, is there."""
        packed = np.zeros(self._size, np.int64)
        np.maximum.at(packed, sides, (self.ends - self.starts) << 32 | self.values)
        return packed >> 32, packed & 0xFFFFFFFF

    def crossings(self) -> Values:
        """By position: whether one runs across it."""
        begun, ended = (np.bincount(at, None, self._size) for at in (self.starts + 1, self.ends))
        return np.cumsum(begun - ended) > 0


def features(
    parts: Parts, kinds: Values, memories: Memories, lexicon: Lexicon
) -> NDArray[np.uint32]:
    """Hashes, by part and feature. `kinds` number the parents by label and depth.

    A change to these, or to their order, changes the model format.
    """
    kind = kinds[parts.owners]
    every = chain(
        _of_characters(parts, kind),
        _of_names(parts, kind, memories),
        _of_words(parts, kind, lexicon),
    )
    return np.column_stack([_hashed(number, *values) for number, values in enumerate(every)])


def _hashed(number: int, *columns: Values) -> NDArray[np.uint32]:
    mixed = np.full(len(columns[0]), number + 1, np.uint64) * _MIX
    for column in columns:
        mixed += column.astype(np.uint64)
        mixed *= _MIX
        mixed ^= mixed >> np.uint64(29)
    return (mixed >> np.uint64(32)).astype(np.uint32)


def _of_characters(parts: Parts, kind: Values) -> Iterator[Sequence[Values]]:
    batch, starts, ends, place, size = (
        parts.batch,
        parts.starts,
        parts.ends,
        parts.places,
        parts.sizes,
    )
    codes = np.where((batch.codes >= ord("0")) & (batch.codes <= ord("9")), ord("0"), batch.codes)
    opening, limit = batch.starts[parts.owners], batch.starts[parts.owners + 1] - 1
    left, right = np.minimum(starts - opening, 3), np.digitize(limit - ends, [1, 2, 3, 4, 6, 10])
    # Before the batch's first character comes its last separator.
    first, last, before, after = codes[starts], codes[ends - 1], codes[starts - 1], codes[ends]
    yield (place,)
    yield kind, place
    yield kind, left, right
    yield place, size
    yield kind, size, place == _WHOLE
    yield (first,)
    yield (last,)
    yield last, size.clip(max=2)
    yield (before,)
    yield (after,)
    yield kind, before
    yield kind, after
    yield last, after
    yield after, codes[np.minimum(ends + 1, limit)]
    yield codes[limit - 1], place, right.clip(max=2)
    yield codes[np.maximum(ends - 2, starts)], last, size.clip(max=1)
    yield first, codes[np.minimum(starts + 1, ends - 1)], size.clip(max=2)


def _of_names(parts: Parts, kind: Values, memories: Memories) -> Iterator[Sequence[Values]]:
    """What stands inside a name is mostly a name elsewhere too, where there are more examples."""
    starts, ends, place, is_whole = parts.starts, parts.ends, parts.places, parts.places == _WHOLE
    names, inner = (_Found.remembered(memory, parts.batch) for memory in memories)
    name, was_inner, crossed = names.of(parts), inner.of(parts), names.crossings()
    (from_start, opener), (to_end, closer) = names.longest(names.starts), names.longest(names.ends)
    longer = np.sign(from_start[starts] - (ends - starts)), np.sign(to_end[ends] - (ends - starts))
    yield name, is_whole
    yield name, parts.sizes.clip(max=2), is_whole
    yield kind, place, name > 0
    yield kind, usual_labels(name), is_whole
    yield *longer, crossed[starts], crossed[ends], place
    yield usual_labels(opener[ends]), place
    yield usual_labels(closer[ends]), name > 0, is_whole
    yield was_inner, is_whole
    yield kind, place, was_inner > 0


def _of_words(parts: Parts, kind: Values, lexicon: Lexicon) -> Iterator[Sequence[Values]]:
    starts, ends, is_whole = parts.starts, parts.ends, parts.places == _WHOLE
    matches = lexicon.matches(parts.batch.codes)
    entries = lexicon.entries.take(matches.words)
    # The label of a user's list says more than a part of speech.
    types = np.where(entries["label"] >= 0, len(lexicon.tags) + entries["label"], entries["tag"])
    words = _Found(matches, types + 1)
    word, crossed = words.of(parts), words.crossings()
    (_, opener), (_, closer) = words.longest(words.starts), words.longest(words.ends)
    yield word, parts.sizes.clip(max=2), is_whole
    yield crossed[starts], crossed[ends], word > 0, parts.places
    yield kind, crossed[starts] | crossed[ends]
    yield opener[starts], is_whole
    yield closer[ends], opener[ends]
    yield closer[starts], opener[starts]
