"""What the lexicon says before any text is seen: kinds of words, and the characters of names.

The dictionary's name flags are noisy (明白 is flagged as a person, 东西 as a place), and guidelines
differ on words such as 美国人. So words are sorted into kinds by flag, length, frequency and form,
and training learns for each kind how often it is an ordinary word and how often a name.
"""

import string
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.factoids import FACTOID_TYPES
from models_engine.lexicon.labels import NAME_FLAGS
from models_engine.lexicon.lexicon import Lexicon, per_lexicon
from models_engine.text.folding import code_points
from models_engine.trigram.context import Probabilities
from models_engine.trigram.spelling import Spellings, lexicon_shapes

_TAG_GROUPS = (
    ("nr", "nrfg"),
    ("nrt",),
    ("ns",),
    ("nt",),
    ("nz",),
    ("j",),
    ("n", "ng"),
    ("vn", "b", "l"),
    ("v", "vg"),
    ("a", "ag", "z"),
    ("m", "q", "t"),
    ("f", "s"),
    ("", "x", "zg", "g"),
)
_FREQUENCY_BANDS = (4, 40, 800)
_UNLISTED_FREQUENCY = 0.5
_SUFFIX_LIFT = 3
_SUFFIX_NAMES = 5
_FLATTENING = 0.8
_MARKS = (",。、;:!?…", "“”‘’《》〈〉\"'", "()", "[]【】〔〕", "·.-—", " ")
"""Marks of one group are alike in whether names hold them."""
_OTHER_CLASSES = ("boundary", "unknown", *FACTOID_TYPES)
_SHARE_OF = {"boundary": 0.02, "unknown": 1e-4, "number": 0.01, "date": 0.005, "latin": 0.002}
_SHARE_OF_OTHER_FACTOIDS = 0.0005
_SHARE_OF_A_STOP = 0.03
_SHARE_OF_A_MARK = 2e-4
_SHARE_OF_A_SYMBOL = 2e-6
_MARKS_IN_NAMES = 0.001


@dataclass(frozen=True)
class Priors:
    """Arrays by class cover all classes but the labels."""

    unigram: Probabilities
    kind: NDArray[np.intp]
    within_kind: Probabilities
    """P(class | its kind)."""
    kind_share: NDArray[Any]
    """About the part of the words inside names that each kind makes up."""
    marks: NDArray[np.intp]
    """The words that are punctuation, white space or symbols."""
    character_row: NDArray[np.int32]
    """By class: the row of a one-character word in the tables of characters; else the last row."""
    row_of_code: NDArray[np.int32]
    shapes: Probabilities
    """[shape, role, character row]: the characters of the lexicon's names."""


@per_lexicon
def priors_of(lexicon: Lexicon) -> Priors:
    entries = lexicon.entries
    characters = np.flatnonzero(entries["length"] == 1)
    codes = lexicon.spellings[lexicon.offsets[characters]]
    is_mark = np.array([not (chr(code).isalnum() or chr(code) == "○") for code in codes.tolist()])
    marks = characters[is_mark]

    frequency = np.maximum(entries["frequency"].astype(np.float64), _UNLISTED_FREQUENCY)
    unigram = frequency / frequency.sum()
    # Dictionaries list no marks. One that no seed holds must still be likelier outside a name.
    for words, share in (
        (marks, _SHARE_OF_A_SYMBOL),
        (_words_of(lexicon, string.punctuation + "".join(_MARKS)), _SHARE_OF_A_MARK),
        (_words_of(lexicon, ",。、"), _SHARE_OF_A_STOP),
    ):
        unigram[words] = share
    others = [_SHARE_OF.get(name, _SHARE_OF_OTHER_FACTOIDS) for name in _OTHER_CLASSES]
    unigram = np.append(unigram, others)
    unigram /= unigram.sum()

    character_row = np.full(len(unigram), len(characters), np.int32)
    character_row[characters] = np.arange(len(characters))
    row_of_code = np.full(0x110000, len(characters), np.int32)
    row_of_code[codes] = np.arange(len(characters))
    spellings = Spellings(row_of_code[lexicon.spellings], entries["length"].astype(np.intp))
    least = np.append(np.where(is_mark, _MARKS_IN_NAMES, 1), 1)
    shapes, name_like = lexicon_shapes(lexicon, spellings, least)

    kind = _kinds(lexicon, name_like, marks)
    kind = np.append(kind, kind.max() + 1 + np.arange(len(others)))
    flattened = unigram**_FLATTENING
    within_kind = flattened / np.bincount(kind, flattened)[kind]
    kind_share = np.bincount(kind, unigram)
    kind_share[kind[marks]] = _MARKS_IN_NAMES * _SHARE_OF_A_MARK
    return Priors(unigram, kind, within_kind, kind_share, marks, character_row, row_of_code, shapes)


def _words_of(lexicon: Lexicon, characters: str) -> NDArray[np.int32]:
    words = lexicon.matches(code_points(characters)).words
    return words[lexicon.entries["length"][words] == 1]


def _kinds(
    lexicon: Lexicon, name_like: NDArray[np.bool_], marks: NDArray[np.intp]
) -> NDArray[np.intp]:
    entries = lexicon.entries
    group_of_tag = [
        next((n for n, group in enumerate(_TAG_GROUPS) if tag in group), len(_TAG_GROUPS))
        for tag in lexicon.tags
    ]
    features = (
        (np.array(group_of_tag)[entries["tag"]], len(_TAG_GROUPS) + 1),
        (np.minimum(entries["length"], 4), 5),
        (np.searchsorted(_FREQUENCY_BANDS, entries["frequency"]), len(_FREQUENCY_BANDS) + 1),
        (name_like & lexicon.has_tag(*NAME_FLAGS), 2),
        (_starts_with_place(lexicon), 2),
        (np.where(_ends_like(lexicon, "nt"), 2, _ends_like(lexicon, "ns")), 3),
    )
    code = np.zeros(len(lexicon), np.intp)
    for values, size in features:
        code = code * size + values
    code[marks] = code.max() + 1
    for group in _MARKS:
        code[_words_of(lexicon, group)] = code.max() + 1
    # The names that a user lists under one label are one kind.
    code = np.where(entries["label"] >= 0, code.max() + 1 + entries["label"], code)
    return (np.cumsum(np.bincount(code) > 0) - 1)[code]


def _ends_like(lexicon: Lexicon, flag: str) -> NDArray[np.bool_]:
    """Whether each word's last character is a suffix of the names with this flag, such as 局."""
    last = lexicon.spellings[lexicon.offsets[1:] - 1]
    flagged = lexicon.has_tag(flag) & (lexicon.entries["length"] > 2)
    in_names = np.bincount(last[flagged], minlength=last.max() + 1)
    by_chance = np.bincount(last) * flagged.mean()
    return (in_names > _SUFFIX_LIFT * by_chance + _SUFFIX_NAMES)[last]


def _starts_with_place(lexicon: Lexicon) -> NDArray[np.bool_]:
    """Whether a well-known place name is the beginning of each word, and not all of it."""
    entries, trie = lexicon.entries, lexicon.trie
    places = lexicon.has_tag("ns") & (entries["length"] > 1) & (entries["frequency"] > 100)
    nodes = np.flatnonzero(trie["word"] >= 0)
    words, ancestors = trie["word"][nodes], trie["context"][nodes]
    found = np.zeros(len(lexicon), np.bool_)
    while len(words):
        words, ancestors = words[ancestors >= 0], ancestors[ancestors >= 0]
        found[words[np.append(places, False)[trie["word"][ancestors]]]] = True
        ancestors = trie["context"][ancestors]
    return found
