"""One token for each character, so that tags and offsets need no alignment.

White space gets no token, as in the encoders' own pretraining.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.chain.tags import text_offsets
from models_engine.text.folding import code_points, folding_table

_CODE_POINTS = 0x110000
_CONTINUES = "##"
_LOOK_ALIKES = dict(zip("“”‘’—–…", "\"\"''--.", strict=True))
"""Chinese BERT vocabularies lack these marks."""


class Tokens(NamedTuple):
    ids: NDArray[np.int64]
    rows: NDArray[np.int64]
    """Each token's place in the texts joined end to end."""
    offsets: NDArray[np.int64]
    """Where each text's tokens start, and where the last ones end."""


@dataclass(frozen=True, eq=False)
class CharacterTable:
    ids: NDArray[np.int32]
    """By code point: row 0 for a character alone, row 1 for one inside a Latin word or number."""
    first: int
    last: int
    padding: int
    unknown: int

    @classmethod
    def of(cls, vocabulary: Mapping[str, int], **special: int) -> CharacterTable:
        own = np.full((2, _CODE_POINTS), -1, np.int32)
        for token, number in vocabulary.items():
            if len(character := token.removeprefix(_CONTINUES)) == 1:
                own[int(character != token), ord(character)] = number
        for mark, plain in _LOOK_ALIKES.items():
            if own[0, ord(mark)] < 0:
                own[0, ord(mark)] = own[0, ord(plain)]
        own[1] = np.where(own[1] < 0, own[0], own[1])
        # Letters, digits and Han read alike in every width, case and script. Marks keep theirs:
        # to the encoder, "，" and "," are not the same.
        folded = own[:, folding_table()]
        ids = np.where((own < 0) | (_has("isalnum") & (folded >= 0)), folded, own)
        return cls(np.where(ids < 0, special["unknown"], ids).astype(np.int32), **special)

    def knows(self, text: str) -> bool:
        return bool((self.ids[0, code_points(text)] != self.unknown).all())

    def tokens(self, texts: Sequence[str]) -> Tokens:
        codes, starts = code_points("".join(texts)), text_offsets(texts)
        folded = folding_table()[codes]
        in_word = (folded < 0x80) & _has("isalnum")[folded]
        continues = np.zeros(len(codes) + 1, np.int64)
        continues[1:-1] = in_word[1:] & in_word[:-1]
        continues[starts] = 0
        rows = np.flatnonzero(~_has("isspace")[codes])
        ids = self.ids[continues[rows], codes[rows]].astype(np.int64)
        return Tokens(ids, rows, np.searchsorted(rows, starts))

    def save(self, folder: Path) -> None:
        special = np.array([self.first, self.last, self.padding, self.unknown])
        storage.write_arrays(folder, {"characters": self.ids, "special-tokens": special})

    @classmethod
    def load(cls, folder: Path) -> CharacterTable:
        special = storage.read_array(folder, "special-tokens").tolist()
        return cls(storage.read_array(folder, "characters"), *special)


@cache
def _has(test: str) -> NDArray[np.bool_]:
    """By code point, what the `str` method of that name says."""
    return getattr(np.strings, test)(np.arange(_CODE_POINTS, dtype="<u4").view("<U1"))
