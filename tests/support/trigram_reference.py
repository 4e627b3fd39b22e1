"""The decoder's job in plain Python: score every reading of a short sentence."""

import numpy as np

from models_engine.text.batches import Batch
from models_engine.trigram.counts import trigram_keys
from models_engine.trigram.lattice import word_lattice
from models_engine.trigram.spelling import FIRST, LAST, MIDDLE


def readings(tagger, context, text):
    """(score, edges) for each path, where an edge is (start, end, class, channel score)."""
    classes, batch = tagger.classes, Batch([text])
    lattice, _ = word_lattice(classes, tagger.context.unigrams, batch)
    words = [edge[:4] for edge in lattice.edges.tolist()]
    edges = list(words)
    for start in range(len(text)):
        for end in range(start + 1, len(text) + 1):
            for label in range(len(classes.labels)):
                score = name_score(tagger.names, batch.codes, words, start, end, label)
                score = tagger.weights.scales[label] * score + tagger.weights.biases[label]
                if score > -np.inf:
                    edges.append((start, end, classes.first_label + label, score))

    def paths(position):
        if position > len(text):
            return [[]]
        return [[edge, *rest] for edge in edges if edge[0] == position for rest in paths(edge[1])]

    found = paths(0)
    keys = trigram_keys(np.array([edge[2] for path in found for edge in path]), classes.boundary)
    scores = iter(np.log(context.probabilities(keys)).tolist())
    return [(sum(edge[3] + next(scores) for edge in path), path) for path in found]


def name_score(tables, codes, words, start, end, label):
    """log P(text | label): the sum of the mixture's parts."""
    parts = [-np.inf]
    node = -1
    for code in codes[start:end]:
        node = slot_of(tables.seen_trie, node, code) if node is not None else None
    if node is not None and tables.seen_trie["word"][node] >= 0:
        parts.append(tables.seen_scores[tables.seen_trie["word"][node], label])

    characters = [next(edge[2] for edge in words if edge[0] == at) for at in range(start, end)]
    rows = tables.by_class["character_row"][characters]
    roles = [FIRST, *[MIDDLE] * (len(rows) - 2), LAST][: len(rows)]
    for shape in np.flatnonzero(tables.shape_labels == label):
        parts.append(tables.characters[rows, roles, shape].sum() + tables.lengths[shape, len(rows)])

    # Each position keeps its best unfinished name.
    unfinished = {start: (0.0, None)}
    for edge_start, edge_end, cls, channel in words:
        if edge_start in unfinished and edge_end <= end:
            score, previous = unfinished[edge_start]
            row, _, within_kind = tables.by_class[cls].tolist()
            piece = tables.pieces[row, label]
            score += channel + within_kind
            if previous is None:
                finished, going_on = score + piece["whole"], score + piece["first"]
            else:
                slot = slot_of(tables.piece_bigrams, previous * tables.pieces.shape[1] + label, row)
                backed_off = tables.pieces[previous, label]["backoff"] + piece["later"]
                score += backed_off if slot is None else tables.piece_bigrams["score"][slot]
                finished, going_on = score + piece["ending"], score + piece["going_on"]
            if edge_end == end:
                parts.append(finished)
            elif going_on > unfinished.get(edge_end, (-np.inf,))[0]:
                unfinished[edge_end] = going_on, row
    return float(np.logaddexp.reduce(np.array(parts, np.float64)))


def slot_of(table, context, symbol):
    return next(
        iter(np.flatnonzero((table["context"] == context) & (table["symbol"] == symbol))), None
    )
