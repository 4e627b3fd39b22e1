"""Cuts text into words, and guesses the names that no list holds.

Maximum matching is done over the whole text: each word has a cost, so the cheapest path has few
and long words, and frequency settles overlaps such as 研究/生命 against 研究生/命. A run of
characters is guessed to be a name if that reading is cheaper than the words that it displaces.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import inlined, kernel
from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.rules_knowledge import NEVER, Knowledge
from models_engine.lexicon.trie import Matches, find_matches

EDGE = np.dtype([("start", "<i4"), ("end", "<i4"), ("word", "<i4"), ("cost", "<f4")])
"""`word` is a row of `Knowledge.words`. Edges are kept in order of their starts."""
GAP = np.dtype([("ahead", "<f8"), ("behind", "<f8"), ("starting", "<i4"), ("ending", "<i4")])
"""For each gap between characters: the cheapest words from the start of the batch to here and
from here to its end, and the roles of the words that start and that end here."""

NEAR = 5.0
"""Guesses that lose to plain words by more than this are dropped."""

# What it costs to begin a name of each shape, and what a cue beside it takes off.
_BARE_SURNAME, _SHORT_NAME, _LONG_NAME, _DOUBLE_SURNAME = 1.0, 5.5, 5.0, 3.0
_FOREIGN_NAME, _FOREIGN_SYLLABLE, _UNLISTED_PLACE = 6.0, -0.3, 8.0
_TITLE_BEFORE, _CUE_AFTER, _CLAUSE_START, _PLACE_CUE = 6.0, 3.0, 1.0, 2.0
_LONGEST_FOREIGN_NAME = 20
NAME_DOTS = (ord("·"), ord("•"), ord("・"), ord("‧"))


class Segmentation(NamedTuple):
    tokens: NDArray[Any]
    """The edges of the cheapest path."""
    guesses: NDArray[Any]
    """Possible names, chosen or not."""
    gains: NDArray[np.float64]
    """How much cheaper than plain words each guess makes the text."""
    edges: NDArray[Any]
    """Every listed word in the text."""
    gaps: NDArray[Any]

    def cost_around(self, starts: Any, ends: Any) -> Any:
        """What the plain words before and after each range cost, less what the whole text does."""
        return self.gaps["ahead"][starts] + self.gaps["behind"][ends] - self.gaps["behind"][0]


def segment(knowledge: Knowledge, codes: NDArray[np.int32]) -> Segmentation:
    """Cuts the codes of a `Batch`. Each separator becomes an unknown token."""
    own, extra = knowledge.lexicon.matches(codes), find_matches(knowledge.extra_trie, codes)
    edges = np.empty(len(own.words) + len(extra.words) + len(codes), EDGE)
    gaps = np.zeros(len(codes) + 1, GAP)
    size = len(knowledge.lexicon)
    edges = edges[: _list_words(codes, own, extra, size, knowledge.words, edges, gaps)]

    guesses = np.empty(len(codes), EDGE)
    while (count := _guess_names(codes, knowledge.characters, gaps, guesses)) > len(guesses):
        guesses = np.empty(count, EDGE)
    guesses = guesses[:count]
    around = gaps["ahead"][guesses["start"]] + gaps["behind"][guesses["end"]]
    gains = gaps["behind"][0] - around - guesses["cost"]

    tokens = np.empty(len(codes) + 1, EDGE)
    first = _cheapest_path(edges, guesses[gains > 0], np.full(len(tokens), np.inf), tokens)
    return Segmentation(tokens[first:], guesses, gains, edges, gaps)


@inlined
def _put(edges: NDArray[Any], count: int, start: int, end: int, word: int, cost: float) -> int:
    if count < len(edges):
        edge = edges[count]
        edge.start, edge.end, edge.word, edge.cost = start, end, word, cost
    return count + 1


@inlined
def _is_alphanumeric(code: int) -> bool:
    return 48 <= code <= 57 or 97 <= code <= 122 or 0xDF <= code <= 0x24F


@kernel
def _list_words(
    codes: NDArray[Any],
    own: Matches,
    extra: Matches,
    lexicon_size: int,
    words: NDArray[Any],
    edges: NDArray[Any],
    gaps: NDArray[Any],
) -> int:
    """Fills `edges` and `gaps`, and gives the number of edges."""
    count, run_end = 0, 0
    for start in range(len(codes)):
        gaps[start + 1].ahead = gaps[start].behind = np.inf
        end, word = start + 1, known.UNKNOWN
        if start >= run_end and _is_alphanumeric(codes[start]):
            run_end, word = start, known.NUMBER
            while _is_alphanumeric(codes[run_end]):
                word = known.LATIN if codes[run_end] > 57 else word
                run_end += 1
            end = run_end
        match = own.first[start]
        listed = match < own.first[start + 1] and own.ends[match] == end
        if word != known.UNKNOWN or not listed:
            count = _put(edges, count, start, end, word, words[word].cost)
        for matches, offset in ((own, known.FIRST_WORD), (extra, known.FIRST_WORD + lexicon_size)):
            for match in range(matches.first[start], matches.first[start + 1]):
                end, word = matches.ends[match], matches.words[match] + offset
                # A word neither begins nor ends in the middle of a Latin word or a number.
                if not (_is_alphanumeric(codes[end - 1]) and _is_alphanumeric(codes[end])):
                    count = _put(edges, count, start, end, word, words[word].cost)
    for index in range(count):
        edge = edges[index]
        start_gap, end_gap = gaps[edge.start], gaps[edge.end]
        end_gap.ahead = min(end_gap.ahead, start_gap.ahead + edge.cost)
        start_gap.starting |= words[edge.word].roles
        end_gap.ending |= words[edge.word].roles
    for index in range(count - 1, -1, -1):
        edge = edges[index]
        behind = gaps[edge.end].behind + edge.cost
        gaps[edge.start].behind = min(gaps[edge.start].behind, behind)
    return count


@inlined
def _offer(
    guesses: NDArray[Any],
    count: int,
    gaps: NDArray[Any],
    start: int,
    end: int,
    word: int,
    cost: float,
) -> int:
    """Keeps the guess if, with the cues beside it, it is not far dearer than plain words."""
    before = gaps[start].ending if start else known.PUNCTUATION
    after = gaps[end].starting
    if word == known.UNLISTED_PLACE:
        cost -= _PLACE_CUE * (before & (known.BEFORE_PLACE | known.PLACE_ENDING) > 0)
    else:
        cost -= _TITLE_BEFORE * (before & known.BEFORE_PERSON > 0)
        cost -= _CUE_AFTER * (after & known.AFTER_PERSON > 0)
        cost -= _CLAUSE_START * (before & known.PUNCTUATION > 0)
    if gaps[start].ahead + cost + gaps[end].behind < gaps[0].behind + NEAR:
        return _put(guesses, count, start, end, word, cost)
    return count


@kernel
def _guess_names(
    codes: NDArray[Any], characters: NDArray[Any], gaps: NDArray[Any], guesses: NDArray[Any]
) -> int:
    """Gives the number of guesses, which may be more than there was room for.

    No character cost allows a separator, so each scan stops at the end of its text.
    """
    count, last = 0, len(characters) - 1
    chinese, foreign = np.int64(known.CHINESE_NAME), np.int64(known.FOREIGN_NAME)
    place = np.int64(known.UNLISTED_PLACE)
    for start in range(len(codes) - 1):
        cost, given = characters[min(codes[start], last)].surname, start + 1
        two_characters = known.DOUBLE_SURNAME | known.JAPANESE_SURNAME
        if gaps[start].starting & gaps[start + 2].ending & two_characters:
            cost, given = _DOUBLE_SURNAME, start + 2
        if cost < NEVER:
            if gaps[given].starting & known.TITLE_AFTER_SURNAME:
                count = _offer(guesses, count, gaps, start, given, chinese, cost + _BARE_SURNAME)
            for end in range(given + 1, min(given + 3, len(codes))):
                cost += characters[min(codes[end - 1], last)].given
                shape = _SHORT_NAME if end == given + 1 else _LONG_NAME
                count = _offer(guesses, count, gaps, start, end, chinese, cost + shape)

        cost = _FOREIGN_NAME
        for end in range(start + 1, min(start + _LONGEST_FOREIGN_NAME, len(codes))):
            if end > start + 1 and codes[end - 1] in NAME_DOTS:
                continue
            step = characters[min(codes[end - 1], last)].foreign
            if step >= NEVER:
                break
            cost += step + _FOREIGN_SYLLABLE
            if end > start + 1:
                count = _offer(guesses, count, gaps, start, end, foreign, cost)

        cost = _UNLISTED_PLACE
        for ending in range(start + 1, min(start + 4, len(codes))):
            cost += characters[min(codes[ending - 1], last)].place
            if ending > start + 1 and gaps[ending].starting & known.UNLISTED_PLACE_ENDING:
                count = _offer(guesses, count, gaps, start, ending + 1, place, cost)
    return count


@kernel
def _cheapest_path(
    edges: NDArray[Any], guesses: NDArray[Any], costs: NDArray[Any], tokens: NDArray[Any]
) -> int:
    """Leaves the path at the end of `tokens`, and gives the index of its first token."""
    costs[0] = 0
    guess = index = 0
    while index < len(edges):
        if guess < len(guesses) and guesses[guess].start <= edges[index].start:
            edge = guesses[guess]
            guess += 1
        else:
            edge = edges[index]
            index += 1
        if costs[edge.start] + edge.cost < costs[edge.end]:
            costs[edge.end] = costs[edge.start] + edge.cost
            tokens[edge.end] = edge
    first, end = len(tokens), len(tokens) - 1
    while end:
        first -= 1
        tokens[first] = tokens[end]
        end = tokens[first].start
    return first
