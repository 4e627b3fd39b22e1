"""What the rules know of each word and character.

The dictionary's name flags are noisy (湖泊 is a "place", 权威 a "person"), so a flag counts only
where the word's shape or a list in data/rules.txt bears it out. The other flagged words are
doubtful: they are names only beside a cue.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.labels import equivalent_label
from models_engine.lexicon.lexicon import Lexicon, default_lexicon
from models_engine.lexicon.trie import build_trie
from models_engine.text.batches import Batch
from models_engine.text.folding import code_points, fold

NO_NAME, PERSON, PLACE, ORGANISATION = -1, 0, 1, 2
KINDS = ("PER", "LOC", "ORG")

# Roles: bits that say what part a word can play in or beside a name.
_LISTED_ROLES = (
    "surname",
    "double surname",
    "japanese surname",
    "short place",
    "sure short place",
    "short places together",
    "ends in a short place",
    "starts with a short place",
    "place ending",
    "unlisted place ending",
    "organisation ending",
    "organisation beginning",
    "before a person",
    "after a person",
    "title after a surname",
    "before a place",
)
(
    SURNAME,
    DOUBLE_SURNAME,
    JAPANESE_SURNAME,
    SHORT_PLACE,
    SURE_SHORT_PLACE,
    SHORT_PLACES_TOGETHER,
    ENDS_IN_SHORT_PLACE,
    STARTS_WITH_SHORT_PLACE,
    PLACE_ENDING,
    UNLISTED_PLACE_ENDING,
    ORGANISATION_ENDING,
    ORGANISATION_BEGINNING,
    BEFORE_PERSON,
    AFTER_PERSON,
    TITLE_AFTER_SURNAME,
    BEFORE_PLACE,
    DOUBTFUL_PERSON,
    DOUBTFUL_PLACE,
    MODIFIER,  # May stand inside an organisation's name.
    PROPER,  # May be the distinctive part of one.
    PUNCTUATION,
) = (1 << bit for bit in range(len(_LISTED_ROLES) + 5))

# The first rows of `Knowledge.words` stand for tokens that no list holds.
UNKNOWN, NUMBER, LATIN, CHINESE_NAME, FOREIGN_NAME, UNLISTED_PLACE, FIRST_WORD = range(7)

WORD = np.dtype([("cost", "<f4"), ("roles", "<i4"), ("kind", "<i2"), ("tag", "<i2")])
"""Costs are negative log probabilities. `kind` indexes `Knowledge.kinds`; `tag` is the part of
speech, or for the first rows a number of their own."""
CHARACTER = np.dtype([(name, "<f4") for name in ("surname", "given", "foreign", "place")])
"""The cost of a character in each sort of name. Code points past the table share its last row."""
NEVER = 99.0
USERS_NAME_COST = 4.0

_CHARACTERS = 0x10000
_LISTED_FREQUENCY = 100.0
_COMMON_FREQUENCY = 60.0
_EVERYDAY_CHARACTER = 12_000.0
_ORGANISATION_LAST = "会院党部社央军国学队局所协视台委厅司团行织盟校馆办心处室厂店联区系站篮排足"


@dataclass(frozen=True, eq=False)
class Knowledge:
    """`words` has the special tokens, then the lexicon's words, then those of `extra_trie`."""

    lexicon: Lexicon
    words: NDArray[Any]
    characters: NDArray[Any]
    extra_trie: NDArray[Any]
    """The listed words that the lexicon lacks."""

    @property
    def kinds(self) -> list[str]:
        return [*KINDS, *self.lexicon.labels]

    def save(self, folder: Path) -> None:
        """Writes all but the lexicon."""
        storage.write_arrays(folder, {f.name: getattr(self, f.name) for f in fields(self)[1:]})

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon) -> Knowledge:
        arrays = (storage.read_array(folder, field.name) for field in fields(cls)[1:])
        return cls(lexicon, *arrays)


@lru_cache(maxsize=2)
def knowledge_of(lexicon: Lexicon) -> Knowledge:
    listed = sorted({word for words in rule_lists().values() for word in words})
    numbers = _find_all(lexicon, listed)
    extra = [word for word, number in zip(listed, numbers, strict=True) if number < 0]
    numbers[numbers < 0] = len(lexicon) + np.arange(len(extra))
    row_of = dict(zip(listed, (numbers + FIRST_WORD).tolist(), strict=True))
    rows = {name: [row_of[word] for word in words] for name, words in rule_lists().items()}

    words = np.zeros(FIRST_WORD + len(lexicon) + len(extra), WORD)
    own = words[FIRST_WORD : FIRST_WORD + len(lexicon)]
    words["kind"] = NO_NAME
    words["roles"][FIRST_WORD + len(lexicon) :] = MODIFIER
    words["tag"][:FIRST_WORD] = len(lexicon.tags) + np.arange(FIRST_WORD)
    own["tag"] = lexicon.entries["tag"]
    _read_flags(lexicon, own)

    words["roles"][rows["not an organisation ending"]] &= ~ORGANISATION_ENDING
    for bit, name in enumerate(_LISTED_ROLES):
        words["roles"][rows[name]] |= 1 << bit
    for name in ("ordinary", "organisation ending", "place ending"):
        words["kind"][rows[name]] = NO_NAME
        words["roles"][rows[name]] &= ~(DOUBTFUL_PERSON | DOUBTFUL_PLACE | PROPER)
    words["roles"][rows["before a person"]] &= ~MODIFIER
    for kind, name in enumerate(("person", "place", "organisation")):
        words["kind"][rows[name]] = kind
    words["kind"][[CHINESE_NAME, FOREIGN_NAME, UNLISTED_PLACE]] = PERSON, PERSON, PLACE
    words["roles"][[LATIN, CHINESE_NAME, FOREIGN_NAME]] = MODIFIER | PROPER
    words["roles"][[UNKNOWN, NUMBER]] = PUNCTUATION, MODIFIER

    frequencies = np.zeros(len(words))
    frequencies[FIRST_WORD : FIRST_WORD + len(lexicon)] = lexicon.entries["frequency"]
    frequencies[numbers + FIRST_WORD] = frequencies[numbers + FIRST_WORD].clip(_LISTED_FREQUENCY)
    # The guesses' costs are set against the default dictionary, so its size is the scale, and a
    # list without frequencies borrows those of its characters: else 的 would be as rare as 岚.
    single = np.flatnonzero((lexicon.entries["length"] == 1) & lexicon.has_tag(""))
    usual_rows = _find_all(default_lexicon(), [lexicon.word(word) for word in single.tolist()])
    borrowed = np.append(default_lexicon().entries["frequency"], 0)[usual_rows]
    frequencies[single + FIRST_WORD] = np.maximum(frequencies[single + FIRST_WORD], borrowed)
    scale = max(frequencies.sum(), default_lexicon().entries["frequency"].sum(dtype=float))
    words["cost"] = np.log(scale / frequencies.clip(1))
    words["cost"][[NUMBER, LATIN]] = 6

    # 美国人 and 马克思主义 are cut, so that the name in them is found.
    well_known = np.array(rows["person"] + rows["place"]) - FIRST_WORD
    well_known = well_known[well_known < len(lexicon)]
    for length in (2, 3):
        keys, lengths = _keys(lexicon, length), lexicon.entries["length"]
        holds_name = np.isin(keys, keys[well_known[lengths[well_known] == length]])
        own["cost"][holds_name & (lengths > length) & (own["kind"] == NO_NAME)] = NEVER

    for number, label in enumerate(lexicon.labels):
        usual, named = equivalent_label(label, KINDS), lexicon.entries["label"] == number
        short = lexicon.entries["length"] == 1
        for word in np.flatnonzero(named & short).tolist():
            named[word] = not is_everyday_character(lexicon.word(word))
        own["kind"][named] = KINDS.index(usual) if usual else len(KINDS) + number
        own["cost"][named & ~short] = USERS_NAME_COST
    return Knowledge(lexicon, storage.read_only(words), _character_costs(), build_trie(extra))


@cache
def default_knowledge() -> Knowledge:
    return knowledge_of(default_lexicon())


@cache
def is_everyday_character(character: str) -> bool:
    """Like 和 and 高, which are mostly no names even where a list has them."""
    lexicon = default_lexicon()
    if (word := lexicon.find(character)) is None:
        return False
    return bool(lexicon.entries[word]["frequency"] >= _EVERYDAY_CHARACTER)


@cache
def rule_lists(name: str = "rules") -> dict[str, list[str]]:
    text = (files(__package__) / "data" / f"{name}.txt").read_text(encoding="utf-8")
    sections = (section.split("]") for section in text.split("[")[1:])
    return {heading: fold(words).split() for heading, words in sections}


def _find_all(lexicon: Lexicon, words: list[str]) -> NDArray[np.int64]:
    """The number of each word, or -1."""
    batch = Batch(words)
    first, ends, numbers = lexicon.matches(batch.codes)
    longest = first[batch.starts[:-1] + 1] - 1
    whole = np.append(ends, -1)[longest] == batch.starts[1:] - 1
    return np.where(whole, np.append(numbers, -1)[longest], -1).astype(np.int64)


def _among(codes: NDArray[Any], characters: Iterable[str]) -> NDArray[np.bool_]:
    return np.isin(codes, code_points("".join(characters)))


def _keys(lexicon: Lexicon, characters: int, skipped: int = 0) -> NDArray[np.int64]:
    """Up to three characters from the start of each word, as one number."""
    starts = lexicon.offsets[:-1] + skipped
    keys = np.zeros(len(lexicon), np.int64)
    for index in range(characters):
        keys = keys << 21 | lexicon.spellings.take(starts + index, mode="clip")
    return keys


def _read_flags(lexicon: Lexicon, words: NDArray[Any]) -> None:
    """Sets the kinds and roles that follow from the parts of speech and the spelling."""
    length, common = lexicon.entries["length"], lexicon.entries["frequency"] >= _COMMON_FREQUENCY
    first, last = (lexicon.spellings[at] for at in (lexicon.offsets[:-1], lexicon.offsets[1:] - 1))
    person = lexicon.has_tag("nr", "nrfg", "nrt") & (length > 1)
    place = lexicon.has_tag("ns") & (length > 1)
    costs = _character_costs()["foreign"].take(lexicon.spellings, mode="clip")
    foreign = np.maximum.reduceat(costs, lexicon.offsets[:-1]) < 8
    chinese = _among(first, rule_lists()["surname"]) & (length == 3)
    divisions = np.flatnonzero(place & _among(last, "省市县") & (length == 3))
    seats = np.zeros(len(lexicon) + 1, bool)  # 宁波 is a place because 宁波市 is.
    seats[_find_all(lexicon, [lexicon.word(word)[:-1] for word in divisions.tolist()])] = True
    long_place = (length > 2) & (
        common | foreign | _among(last, "省市县区州镇乡村山河江湖岛港湾城寺")
    )

    # 高素质 and 丰富性 have the shape of a name, but two of their characters are an everyday word.
    everyday = (length == 2) & (lexicon.entries["frequency"] >= 1000) & ~person
    for skipped in (0, 1):
        chinese &= ~np.isin(_keys(lexicon, 2, skipped), _keys(lexicon, 2)[everyday])

    words["kind"][person & (chinese | foreign & (length > 2))] = PERSON
    words["kind"][place & (seats[:-1] | long_place | _among(last, "县州") & (first != last))] = (
        PLACE
    )
    words["kind"][lexicon.has_tag("nt") & (length > 2) & _among(last, _ORGANISATION_LAST)] = (
        ORGANISATION
    )

    nominal = lexicon.has_tag("n", "nz", "vn", "j", "b", "l", "nr", "nrfg", "nrt", "ns", "nt", "ng")
    institution = lexicon.has_tag("n", "nt", "j", "nz", "l") & _among(
        last, "部局厅署厂队院所社党委"
    )
    han = (first >= 0x3400) & (first < 0xA000)
    roles = {
        DOUBTFUL_PERSON: person & (foreign | ~common & _among(first, rule_lists()["surname"])),
        DOUBTFUL_PLACE: place | seats[:-1],
        MODIFIER: han & (nominal | lexicon.has_tag("", "x", "zg", "g") | (length == 2) & ~common),
        PROPER: (person | place | lexicon.has_tag("nz")) & (length > 1),
        ORGANISATION_ENDING: institution & (length > 1),
        PUNCTUATION: ~han & (length == 1),
    }
    for role, holders in roles.items():
        words["roles"][holders] |= role


@cache
def _character_costs() -> NDArray[Any]:
    """Learnt from the names in the default dictionary, whichever lexicon is in use."""
    lexicon = default_lexicon()
    length, starts = lexicon.entries["length"], lexicon.offsets[:-1]
    codes = lexicon.spellings.clip(max=_CHARACTERS - 1)

    def counts(positions: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(codes[positions], minlength=_CHARACTERS).astype(float)

    def costs(found: NDArray[Any]) -> NDArray[Any]:
        return np.where(found > 0, np.log(found.sum() / found.clip(1e-3)), NEVER)

    han = np.zeros(_CHARACTERS)
    han[0x3400:0xA000] = 1
    surnames = np.zeros(_CHARACTERS)
    surnames[code_points("".join(rule_lists()["surname"]))] = 1
    names = starts[lexicon.has_tag("nr", "nrfg") & (length == 3) & (surnames[codes[starts]] > 0)]
    foreign = counts(np.repeat(lexicon.has_tag("nrt") & (length > 2), length))
    foreign[code_points("省市县州岛河湖山港人的")] = 0
    foreign_share = foreign / (counts(np.arange(len(codes))) + 5)
    places = lexicon.has_tag("ns") & (length == 3)
    places = starts[places & _among(codes[lexicon.offsets[1:] - 1], "县市镇乡村区山河湖")]

    table = np.zeros(_CHARACTERS, CHARACTER)
    table["surname"] = costs(counts(names) + surnames)
    # The dictionary has many a two-character name with the next word stuck on (郭靖道).
    middle, final = counts(names + 1), counts(names + 2)
    table["given"] = costs(middle + np.minimum(final, 4 * middle + 1) + 0.1 * han)
    table["foreign"] = costs(foreign * (foreign_share > 0.004))
    table["place"] = costs(counts(places) + counts(places + 1) + 0.1 * han)
    return storage.read_only(table)
