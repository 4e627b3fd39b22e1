"""Classes of words and characters that keep the same company in the unlabelled corpus.

What the seeds teach about one word then carries over to the rest of its class.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.lexicon.rules_lattice import segment
from models_engine.text.batches import batches

_LEAST_COUNT = 4
_MOST_ITEMS = 20_000
_CONTEXTS = 400
_DIMENSIONS = 48
_ROUNDS = 8


class Clusters(NamedTuple):
    """Class 0 holds whatever is too rare to judge."""

    broad_words: NDArray[np.uint16]
    """By row of `Knowledge.words`."""
    narrow_words: NDArray[np.uint16]
    character_classes: NDArray[np.uint16]
    """By row of `Knowledge.characters`."""


def learn_clusters(
    knowledge: Knowledge, texts: Sequence[str], report: Callable[[float], None]
) -> Clusters:
    words, characters, done = [], [], 0
    for batch in batches(texts):
        report(0.5 * done / len(texts))
        words.append(segment(knowledge, batch.codes).tokens["word"].copy())
        characters.append(batch.codes.clip(max=len(knowledge.characters) - 1))
        done += len(batch.texts)
    broad, narrow = _cluster(np.concatenate(words), knowledge.words["tag"], (48, 300))
    report(0.8)
    no_kinds = np.zeros(len(knowledge.characters), np.int16)
    return Clusters(broad, narrow, *_cluster(np.concatenate(characters), no_kinds, (128,)))


def _cluster(
    sequence: NDArray[Any], kinds: NDArray[Any], sizes: Sequence[int]
) -> NDArray[np.uint16]:
    """For each size, the class of every item. A rare neighbour counts only by its kind."""
    counts = np.bincount(sequence, minlength=len(kinds))
    by_count = np.argsort(-counts, kind="stable")
    items = by_count[: min(np.count_nonzero(counts >= _LEAST_COUNT), _MOST_ITEMS)]
    classes = np.zeros((len(sizes), len(kinds)), np.uint16)
    if len(items) > max(sizes):
        ranks = np.argsort(by_count)[sequence]
        contexts = np.where(ranks < _CONTEXTS, ranks, _CONTEXTS + kinds[sequence])
        vectors = _vectors(ranks, contexts, len(items))
        classes[:, items] = [1 + _k_means(vectors, size) for size in sizes]
    return classes


def _vectors(ranks: NDArray[Any], contexts: NDArray[Any], items: int) -> NDArray[np.float32]:
    """The main components of how strongly each item draws each neighbour on either side."""
    width, sides = int(contexts.max()) + 1, []
    for item, neighbour in ((ranks[1:], contexts[:-1]), (ranks[:-1], contexts[1:])):
        pairs = (item * width + neighbour)[item < items]
        sides.append(np.bincount(pairs, None, items * width).reshape(items, -1).astype(np.float32))
    counts = np.hstack(sides)
    expected = counts.sum(axis=0) ** 0.75 + 1
    shares = counts / (counts.sum(axis=1, keepdims=True) + 1)
    strengths = _unit_rows(np.log1p(shares * (expected.sum() / expected)))
    # The first component is little but frequency.
    components = np.linalg.eigh(strengths.T @ strengths)[1][:, -_DIMENSIONS - 1 : -1]
    return _unit_rows(strengths @ components)


def _k_means(vectors: NDArray[np.float32], size: int) -> NDArray[np.int64]:
    centres = vectors[np.random.default_rng(0).choice(len(vectors), size, replace=False)]
    for _ in range(_ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        centres = _unit_rows(np.transpose([np.bincount(nearest, axis, size) for axis in vectors.T]))
    return nearest


def _unit_rows(matrix: NDArray[Any]) -> NDArray[np.float32]:
    return (matrix / (np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-9)).astype(np.float32)
