"""Cuts a text into a model's tokens, and says which characters each one answers for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

_SPACE_MARKS = "▁Ġ"
_FIRST_EAST_ASIAN = "\u2e80"


class Unit(NamedTuple):
    """Characters that get one tag. Units never overlap, and have no space at either end."""

    token: int
    """The place of the token whose tag counts: the first, as such models are trained."""
    start: int
    end: int


class Tokenised(NamedTuple):
    ids: list[int]
    units: list[Unit]


def tokenise(tokenizer: Any, text: str) -> Tokenised:
    ids, offsets = _with_offsets(tokenizer, text)
    units: list[Unit] = []
    for token, piece in enumerate(tokenizer.convert_ids_to_tokens(ids)):
        start, end = offsets[token]
        # Several tokens may stand for one character: its bytes, or the letters of "㎞".
        start = max(start, units[-1].end if units else 0)
        covered = text[start:end]
        if not covered.strip() or not str(piece).strip(_SPACE_MARKS):
            continue
        start += len(covered) - len(covered.lstrip())
        end = start + len(covered.strip())
        if units and units[-1].end == start and _is_one_word(text[start - 1 : start + 1]):
            units[-1] = units[-1]._replace(end=end)
        else:
            units.append(Unit(token, start, end))
    return Tokenised(ids, units)


def _with_offsets(tokenizer: Any, text: str) -> tuple[list[int], list[tuple[int, int]]]:
    # "[SEP]" in a text is five characters.
    plainly = {"add_special_tokens": False, "split_special_tokens": True}
    if tokenizer.is_fast:
        encoded = tokenizer(text, return_offsets_mapping=True, **plainly)
        return encoded["input_ids"], encoded["offset_mapping"]
    ids, offsets = [], []
    for at, character in enumerate(text):  # These give no offsets, so each character goes alone.
        own = tokenizer(character, **plainly)["input_ids"]
        ids += own
        offsets += [(at, at + 1)] * len(own)
    return ids, offsets


def _is_one_word(pair: str) -> bool:
    return max(pair) < _FIRST_EAST_ASIAN and (pair.isalpha() or pair.isdigit())


class Window(NamedTuple):
    start: int
    end: int
    kept: slice
    """Of its own tokens, those that it answers for. The others are their context."""


def windows(length: int, width: int) -> Iterator[Window]:
    """Every token is kept once."""
    margin, done = width // 8, 0
    while done < length:
        start = max(min(done - margin, length - width), 0)
        end = min(start + width, length)
        until = end if end == length else end - margin
        yield Window(start, end, slice(done - start, until - start))
        done = until
