"""Learns names from raw text. A string that is a name in many of its contexts is one in all."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.classical import LEAST_AGE, age_of
from models_engine.lexicon.lexicon import default_lexicon
from models_engine.lexicon.name_list import NameList
from models_engine.lexicon.overlaying import longest_first
from models_engine.lexicon.rules import RulesTagger, Survey
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_names import find_names, short_places
from models_engine.lexicon.rules_types import SORTS
from models_engine.text.batches import batches
from models_engine.text.folding import fold

SAMPLE_CHARACTERS = 600_000
"""As much text as is worth giving. It takes some seconds."""

_CLASSICAL_SHARE = 0.15
_FEWEST_VOTES, _FEWEST_SPEECHES = 3, 4
_LEAST_SHARE = 0.3
_LEAST_SHARE_OF_SPEECH = 0.08
_STUCK = 0.7
"""A string that so often has the same character beside it is a piece of something longer."""
_COMMON_WORD = 13.0
_SAYS, _HOW = "曰道说", "笑怒惊叹问答喝"
_SPEAKER = re.compile(
    rf"(?<![\w·])([\u3400-\u9fff]{{2,4}}?)(?:[大冷]?[{_HOW}]|说)?[{_SAYS}](?::|,?“)"
)


class Proposal(NamedTuple):
    text: str
    type: str
    """"person", "place" or "organisation"."""
    mentions: int


Places = list[tuple[int, int]]
"""Each mention's text, by its index, and its start."""


def propose_names(texts: Sequence[str]) -> list[Proposal]:
    """The likely names that recur in the texts, the commonest first."""
    is_classical, _ = _style_of(texts)
    return _confirmed(texts, _votes(texts, is_classical))


def survey(texts: Sequence[str]) -> Survey:
    """What the rules can learn from a corpus.

    In modern text they are consistent already, and only miss those who speak without a surname.
    """
    is_classical, shortens_places = _style_of(texts)
    proposals = _confirmed(texts, _votes(texts, is_classical) if is_classical else {})
    names = {proposal.text: proposal.type for proposal in proposals}
    return Survey(is_classical, names, shortens_places)


def _style_of(texts: Sequence[str]) -> tuple[bool, bool]:
    """Whether they are classical, and whether they shorten places.

    Writers who mean America by a lone 美 also write 中美 and 访美, and more often.
    """
    knowledge, old, lead = known.default_knowledge(), 0, 0
    for batch in batches(texts):
        tokens = segment(knowledge, batch.codes).tokens
        old += int(np.diff(batch.starts)[age_of(batch, tokens) > LEAST_AGE[None]].sum())
        in_company, alone = short_places(find_names(knowledge, batch.codes, tokens), tokens)
        lead += int(in_company.sum() - alone.sum())
    return old > _CLASSICAL_SHARE * sum(map(len, texts)), lead >= 0


def _votes(texts: Sequence[str], is_classical: bool) -> dict[str, Counter[str]]:
    """For each folded string that the rules often take for a name, how often as which type."""
    rules = RulesTagger(default_lexicon(), list(SORTS), survey=Survey(is_classical))
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for text, spans in zip(map(fold, texts), rules.tag(texts), strict=True):
        for start, end, kind, _ in spans:
            votes[text[start:end]][kind] += 1
    return {
        name: types
        for name, types in votes.items()
        if len(name) > 1 and types.total() >= _FEWEST_VOTES and not _is_ordinary(name)
    }


def _confirmed(texts: Sequence[str], votes: dict[str, Counter[str]]) -> list[Proposal]:
    """Those of the voted names and of the speakers that their other mentions bear out."""
    folded = list(map(fold, texts))
    speeches = Counter(name for text in folded for name in _SPEAKER.findall(text))
    speakers = {n for n, count in speeches.items() if count >= _FEWEST_SPEECHES and _may_speak(n)}
    # Pieces and overlong strings go first, so that they take no mentions from the names.
    found = _mentions({*votes, *speakers}, folded, flat=False)
    free = {name for name, places in found.items() if _is_free(name, places, folded)}
    support = Counter({name: types.total() for name, types in votes.items()}) | speeches
    free -= {name for name in free if name[:-1] in free and support[name[:-1]] > 2 * support[name]}
    proposals = []
    for name, places in _mentions(free, folded, flat=True).items():
        if name in speakers and speeches[name] >= _LEAST_SHARE_OF_SPEECH * len(places):
            kind = "person"
        elif name in votes and votes[name].total() >= _LEAST_SHARE * len(places):
            kind = "person" if speeches[name] > 1 else votes[name].most_common(1)[0][0]
        else:
            continue
        written = Counter(texts[index][start : start + len(name)] for index, start in places)
        proposals.append(Proposal(written.most_common(1)[0][0], kind, len(places)))
    return sorted(proposals, key=lambda proposal: (-proposal.mentions, proposal.text))


def _mentions(names: Collection[str], texts: Sequence[str], *, flat: bool) -> dict[str, Places]:
    """If `flat`, not those inside a longer name."""
    places = defaultdict(list)
    for index, spans in enumerate(NameList.of((name, "") for name in names).find(texts)):
        for start, end, *_ in longest_first(spans) if flat else spans:
            places[texts[index][start:end]].append((index, start))
    return places


def _is_free(name: str, places: Places, texts: Sequence[str]) -> bool:
    for offset in (-1, len(name)):
        beside = Counter(texts[i][start + offset : start + offset + 1] for i, start in places)
        [(character, count)] = beside.most_common(1)
        if character.isalpha() and character not in _SAYS + _HOW and count > _STUCK * len(places):
            return False
    return True


def _is_ordinary(name: str) -> bool:
    """A common word that the dictionary does not take for a name."""
    if (number := default_lexicon().find(name)) is None:
        return False
    word = known.default_knowledge().words[known.FIRST_WORD + number]
    is_proper = word["kind"] != known.NO_NAME or word["roles"] & known.PROPER
    return bool(word["cost"] < _COMMON_WORD and not is_proper)


def _may_speak(name: str) -> bool:
    """Not 母亲, 老同学 or 他又."""
    lists = known.rule_lists("classical")
    unfit = (*lists["never in a name"], *lists["mark of the new"], *lists["in no speaker's name"])
    if any(piece in name for piece in unfit):
        return False
    return not any(map(_is_ordinary, {name, name[:2], name[-2:]}))
