"""Segments text by the lexicon alone, with no context model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import kernel
from models_engine.lexicon.fmm import longest_matches
from models_engine.lexicon.lexicon import Lexicon, per_lexicon
from models_engine.lexicon.trie import Matches
from models_engine.text.batches import Batch
from models_engine.trigram.classes import Classes
from models_engine.trigram.context import ContextModel
from models_engine.trigram.lattice import word_lattice
from models_engine.trigram.priors import priors_of


@per_lexicon
def _unigrams(lexicon: Lexicon) -> NDArray[Any]:
    return ContextModel.from_unigram(priors_of(lexicon).unigram).compile().unigrams


def segment(
    classes: Classes, batch: Batch, *, split_whole: bool = False
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The edges of the best path, boundaries included, and the edges that span a whole text.

    With `split_whole`, the path cuts every text that has more than one character.
    """
    (first, edges), _ = word_lattice(classes, _unigrams(classes.lexicon), batch)
    is_start = np.zeros(len(batch.codes) + 2, np.bool_)
    is_start[batch.starts] = True
    whole = is_start[edges["start"]] & is_start[edges["end"] + 1]
    whole &= edges["cls"] != classes.boundary
    if split_whole:
        edges["estimate"][whole & (edges["end"] - edges["start"] > 1)] = -np.inf
    chosen = np.zeros(len(edges), np.bool_)
    _best_path(edges, classes.boundary, np.full(len(first), -np.inf), first, chosen)
    return edges[chosen], edges[whole]


def greedy_path(classes: Classes, batch: Batch) -> NDArray[Any]:
    """Forward maximum matching over words and factoids; the lexicon's names become entities."""
    (first, edges), _ = word_lattice(classes, _unigrams(classes.lexicon), batch)
    # Of equally long edges, the earliest is the lexicon's.
    ranks = edges["end"].astype(np.int64) << 32 | len(edges) - np.arange(len(edges))
    longest = (len(edges) - (np.maximum.reduceat(ranks, first[:-1]) & 0xFFFFFFFF)).astype(np.int32)
    one_each = Matches(np.arange(len(first), dtype=np.int32), edges["end"][longest], longest)
    path = edges[longest_matches(one_each)[2]]
    words = np.flatnonzero((path["cls"] < classes.boundary) & (path["channel"] == 0))
    labels = classes.label_of_word[path["cls"][words]].astype(np.int32)
    path["cls"][words[labels >= 0]] = classes.first_label + labels[labels >= 0]
    return path


@kernel
def _best_path(
    edges: NDArray[Any],
    boundary: int,
    to_end: NDArray[Any],
    best_edge: NDArray[Any],
    chosen: NDArray[Any],
) -> None:
    for index in range(len(edges) - 1, -1, -1):
        edge = edges[index]
        score = 0.0 if edge.cls == boundary else edge.estimate + to_end[edge.end]
        if score > to_end[edge.start]:
            to_end[edge.start], best_edge[edge.start] = score, index
    position = 0
    while position < len(to_end) - 1:
        chosen[best_edge[position]] = True
        position = edges[best_edge[position]].end
