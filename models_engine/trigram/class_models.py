"""P(text | label): for each label, a mixture that training weighs.

Its parts are the whole names seen, the lexicon's words by kind, three shapes of spelling, and
names made of inner words. No label is special: the data decides which parts each one uses.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.pairs import empty_table, insert
from models_engine.lexicon.trie import build_trie
from models_engine.storage import read_only
from models_engine.text.batches import Batch
from models_engine.text.folding import code_points
from models_engine.trigram.classes import Classes
from models_engine.trigram.context import Probabilities
from models_engine.trigram.inner_words import InnerWords, PieceRows, Pieces, estimate_inner_words
from models_engine.trigram.priors import Priors, priors_of
from models_engine.trigram.segmenting import segment
from models_engine.trigram.spelling import LONGEST_SPELT, SHAPES, Shape, Spellings, estimate_shape
from models_engine.trigram.tables import BIGRAM, CLASS, PIECE, NameTables

Names = Sequence[Mapping[str, float]]
"""For each label, how often each folded name was seen. A count below 1 says that it is doubtful."""

_PRIOR_NAMES = 3.0
_PRIOR_SHAPES = 0.5
_PRIOR_FLAGGED = 100.0
_PRIOR_UNFLAGGED = 1.0
_LISTED_SHARE = 0.2
_LEAST_SHAPE_WEIGHT = 0.01
_ROUNDS = 4

# Likelihood alone trusts the dictionary's flags too much, and names that people tagged too little.
ONE_WORD_BIAS = -1.0
SEEN_BIAS = 0.7


class LabelModel(NamedTuple):
    seen: Probabilities
    """By training name. This and the three kinds of weight below sum to 1."""
    kind_weights: Probabilities
    shape_weights: Probabilities
    inner_weight: float
    shapes: list[Shape]
    inner_words: InnerWords


def estimate_class_models(classes: Classes, names: Names) -> NameTables:
    priors = priors_of(classes.lexicon)
    distinct = sorted({name for of_label in names for name in of_label})
    number_of = {name: number for number, name in enumerate(distinct)}
    spellings = Spellings(
        priors.row_of_code[code_points("".join(distinct))],
        np.array([len(name) for name in distinct], np.intp),
    )
    whole, whole_channel, pieces, seen_classes = _analyse(classes, distinct)
    kinds = np.arange(len(priors.kind_share))
    rows = PieceRows(
        np.append(priors.kind[seen_classes], kinds),
        np.append(priors.within_kind[seen_classes], np.ones(len(kinds))),
        priors.kind_share,
    )
    as_word = np.where(whole >= 0, priors.within_kind[whole] * whole_channel, 0)

    models = []
    seen = np.zeros((len(distinct), len(names)))
    for label, of_label in enumerate(names):
        counts = np.zeros(len(distinct))
        counts[[number_of[name] for name in of_label]] = list(of_label.values())
        own = counts > 0
        model = _estimate_label(
            counts[own],
            spellings.only(own),
            pieces.only(own),
            priors.kind[whole[own]],
            as_word[own],
            _expected_kinds(classes, classes.label_of_word == label, np.minimum(counts, 1).sum()),
            rows,
            priors,
        )
        if not (own.any() or (classes.label_of_word == label).any()):
            # Nothing says what this label means, so it must not be guessed.
            model = model._replace(
                kind_weights=0 * model.kind_weights,
                shape_weights=0 * model.shape_weights,
                inner_weight=0.0,
            )
        seen[own, label] = model.seen
        models.append(model)
    with np.errstate(divide="ignore"):
        return _compile(models, build_trie(distinct), seen, seen_classes, rows, priors)


def _analyse(
    classes: Classes, names: list[str]
) -> tuple[NDArray[np.intp], Probabilities, Pieces, NDArray[np.intp]]:
    """Each name's class as one word (or -1) with P(text | class), its pieces, and their classes."""
    batch = Batch(names)
    path, whole_edges = segment(classes, batch, split_whole=True)
    whole, whole_channel = np.full(len(names), -1), np.zeros(len(names))
    owners = np.searchsorted(batch.starts, whole_edges["start"])
    whole[owners], whole_channel[owners] = whole_edges["cls"], np.exp(whole_edges["channel"])
    ends = path["cls"] == classes.boundary
    seen_classes, rows = np.unique(path["cls"][~ends], return_inverse=True)
    lengths = np.diff(np.flatnonzero(ends), prepend=-1) - 1
    channel = np.exp(path["channel"][~ends].astype(np.float64))
    return whole, whole_channel, Pieces(rows, lengths, channel), seen_classes


def _expected_kinds(classes: Classes, named: NDArray[np.bool_], types: float) -> Probabilities:
    """Pseudo-counts for one-word names, by kind, from the lexicon's names of this label."""
    priors = priors_of(classes.lexicon)
    expected = _PRIOR_UNFLAGGED * priors.kind_share
    listed = classes.lexicon.entries["label"] >= 0
    for words, strength in (
        (np.flatnonzero(named & ~listed), _PRIOR_FLAGGED),
        (np.flatnonzero(named & listed), _PRIOR_FLAGGED + _LISTED_SHARE * types),
    ):
        if len(words):
            shares = np.bincount(priors.kind[words], priors.unigram[words] ** 0.5, len(expected))
            expected = expected + strength * shares / shares.sum()
    return expected


def _estimate_label(
    counts: Probabilities,
    spellings: Spellings,
    pieces: Pieces,
    word_kinds: NDArray[np.intp],
    as_word: Probabilities,
    expected_kinds: Probabilities,
    rows: PieceRows,
    priors: Priors,
) -> LabelModel:
    """EM over distinct names, each scored as if it were new: the parts are there for new names."""
    types = np.minimum(counts, 1)
    shares = np.full((len(SHAPES) + 1, len(counts)), 1 / (len(SHAPES) + 1))
    weights = np.full(len(shares), 0.5 / len(shares))
    kind_weights = 0.5 * expected_kinds / expected_kinds.sum()
    for _ in range(_ROUNDS):
        shapes = [
            estimate_shape(shape, spellings, types * shares[shape], priors.shapes[shape])
            for shape in range(len(SHAPES))
        ]
        inner_words = estimate_inner_words(pieces, types * shares[-1], rows)
        composed = np.array([*(shape.left_out for shape in shapes), inner_words.left_out])
        composed = weights[:, None] * composed + 1e-300
        shares = composed / composed.sum(axis=0)
        from_kind = kind_weights[word_kinds] * as_word
        one_word = from_kind / (from_kind + composed.sum(axis=0))
        weights = (shares * types * (1 - one_word)).sum(axis=1) + _PRIOR_SHAPES
        kind_weights = np.bincount(word_kinds, types * one_word, len(kind_weights)) + expected_kinds
        total = weights.sum() + kind_weights.sum()
        weights, kind_weights = weights / total, kind_weights / total

    # Dropping the shapes that a label hardly uses saves the decoder much time.
    weights[:-1][weights[:-1] < _LEAST_SHAPE_WEIGHT] = 0
    once, twice = np.count_nonzero(counts <= 1), np.count_nonzero((counts > 1) & (counts <= 2))
    discount = np.clip((once + 1) / (once + 2 * twice + 2), 0.3, 0.9)
    seen = (counts - discount * types) / (counts.sum() + _PRIOR_NAMES)
    new = (1 - seen.sum()) / (weights.sum() + kind_weights.sum())
    return LabelModel(
        seen, new * kind_weights, new * weights[:-1], new * weights[-1], shapes, inner_words
    )


def _compile(
    models: list[LabelModel],
    trie: NDArray[Any],
    seen: Probabilities,
    seen_classes: NDArray[np.intp],
    rows: PieceRows,
    priors: Priors,
) -> NameTables:
    by_class = np.empty(len(priors.kind), CLASS)
    by_class["piece_row"] = len(seen_classes) + priors.kind
    by_class["piece_row"][seen_classes] = np.arange(len(seen_classes))
    by_class["character_row"] = priors.character_row
    by_class["within_kind"] = np.log(priors.within_kind)

    pieces = np.empty((len(rows.kind), len(models)), PIECE)
    bigrams = empty_table(sum(len(model.inner_words.bigram) for model in models), BIGRAM)
    for label, model in enumerate(models):
        inner, column = model.inner_words, pieces[:, label]
        column["whole"] = np.log(model.kind_weights[rows.kind]) + ONE_WORD_BIAS
        column["first"] = np.log(model.inner_weight * inner.first / rows.within_kind)
        column["later"] = np.log(inner.later / rows.within_kind)
        column["ending"], column["going_on"] = np.log(inner.ending), np.log1p(-inner.ending)
        column["backoff"] = np.log(inner.backoff)
        column["followers"] = 0
        np.bitwise_or.at(column["followers"], inner.bigram_contexts, 1 << (inner.bigram_rows & 63))
        slots = insert(bigrams, inner.bigram_contexts * len(models) + label, inner.bigram_rows)
        bigrams["score"][slots] = np.log(inner.bigram / rows.within_kind[inner.bigram_rows])

    used = [
        (label, weight, shape)
        for label, model in enumerate(models)
        for weight, shape in zip(model.shape_weights, model.shapes, strict=True)
        if weight
    ]
    characters = np.empty((priors.shapes.shape[2], 3, len(used)), np.float32)
    lengths = np.empty((len(used), LONGEST_SPELT + 1), np.float32)
    for number, (_, weight, shape) in enumerate(used):
        characters[:, :, number] = np.log(shape.characters.T)
        lengths[number] = np.log(weight * shape.lengths)
    shape_labels = np.array([label for label, _, _ in used], np.int32)
    seen_scores = (np.log(seen) + SEEN_BIAS).astype(np.float32)
    arrays = by_class, trie, seen_scores, pieces, bigrams, characters, lengths, shape_labels
    return NameTables(*map(read_only, arrays))
