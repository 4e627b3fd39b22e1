"""What compiled kernels take for granted of a model's arrays, since they check no index.

Each function raises `Unsound` for the first array that breaks its layout. Scores are bounded too:
a search that finds no path with a finite score would follow pointers that were never set.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from models_engine.chain.calibration import Calibration
from models_engine.chain.lanes import LANES
from models_engine.chain.tags import tag_count
from models_engine.crf.features import FEATURE_COUNT
from models_engine.crf.memory import Memory
from models_engine.crf.network import HIDDEN, NEIGHBOURS
from models_engine.crf.tagger import CrfTagger
from models_engine.formats.limits import MAX_LABEL_CHARACTERS, MAX_LABELS
from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.lexicon import ENTRY, MOST_WORDS, Lexicon
from models_engine.lexicon.trie import NODE, ROOT
from models_engine.nesting.inner import InnerTagger
from models_engine.text.batches import SEPARATOR
from models_engine.trigram.context import NGRAM, UNIGRAM
from models_engine.trigram.spelling import LONGEST_SPELT
from models_engine.trigram.tables import BIGRAM, CLASS, LONGEST_NAME, PIECE
from models_engine.trigram.tagger import TrigramTagger

_LARGEST_SCORE = 10_000
_LARGEST_TRANSITION = 80
"""Its exponential must fit a float32."""
_MOST_FEATURE_VALUES = 2**26
_BASIC_PLANE, _CODE_POINTS = 0x10000, 0x110000


class Unsound(ValueError):
    """Its argument names the array or field."""


def require(holds: object, name: str) -> None:
    if not holds:
        raise Unsound(name)


def check_labels(labels: Any) -> None:
    require(isinstance(labels, list | tuple) and len(labels) <= MAX_LABELS, "labels")
    for label in labels:
        require(isinstance(label, str) and 0 < len(label) <= MAX_LABEL_CHARACTERS, "labels")
        require(not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in label), "labels")
    require(len(set(labels)) == len(labels), "labels")


def check_calibration(calibration: Calibration) -> None:
    _bounded([calibration.slope, calibration.shift], "calibration")


def check_lexicon(lexicon: Lexicon) -> None:
    entries = lexicon.entries
    _layout(entries, ENTRY, [None], "entries")
    require(0 < len(entries) <= MOST_WORDS and entries["length"].min() > 0, "entries")
    _within(entries["tag"], 0, len(lexicon.tags), "entries")
    _within(entries["label"], -1, len(lexicon.labels), "entries")
    require(np.isfinite(entries["frequency"]).all(), "entries")
    _layout(lexicon.spellings, np.int32, [lexicon.offsets[-1]], "spellings")
    _within(lexicon.spellings, 0, _CODE_POINTS, "spellings")
    _trie(trie := lexicon.trie, len(entries), "trie")
    # A lattice's first edge at each position is its single character.
    require((trie["word"][(trie["context"] == ROOT) & (trie["symbol"] >= 0)] >= 0).all(), "trie")


def check_knowledge(knowledge: known.Knowledge) -> None:
    """Apart from its lexicon."""
    words, characters = knowledge.words, knowledge.characters
    _layout(words, known.WORD, [None], "words")
    _bounded(words["cost"], "words")
    _within(words["kind"], known.NO_NAME, len(knowledge.kinds), "words")
    _within(words["tag"], 0, len(knowledge.lexicon.tags) + known.FIRST_WORD, "words")
    extra_words = len(words) - known.FIRST_WORD - len(knowledge.lexicon)
    require(extra_words >= 0, "words")
    _trie(knowledge.extra_trie, extra_words, "extra_trie")
    _layout(characters, known.CHARACTER, [_BASIC_PLANE], "characters")
    _bounded(characters.view(np.float32), "characters")
    require(min(characters[ord(SEPARATOR)].tolist()) >= known.NEVER, "characters")


def check_trigram(tagger: TrigramTagger) -> None:
    check_labels(tagger.labels)
    check_lexicon(tagger.lexicon)
    labels, names, weights = len(tagger.labels), tagger.names, tagger.weights
    unigrams, ngrams = tagger.context
    _layout(unigrams, UNIGRAM, [len(tagger.classes)], "unigrams")
    _pairs(ngrams, NGRAM, "ngrams")
    for field in ("score", "backoff"):
        _bounded(unigrams[field], "unigrams")
        _bounded(ngrams[field], "ngrams")

    _layout(names.shape_labels, np.int32, [None], "shape_labels")
    _within(names.shape_labels, 0, labels, "shape_labels")
    shapes = len(names.shape_labels)
    _layout(names.characters, np.float32, [None, 3, shapes], "characters")
    _layout(names.lengths, np.float32, [shapes, LONGEST_SPELT + 1], "lengths")
    _layout(names.pieces, PIECE, [None, labels], "pieces")
    _pairs(names.piece_bigrams, BIGRAM, "piece_bigrams")
    _layout(names.by_class, CLASS, [None], "by_class")
    require(len(names.by_class) >= tagger.classes.first_label, "by_class")
    _within(names.by_class["piece_row"], 0, len(names.pieces), "by_class")
    _within(names.by_class["character_row"], 0, len(names.characters), "by_class")
    _layout(names.seen_scores, np.float32, [None, labels], "seen_scores")
    _trie(names.seen_trie, len(names.seen_scores), "seen_trie")
    require(_depth_is_at_most(names.seen_trie, LONGEST_NAME), "seen_trie")

    _bounded(names.characters, "characters")
    # A name may be impossible.
    for name, scores in (
        ("lengths", names.lengths),
        ("seen_scores", names.seen_scores),
        ("by_class", names.by_class["within_kind"]),
        ("piece_bigrams", names.piece_bigrams["score"]),
        *(("pieces", names.pieces[field]) for field in (PIECE.names or ())[:-1]),
    ):
        _bounded(scores[scores != -np.inf], name)
    require(len(weights.scales) == len(weights.biases) == labels, "weights")
    _bounded([weights.scales, weights.biases], "weights")
    require(all(scale > 0 for scale in weights.scales), "weights")
    check_calibration(weights.calibration)


def check_vocabulary(values: NDArray[Any], ends: NDArray[Any]) -> None:
    """Before it is loaded, which makes a table as long as each feature's largest value."""
    _layout(values, np.uint32, [None], "feature_values")
    require(ends.shape == (FEATURE_COUNT,) and ends.dtype.kind == "i", "feature_ends")
    require((np.diff(ends, prepend=0) >= 0).all() and ends[-1] == len(values), "feature_ends")
    largest = (int(part.max(initial=0)) for part in np.split(values, ends[:-1]))
    require(sum(largest) <= _MOST_FEATURE_VALUES, "feature_values")


def check_crf(tagger: CrfTagger) -> None:
    check_labels(tagger.labels)
    sources, network, tags = tagger.sources, tagger.network, tag_count(tagger.labels)
    check_trigram(sources.trigram)
    check_knowledge(sources.knowledge)
    _memory(sources.memory)
    sizes = (len(sources.knowledge.words),) * 2 + (_BASIC_PLANE,)
    for (name, classes), size in zip(sources.clusters._asdict().items(), sizes, strict=True):
        _layout(classes, np.uint16, [size], name)
    _layout(network.embeddings, np.float32, [tagger.vocabulary.row_count, HIDDEN], "embeddings")
    _layout(network.output, np.float32, [NEIGHBOURS * HIDDEN, _in_lanes(tags)], "output")
    _layout(network.transitions, np.float32, [tags, _in_lanes(tags)], "transitions")
    _bounded(network.embeddings, "embeddings")
    _bounded(network.output, "output")
    _bounded(network.transitions, "transitions", _LARGEST_TRANSITION)
    check_calibration(tagger.calibration)


def check_inner(tagger: InnerTagger) -> None:
    check_labels(tagger.labels)
    check_labels(tagger.parent_labels)
    check_lexicon(tagger.lexicon)
    for memory in tagger.memories:
        _memory(memory)
    _layout(tagger.weights, np.float32, [None, _in_lanes(len(tagger.labels))], "weights")
    require(len(tagger.weights).bit_count() == 1, "weights")
    _bounded(tagger.weights, "weights")


def _in_lanes(columns: int) -> int:
    return -(-columns // LANES) * LANES


def _layout(array: NDArray[Any], dtype: DTypeLike, shape: Sequence[int | None], name: str) -> None:
    """None stands for any length."""
    require(array.dtype == dtype and array.ndim == len(shape) and array.flags.c_contiguous, name)
    require(array.flags.aligned, name)
    require(all(n in (None, found) for n, found in zip(shape, array.shape, strict=True)), name)


def _within(indexes: NDArray[Any], least: int, limit: int, name: str) -> None:
    require(not indexes.size or (indexes.min() >= least and int(indexes.max()) < limit), name)


def _bounded(scores: Any, name: str, largest: float = _LARGEST_SCORE) -> None:
    require((np.abs(scores) <= largest).all(), name)


def _pairs(table: NDArray[Any], dtype: DTypeLike, name: str) -> None:
    """A search ends only at a free slot."""
    _layout(table, dtype, [None], name)
    require(len(table).bit_count() == 1, name)
    require(3 * np.count_nonzero(table["symbol"] < 0) >= len(table), name)


def _trie(trie: NDArray[Any], words: int, name: str) -> None:
    _pairs(trie, NODE, name)
    _within(trie["word"], -1, words, name)
    _within(trie["context"], ROOT, len(trie), name)
    require(not (trie["symbol"] == ord(SEPARATOR)).any(), name)


def _depth_is_at_most(trie: NDArray[Any], depth: int) -> bool:
    nodes = np.flatnonzero(trie["word"] >= 0)
    for _ in range(depth):
        parents = trie["context"][nodes]
        nodes = parents[parents != ROOT]
    return not len(nodes)


def _memory(memory: Memory) -> None:
    _layout(memory.verdicts, np.uint32, [None], "verdicts")
    _trie(memory.trie, len(memory.verdicts), "trie")
