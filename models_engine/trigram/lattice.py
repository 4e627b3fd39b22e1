"""The word lattice: lexicon words, derived words, factoids and unknown characters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel, prefetch
from models_engine.lexicon.factoids import factoid_matches
from models_engine.lexicon.lexicon import Lexicon, per_lexicon
from models_engine.text.batches import Batch
from models_engine.trigram.classes import Classes
from models_engine.trigram.tables import EDGE, Lattice

# log P(text | class) of what is not a plain lexicon word.
UNKNOWN_CHARACTER = -8.0
FACTOID_CHARACTER = -1.2
PLURAL = -4.5
REDUPLICATION = -5.0

_PREFETCH_EDGES = 32
_NOUN, _PREDICATE = 1, 2
_PLURAL_SUFFIX = ord("们")
_LE, _YI, _BU = map(ord, "了一不")


@per_lexicon
def _stem_types(lexicon: Lexicon) -> NDArray[np.int8]:
    predicates = lexicon.has_tag("v", "vn", "a", "ad", "an", "z")
    return (_NOUN * lexicon.has_tag("n") + _PREDICATE * predicates).astype(np.int8)


def word_lattice(
    classes: Classes, unigrams: NDArray[Any], batch: Batch
) -> tuple[Lattice, NDArray[np.float64]]:
    """The lattice, and for each position the best unigram score from the start of its sentence.

    The first edge at each position is its single character, or the boundary at a separator.
    """
    matches = classes.lexicon.matches(batch.codes)
    factoids = factoid_matches(batch.codes)
    # Each word may also be a stem twice over, and each position may be unknown or start AABB.
    edges = np.empty(3 * len(matches.words) + len(factoids) + 2 * len(batch.codes), EDGE)
    first = np.empty(len(batch.codes) + 1, np.int32)
    so_far = np.full(len(batch.codes) + 1, -np.inf)
    stem_types = _stem_types(classes.lexicon)
    _assemble(batch.codes, batch.starts, *matches, factoids, stem_types, first, edges)
    _estimate(unigrams, classes.boundary, edges[: first[-1]], so_far)
    return Lattice(first, edges[: first[-1]]), so_far


@inlined
def _add(edges: NDArray[Any], count: int, start: int, end: int, cls: int, channel: float) -> int:
    edge = edges[np.uint64(count)]
    edge.start, edge.end, edge.cls, edge.channel = start, end, cls, channel
    return count + 1


@inlined
def _reduplication_end(codes: NDArray[Any], start: int, end: int, limit: int) -> int:
    """Where 看看, 研究研究, 看了看, 看一看 or 好不好 ends, given its stem; or 0."""
    copy = end + (codes[end] == _LE or codes[end] == _YI or codes[end] == _BU)
    length = end - start
    if length > 2 or copy + length > limit or codes[copy] != codes[start]:
        return 0
    return copy + length if codes[copy + length - 1] == codes[end - 1] else 0


@kernel
def _assemble(
    codes: NDArray[Any],
    starts: NDArray[Any],
    first_match: NDArray[Any],
    ends: NDArray[Any],
    words: NDArray[Any],
    factoids: NDArray[Any],
    stem_types: NDArray[Any],
    first: NDArray[Any],
    edges: NDArray[Any],
) -> None:
    boundary = len(stem_types)
    unknown, first_factoid = boundary + 1, boundary + 2
    count = factoid = 0
    for sentence in range(len(starts) - 1):
        limit = starts[sentence + 1] - 1
        for start in range(starts[sentence], limit):
            first[start] = count
            if first_match[start] == first_match[start + 1]:
                count = _add(edges, count, start, start + 1, unknown, UNKNOWN_CHARACTER)
            for match in range(first_match[start], first_match[start + 1]):
                end, word = np.int64(ends[match]), np.int64(words[match])
                count = _add(edges, count, start, end, word, 0.0)
                if codes[end] == _PLURAL_SUFFIX and stem_types[word] == _NOUN:
                    count = _add(edges, count, start, end + 1, word, PLURAL)
                repeated = _reduplication_end(codes, start, end, limit)
                if repeated and stem_types[word] == _PREDICATE:
                    count = _add(edges, count, start, repeated, word, REDUPLICATION)
            # 高高兴兴 has its stem in the middle.
            doubled = start + 4 <= limit and codes[start] == codes[start + 1]
            if doubled and codes[start + 2] == codes[start + 3] != codes[start]:
                for match in range(first_match[start + 1], first_match[start + 2]):
                    if ends[match] == start + 3:
                        stem = np.int64(words[match])
                        count = _add(edges, count, start, start + 4, stem, REDUPLICATION)
            while factoid < len(factoids) and factoids[factoid, 0] == start:
                end, cls = np.int64(factoids[factoid, 1]), first_factoid + factoids[factoid, 2]
                channel = (end - start) * FACTOID_CHARACTER
                count = _add(edges, count, start, end, cls, channel)
                factoid += 1
        first[limit] = count
        count = _add(edges, count, limit, limit + 1, boundary, 0.0)
    first[len(codes)] = count


@kernel
def _estimate(
    unigrams: NDArray[Any], boundary: int, edges: NDArray[Any], so_far: NDArray[Any]
) -> None:
    so_far[0] = 0.0
    for index in range(len(edges)):
        edge = edges[index]
        start, end = np.uint32(edge.start), np.uint32(edge.end)
        prefetch(unigrams, edges[np.uint32(min(index + _PREFETCH_EDGES, len(edges) - 1))].cls)
        edge.estimate = edge.channel + unigrams[np.uint32(edge.cls)].score
        reached = 0.0 if edge.cls == boundary else so_far[start] + edge.estimate
        so_far[end] = max(so_far[end], reached)
