"""Compiled helpers that spread what is known of ranges and tokens over a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import kernel
from models_engine.lexicon import rules_knowledge as known

Feature = NDArray[Any]
"""A small integer, never negative, for each position of a batch."""

_FURTHEST = 8
_PARTICLE = ord("的")
_OPENING = tuple(map(ord, "“《(「『"))
_CLOSING = tuple(map(ord, "”》)」』\uffff"))


def marks(
    length: int, starts: NDArray[Any], ends: NDArray[Any], values: Any, priorities: Any = None
) -> Feature:
    """The value of the range that covers each position, with its place in it; 0 outside all.

    Where ranges overlap, the one of highest priority shows, by default the longest.
    """
    priorities = ends - starts if priorities is None else priorities
    feature = np.zeros(length, np.int32)
    ranges = (np.ascontiguousarray(part, np.int32) for part in (starts, ends, values + 1))
    _paint(*ranges, priorities.astype(np.float32), np.full(length, -np.inf, np.float32), feature)
    return feature


@kernel
def _paint(
    starts: Feature,
    ends: Feature,
    values: Feature,
    priorities: NDArray[np.float32],
    shown: NDArray[np.float32],
    feature: Feature,
) -> None:
    for index in range(len(starts)):
        for at in range(starts[index], ends[index]):
            if priorities[index] >= shown[at]:
                shown[at] = priorities[index]
                feature[at] = (
                    4 * values[index] + 2 * (at == starts[index]) + (at + 1 == ends[index])
                )


@kernel
def describe_phrases(
    words: NDArray[Any], rows: Feature, first_characters: Feature, phrases: Feature
) -> None:
    """Fills four features by token, which see further than any window does.

    They are the organisation ending ahead, the distance to it, the kind of name behind with the
    distance to that, and the bracket or quotation mark that is open.
    """
    ending = distance = 0
    for token in range(len(words) - 1, -1, -1):
        word = words[token]
        stops = word.roles & known.PUNCTUATION or first_characters[token] == _PARTICLE
        if word.roles & known.ORGANISATION_ENDING or word.kind == known.ORGANISATION:
            ending, distance = rows[token], 1
        elif 0 < distance < _FURTHEST and not stops:
            distance += 1
        else:
            ending = distance = 0
        phrases[0, token], phrases[1, token] = ending, distance
    kind = distance = bracket = 0
    for token in range(len(words)):
        word, character = words[token], first_characters[token]
        stops = word.roles & known.PUNCTUATION or character == _PARTICLE
        phrases[2, token] = kind * _FURTHEST + distance
        if word.kind != known.NO_NAME or word.roles & known.ORGANISATION_BEGINNING:
            kind, distance = word.kind + 2, 1
        elif 0 < distance < _FURTHEST - 1 and not stops:
            distance += 1
        else:
            kind = distance = 0
        bracket = 0 if character in _CLOSING else bracket
        phrases[3, token] = bracket
        bracket = character if character in _OPENING else bracket
