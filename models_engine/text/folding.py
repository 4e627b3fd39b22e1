"""Folds width, case and script, one character to one, so that offsets never move."""

import hashlib
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import opencc
from numpy.typing import NDArray

_CODE_POINTS = 0x110000
_HAN_RANGES = (range(0x3400, 0xA000), range(0xF900, 0xFB00))
_WIDTH_AND_CASE_RANGES = (range(0x530), range(0x2000, 0x200B), range(0xFF01, 0xFF5F), [0x3000])
# Traditional text has its own quotation marks, and the dot in foreign names is typed in many ways.
_VARIANT_MARKS, _USUAL_MARKS = "「」『』•‧・", "“”‘’···"


@cache
def folding_table() -> NDArray[np.int32]:
    """The folded code point of every code point."""
    table = np.arange(_CODE_POINTS, dtype=np.int32)
    for code in (code for codes in _WIDTH_AND_CASE_RANGES for code in codes):
        folded = unicodedata.normalize("NFKC", chr(code)).lower()
        if len(folded) == 1:
            table[code] = ord(folded)
    han = [code for codes in _HAN_RANGES for code in codes]
    # One character a line keeps OpenCC's phrase rules out of it.
    lines = unicodedata.normalize("NFC", "\n".join(map(chr, han)))
    table[han] = [ord(line[0]) for line in opencc.OpenCC("t2s").convert(lines).split("\n")]
    table[code_points(_VARIANT_MARKS)] = code_points(_USUAL_MARKS)
    return table[table]


def code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.int32)


def fold(text: str) -> str:
    return folding_table()[code_points(text)].tobytes().decode("utf-32-le", "surrogatepass")


def fingerprint(text: str) -> int:
    """A signed 64-bit hash shared by texts that fold alike, surrounding white space aside."""
    return fingerprints([text])[0]


def fingerprints(texts: Iterable[str]) -> list[int]:
    stripped = [text.strip() for text in texts]
    folded = folding_table().take(code_points("".join(stripped))).astype("<i4", copy=False).data
    return [
        int.from_bytes(hashlib.blake2b(folded[start:end], digest_size=8).digest(), signed=True)
        for start, end in pairwise(accumulate(map(len, stripped), initial=0))
    ]
