"""Says how far the "…" at either end of a pattern reaches."""

from collections.abc import Sequence

import numpy as np

from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.rules_lattice import segment
from models_engine.text.batches import Batch

_MOST_WORDS = 8
_LOOSE_COMPOUND = 8.0
"""What it may cost to cut a word such as 公司总部 in two."""
_RARE = 9.0
"""The cost from which a lone character is taken for a piece of a name."""
_GRAMMAR = ("p", "c", "r", "d", "y", "f", "m", "q", "u", "uj", "ul", "uz", "ug", "ud", "uv")


class Words:
    """The words of some texts. Methods take a text's number, and offsets in that text."""

    def __init__(self, texts: Sequence[str]) -> None:
        batch, knowledge = Batch(texts), known.default_knowledge()
        self._cut = segment(knowledge, batch.codes)
        tokens = self._cut.tokens
        words = knowledge.words[tokens["word"]]
        self._offsets, self._codes = batch.starts.tolist(), batch.codes
        self._starts, self._ends = tokens["start"].tolist(), tokens["end"].tolist()
        lengths = tokens["end"] - tokens["start"]
        self._token_at = np.repeat(np.arange(len(tokens)), lengths)
        roles, kinds, tags = words["roles"], words["kind"], knowledge.lexicon.tags
        is_grammar = np.isin(words["tag"], [tags.index(tag) for tag in _GRAMMAR])
        is_piece = (lengths == 1) & (words["cost"] > _RARE) & ~is_grammar
        stops = roles & (known.PUNCTUATION | known.BEFORE_PERSON | known.BEFORE_PLACE) > 0
        self._is_name = kinds != known.NO_NAME
        self._is_beginning = (kinds > known.PERSON) | (roles & known.ORGANISATION_BEGINNING > 0)
        self._is_proper = self._is_name | (roles & known.PROPER > 0) | is_piece
        self._may_join = ~stops & (
            self._is_proper | self._is_beginning | (roles & known.MODIFIER > 0)
        )
        self._may_stand_inside = self._may_join | ~stops & ~is_grammar & (lengths > 1)
        self._needs_name = roles & (known.ORGANISATION_ENDING | known.PLACE_ENDING) > 0

    def is_edge(self, text: int, at: int) -> bool:
        at += self._offsets[text]
        token = self._token_at[at]
        before, after = at - self._starts[token], self._ends[token] - at
        return before == 0 or (
            min(before, after) > 1 and bool(self._cut.cost_around(at, at) < _LOOSE_COMPOUND)
        )

    def name_before(self, text: int, start: int, end: int) -> int:
        """Where the name begins that ends with this range; `start` if none does."""
        offset = self._offsets[text]
        own = int(self._token_at[offset + start])
        in_word = offset + start - self._starts[own]
        is_short = self._ends[own] - self._starts[own] < 4
        if in_word and self._is_name[own] and (is_short or not self._is_beginning[own - 1]):
            return start - in_word
        follows_everyday = known.is_everyday_character(chr(self._codes[offset + start - 1]))
        if in_word == 1 and follows_everyday and not self._needs_name[own]:
            return start  # 该县, 本公司
        needs_name = self._needs_name[own] or self._needs_name[self._token_at[offset + end - 1]]
        token, first, is_unbroken, has_beginning = own, None, True, False
        for _ in range(_MOST_WORDS):
            token = self._before_brackets(token - 1)
            ends_another = self._codes[self._ends[token] - 1] == self._codes[offset + end - 1]
            if token < 0 or ends_another or not self._may_stand_inside[token]:
                break
            is_unbroken &= bool(self._may_join[token])
            if self._is_beginning[token] and (is_unbroken or not has_beginning):
                first, is_unbroken, has_beginning = token, True, True
            elif has_beginning:
                break
            elif is_unbroken and (self._is_proper[token] or not (needs_name or in_word)):
                first = token
        if first is None:
            return start if needs_name else start - in_word
        return self._starts[first] - offset

    def name_after(self, text: int, start: int, end: int) -> int:
        """Where the name ends that begins with this range; `end` if none does."""
        offset = self._offsets[text]
        token = int(self._token_at[offset + end])
        if self._starts[token] == offset + end and not self._may_join[token]:
            return end
        # An unknown name falls into single characters.
        for _ in range(2):
            are_single = all(self._ends[t] - self._starts[t] == 1 for t in (token, token + 1))
            token += are_single and bool(self._is_proper[token + 1] and self._may_join[token + 1])
        return self._ends[token] - offset

    def _before_brackets(self, token: int) -> int:
        """Passes over the likes of （集团） and （北京）, which stand inside companies' names."""
        if token > 2 and self._codes[self._starts[token]] == ord(")"):
            is_short = self._codes[self._starts[token - 2]] == ord("(")
            if is_short and self._may_join[token - 1] and self._may_join[token - 3]:
                return token - 3
        return token
