"""Deals sentences into train, validation and test, so that no folded text is in two of them.

Nothing here depends on ids or on chance, so the same corpus always gives the same splits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TEST, VALIDATION, TRAIN, HELD_BACK = range(4)
"""Text may move from the project's own set to a lower number, never to a higher one."""

_SHARE = 0.1
"""Of people's seeds, what each of test and validation may take."""
_OVERSHOOT = 1.5

Numbers = NDArray[Any]
Mask = NDArray[np.bool_]


class Sentences(NamedTuple):
    """In the order of the text."""

    documents: Numbers
    """Counted from 0."""
    fingerprints: Numbers
    own_splits: Numbers
    """What the project's own sets make of each: `TRAIN` if it may teach."""
    by_people: Mask


def deal(sentences: Sentences, *, by_document: bool) -> Numbers:
    """Each sentence's split. Only people's sentences count towards filling one."""
    own = sentences.own_splits
    places = _by_own_documents(sentences) if by_document else np.minimum(own, TRAIN)
    for split in (TEST, VALIDATION):
        spare = 1 + (split == TEST and not _holds_people(sentences, places, VALIDATION))
        if by_document or not _holds_people(sentences, places, split):
            places[_documents_for(split, sentences, places, spare, by_document)] = split
    # Where there are too few documents, one has to be cut.
    for split in (TEST, VALIDATION):
        if not _holds_people(sentences, places, split):
            places[own == split] = split
    for split in (TEST, VALIDATION):
        if not _holds_people(sentences, places, split):
            places[_end_of_train(sentences, places)] = split
    return _settled(sentences, places)


def _settled(sentences: Sentences, places: Numbers) -> Numbers:
    """Holds back what may not serve in its place, and repeats of a text of another split."""
    splits = np.where(sentences.own_splits < places, HELD_BACK, places)
    splits[sentences.own_splits == HELD_BACK] = HELD_BACK
    # People's copy of a text goes before the machine's, and test before train.
    rows = np.flatnonzero(splits != HELD_BACK)
    rows = rows[np.lexsort((splits[rows], ~sentences.by_people[rows]))]
    _, first, text = np.unique(sentences.fingerprints[rows], return_index=True, return_inverse=True)
    splits[rows[splits[rows] != splits[rows[first]][text]]] = HELD_BACK
    return splits


def _holds_people(sentences: Sentences, places: Numbers, split: int) -> bool:
    return bool((_settled(sentences, places)[sentences.by_people] == split).any())


def _count(sentences: Sentences, wanted: Mask) -> Numbers:
    """People's sentences, by document."""
    documents = sentences.documents
    return np.bincount(documents[wanted & sentences.by_people], minlength=documents.max() + 1)


def _by_own_documents(sentences: Sentences) -> Numbers:
    """A document in which people have read only dev or test sentences follows those."""
    test, dev, seeds = (_count(sentences, sentences.own_splits == s) for s in range(HELD_BACK))
    places = np.where(test >= dev, TEST, VALIDATION)
    places[(seeds > 0) | (test + dev == 0)] = TRAIN
    return places[sentences.documents]


def _documents_for(
    split: int, sentences: Sentences, places: Numbers, spare: int, by_document: bool
) -> Mask:
    """Those of train with most of the project's own set. `spare` of them stay, if they can."""
    seeds = _count(sentences, _settled(sentences, places) == TRAIN)
    own = _count(sentences, sentences.own_splits == split)
    scored = _count(sentences, sentences.own_splits < TRAIN)
    candidates = np.flatnonzero((seeds > 0) & (by_document | (scored == 0)))
    lots = np.zeros(len(seeds), np.int64)
    np.add.at(lots, sentences.documents, sentences.fingerprints)
    candidates = candidates[np.lexsort((lots[candidates], -own[candidates] / seeds[candidates]))]

    is_empty = not _holds_people(sentences, places, split)
    must_fill = is_empty and not own.any()
    available = int(np.count_nonzero(seeds))
    most = max(available - spare, available > 1)
    wanted = _SHARE * _count(sentences, sentences.own_splits == TRAIN).sum()
    chosen, taken = list[int](), 0
    for document in candidates.tolist():
        if taken >= wanted or len(chosen) >= most or not (own[document] or must_fill):
            break
        if taken + seeds[document] <= _OVERSHOOT * wanted:
            chosen.append(document)
            taken += seeds[document]
    if is_empty and not chosen and len(candidates) and most > 0:
        chosen.append(int(candidates[seeds[candidates].argmin()]))
    return np.isin(sentences.documents, chosen) & (places == TRAIN)


def _end_of_train(sentences: Sentences, places: Numbers) -> Mask:
    """One stretch of running text: sentences from all over would share their names with train."""
    seeds = np.flatnonzero(sentences.by_people & (_settled(sentences, places) == TRAIN))
    taken = np.zeros(len(places), np.bool_)
    if len(seeds) > 1:
        last = seeds[-max(round(_SHARE * len(seeds)), 1) :]
        taken[last[0] :] = np.isin(sentences.documents[last[0] :], sentences.documents[last])
    return taken & (places == TRAIN)
