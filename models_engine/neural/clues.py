"""What the dictionary, the word lists and the rules say of each character.

The encoder has read no dictionary, and with these it does as well on fewer layers.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from models_engine.crf.marks import Feature, describe_phrases, marks
from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_names import find_names
from models_engine.text.batches import Batch

_ROLES = (
    known.SURNAME,
    known.SHORT_PLACE,
    known.PLACE_ENDING,
    known.ORGANISATION_BEGINNING,
    known.BEFORE_PERSON,
    known.AFTER_PERSON,
    known.DOUBTFUL_PERSON,
    known.DOUBTFUL_PLACE,
    known.MODIFIER,
)
_GUESSES = (known.CHINESE_NAME, known.FOREIGN_NAME, known.UNLISTED_PLACE)
_PARTS_OF_SPEECH, _KINDS = 251, 61
_SIZES = (28, _PARTS_OF_SPEECH, *[4 * _KINDS + 12] * 2, *[28] * 3, 9, 56, *[2] * len(_ROLES))
_FIRST_VALUES = np.cumsum([0, *_SIZES[:-1]])

CLUE_COUNT, CLUE_VALUES = len(_SIZES), sum(_SIZES)


def clues_of(knowledge: Knowledge, texts: Sequence[str]) -> NDArray[np.int64]:
    """For each character of the joined texts, `CLUE_COUNT` numbers below `CLUE_VALUES`."""
    batch = Batch(texts)
    columns = np.column_stack(list(_clues(knowledge, batch.codes)))
    return np.delete(columns + _FIRST_VALUES, batch.starts[1:] - 1, axis=0)


def _clues(knowledge: Knowledge, codes: NDArray[np.int32]) -> Iterator[Feature]:
    """A change to these, or to their order, changes the model format."""
    cut, length = segment(knowledge, codes), len(codes)
    tokens, words = cut.tokens, knowledge.words.take(cut.tokens["word"])
    sizes = tokens["end"] - tokens["start"]
    yield marks(length, tokens["start"], tokens["end"], sizes.clip(max=5))
    tags = [*knowledge.lexicon.tags, *map(str, range(known.FIRST_WORD))]
    yield _numbered(tags, _PARTS_OF_SPEECH)[words["tag"]].repeat(sizes)

    # The last row serves proper words of no kind.
    kinds = np.append(_numbered(knowledge.kinds, _KINDS), _KINDS)
    names = find_names(knowledge, codes, tokens)
    yield marks(length, names["start"], names["end"], kinds[names["kind"]])
    listed = knowledge.words.take(cut.edges["word"])
    proper = (listed["kind"] >= 0) | (listed["roles"] & known.PROPER > 0)
    proper &= cut.edges["end"] - cut.edges["start"] > 1
    edges = cut.edges[proper]
    yield marks(length, edges["start"], edges["end"], kinds[listed["kind"][proper]])
    for sort in _GUESSES:
        chosen = cut.guesses["word"] == sort
        guesses, gains = cut.guesses[chosen], cut.gains[chosen]
        grades = np.digitize(gains, [-2.5, 0, 2.5, 5, 9])
        yield marks(length, guesses["start"], guesses["end"], grades, gains)

    phrases = np.empty((4, len(tokens)), np.int32)
    describe_phrases(words, tokens["word"].copy(), codes.take(tokens["start"]), phrases)
    _, to_ending, name_behind, _ = phrases
    yield to_ending.repeat(sizes)
    yield name_behind.clip(max=55).repeat(sizes)
    for role in _ROLES:
        yield (words["roles"] & role > 0).repeat(sizes)


def _numbered(names: Iterable[str], numbers: int) -> NDArray[np.int64]:
    """By spelling, so that a model can be continued after the word lists have changed."""
    return np.array([zlib.crc32(name.encode()) % numbers for name in names], np.int64)
