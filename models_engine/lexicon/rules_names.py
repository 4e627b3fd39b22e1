"""The rules that join words into names: endings, abbreviations and the words beside a name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel
from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.rules_knowledge import NO_NAME, ORGANISATION, PERSON, PLACE, Knowledge
from models_engine.lexicon.rules_lattice import NAME_DOTS

PIECE = np.dtype([("start", "<i4"), ("end", "<i4"), ("roles", "<i4"), ("kind", "<i4")])
"""A word, or words that have been joined."""

_MOST_MODIFIERS = 6
_POSTED_TO = ord("驻")


def find_names(
    knowledge: Knowledge, codes: NDArray[np.int32], tokens: NDArray[Any]
) -> NDArray[Any]:
    """The pieces that are names, in text order."""
    words = knowledge.words.take(tokens["word"])
    pieces = np.empty(len(tokens), PIECE)
    pieces["start"], pieces["end"] = tokens["start"], tokens["end"]
    pieces["roles"], pieces["kind"] = words["roles"], words["kind"]
    pieces["roles"][tokens["word"] == known.FOREIGN_NAME] |= known.DOUBTFUL_PLACE
    _settle_doubts(pieces)
    pieces = pieces[: _join(codes, pieces)]
    names = np.empty(len(codes), PIECE)
    return names[: _collect(pieces, names)]


def short_places(names: NDArray[Any], tokens: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Which names are places of one character: in company (中美, 访美), and alone (美)."""
    starts = names["start"]
    is_short = (names["kind"] == PLACE) & (names["end"] - starts == 1)
    words = tokens[np.searchsorted(tokens["start"], starts, "right") - 1]
    has_partner = np.isin(starts - 1, starts[is_short]) | np.isin(starts + 1, starts[is_short])
    in_company = has_partner | (words["end"] - words["start"] > 1)
    return is_short & in_company, is_short & ~in_company


@kernel
def _settle_doubts(pieces: NDArray[Any]) -> None:
    """Decides by its neighbours whether a word is a name. The last piece is a separator."""
    for index in range(len(pieces) - 1):
        piece, before, after = pieces[index], pieces[index - 1], pieces[index + 1]
        by_title = before.roles & known.BEFORE_PERSON or after.roles & known.AFTER_PERSON
        if piece.roles & known.DOUBTFUL_PLACE and piece.kind != PLACE:
            guessed = piece.kind == PERSON and not by_title
            if after.roles & known.PLACE_ENDING or (guessed and before.roles & known.BEFORE_PLACE):
                piece.kind = PLACE
        if piece.kind != NO_NAME:
            continue
        if piece.roles & known.DOUBTFUL_PERSON and by_title:
            piece.kind = PERSON
        elif piece.roles & known.SHORT_PLACE:
            paired = (before.roles | after.roles) & known.SHORT_PLACE
            sure = (before.roles | piece.roles | after.roles) & known.SURE_SHORT_PLACE
            if sure and (paired or piece.roles & known.SURE_SHORT_PLACE):
                piece.kind = PLACE


@kernel
def _join(codes: NDArray[Any], pieces: NDArray[Any]) -> int:
    """Joins in place, using the front of `pieces` as a stack. Gives the number that remain."""
    count = 0
    for index in range(len(pieces)):
        pieces[count] = pieces[index]
        piece, first, kind = pieces[count], count, pieces[count].kind
        if count and piece.roles & known.PLACE_ENDING and pieces[count - 1].kind == PLACE:
            first, kind = count - 1, PLACE
        elif count > 1 and codes[piece.start - 1] in NAME_DOTS and piece.roles & known.PROPER:
            if pieces[count - 2].roles & known.PROPER and pieces[count - 2].end == piece.start - 1:
                first, kind = count - 2, PERSON
        elif piece.roles & known.ORGANISATION_ENDING or kind == ORGANISATION:
            first = _organisation_start(codes, pieces, count)
            kind = ORGANISATION if first < count else kind
        if first < count:
            joined = pieces[first]
            joined.end, joined.kind, joined.roles = piece.end, kind, known.PROPER
        count = first + 1
    return count


@inlined
def _organisation_start(codes: NDArray[Any], pieces: NDArray[Any], ending: int) -> int:
    """The furthest name that only modifiers part from the ending, or else the ending itself."""
    first = ending
    for index in range(ending - 1, max(ending - 2 - _MOST_MODIFIERS, -1), -1):
        piece = pieces[index]
        short = piece.end - piece.start == 1
        modifies = piece.roles & known.MODIFIER or (short and codes[piece.start] == _POSTED_TO)
        if piece.kind in (PLACE, ORGANISATION) or piece.roles & known.ORGANISATION_BEGINNING:
            first = index
        elif piece.kind > ORGANISATION:
            break
        elif piece.roles & known.PROPER:
            first = index if first == ending else first
        elif not modifies or (first < ending and not short):
            break
    return first


@kernel
def _collect(pieces: NDArray[Any], names: NDArray[Any]) -> int:
    count = 0
    for piece in pieces:
        start, end, step, kind = piece.start, piece.end, 1, PLACE
        if piece.kind != NO_NAME:
            step, kind = end - start, piece.kind
        elif piece.roles & known.ENDS_IN_SHORT_PLACE:
            start = end - 1
        elif piece.roles & known.STARTS_WITH_SHORT_PLACE:
            end = start + 1
        elif not piece.roles & known.SHORT_PLACES_TOGETHER:
            continue
        for at in range(start, end, step):
            names[count].start, names[count].end, names[count].kind = at, at + step, kind
            count += 1
    return count
