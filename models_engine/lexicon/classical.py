"""Rules for classical Chinese, where the dictionary's words mislead and most names are short.

Offices, rulers and prefectures are known by their form. Every other run of up to four characters
gets points as a person and as a place, for its characters, its neighbours and the dictionary.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.lexicon import default_lexicon
from models_engine.lexicon.overlaying import longest_first
from models_engine.lexicon.rules_knowledge import Knowledge, rule_lists
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_types import any_of
from models_engine.text.batches import SEPARATOR, Batch
from models_engine.text.folding import code_points
from models_engine.text.spans import Span

Array = NDArray[Any]

LEAST_AGE = {None: 4.5, True: -1.0, False: 10.0}
"""From which a text counts as classical, by whether its corpus is. None if that is not known."""

_LISTS = "classical"
_LONGEST = 4
_LAST_CODE = ord(SEPARATOR)
_COMMON_WORD = 10.5
"""The cost below which a word of several characters speaks for modern text."""

# The points for each sign: as a person, and as a place.
_POINTS = {
    "1 long": (-5.5, -6),
    "2 long": (-3.75, -5),
    "3 long": (-3.75, -3.5),
    "4 long": (-3, -5.5),
    "recurs": (2, 0),
    "given": (0.15, 0),
    "of places": (0, 0.3),
    "common": (-0.25, -0.25),
    "never": (-2, -1),
    "surname": (0.5, 0),
    "long surname": (3, 0),
    "clan": (3, 0),
    "state": (-1, 4),
    "place ending": (-1, 1.5),
    "calendar": (-3, -1),
    "listed person": (2.5, 0),
    "listed place": (-1, 2),
    "ordinary word": (-1, 0),
    "opens": (2, 1),
    "closes": (0.75, 1.25),
    "in a list": (1, 1.5),
    "kin": (3, -1),
    "starts with kin": (-1.5, -1),
    "follows an office": (2.5, -1),
    "before a person": (1.5, 0.5),
    "after a person": (1.75, 0),
    "before a place": (0, 2.25),
    "after a place": (0, 1.5),
    "cuts a word": (-2, -1.5),
    "cuts a name": (-2, -2),
    "name goes on": (-0.125, -0.1),
}
_ENOUGH = -1.0


def age_of(batch: Batch, tokens: Array) -> Array:
    """For each text, points for words of one character and the old particles, less the new."""
    starts, words = np.ascontiguousarray(tokens["start"]), tokens["word"]
    is_single, is_listed = tokens["end"] - starts == 1, words >= known.FIRST_WORD
    points = _ages().take(2 * batch.codes.take(starts) + is_single, mode="clip")
    points -= np.float32(0.6) * (~is_single & is_listed & (tokens["cost"] < _COMMON_WORD))
    points -= np.float32(1.5) * ((words == known.NUMBER) | (words == known.LATIN))
    return np.add.reduceat(points, np.searchsorted(starts, batch.starts[:-1]))


def classical_names(knowledge: Knowledge, batch: Batch, given: Sequence[Span] = ()) -> list[Span]:
    """Flat, labelled with their types, and counted from the batch's start.

    Names that are `given` are read around, and returned unless a longer form takes them in.
    """
    text = batch.folded()
    formed = (
        Span(*hit.span(), name) for name, form in _forms().items() for hit in form.finditer(text)
    )
    names = longest_first([*given, *formed])
    runs = []
    for length, starts, signs in _Reader(knowledge, batch, names).runs():
        scores = np.array([_POINTS[name] for name in signs], np.float32).T @ np.array(
            list(signs.values()), np.float32
        )
        for kind, at in zip(*np.nonzero(scores > _ENOUGH), strict=True):
            runs.append((-scores[kind, at], int(starts[at]), length, ("person", "place")[kind]))
    taken = set[int]()
    for _, start, length, name in sorted(runs):
        if taken.isdisjoint(range(start, start + length)):
            taken.update(range(start, start + length))
            names.append(Span(start, start + length, name))
    return names


def _is_han(codes: Array) -> NDArray[np.bool_]:
    return (codes >= 0x3400) & (codes < 0xA000)


class _Reader:
    """Finds the signs. Its arrays have an item for each character, and a few to spare."""

    def __init__(self, knowledge: Knowledge, batch: Batch, formed: list[Span]) -> None:
        self._codes = np.append(batch.codes.clip(max=_LAST_CODE), [_LAST_CODE] * _LONGEST)
        self._texts = np.repeat(np.arange(len(batch.texts)), np.diff(batch.starts))
        self._is_free, self._in_office = _is_han(self._codes), np.zeros(len(self._codes), bool)
        for start, end, name, _ in formed:
            self._is_free[start:end], self._in_office[start:end] = False, name == "position"
        self._surname_lengths = np.zeros(len(self._codes), int)
        for hit in _long_surnames().finditer(batch.folded()):
            self._surname_lengths[hit.start()] = len(hit[0])
        edges = segment(knowledge, batch.codes).edges
        self._edges = edges[edges["word"] >= known.FIRST_WORD]
        self._words = knowledge.words[self._edges["word"]]
        is_proper = (self._words["kind"] >= 0) | (self._words["roles"] & known.PROPER > 0)
        pairs = self._edges[(self._edges["end"] - self._edges["start"] == 2) & ~is_proper]
        # How common a word each character makes with the one before it.
        self._bonds = np.zeros(len(self._codes))
        self._bonds[pairs["start"] + 1] = (18 - pairs["cost"]).clip(0) / 5

    def runs(self) -> Iterator[tuple[int, Array, dict[str, Array]]]:
        """For each length: where the runs start that may be names, and their signs."""
        starts = np.flatnonzero(self._is_free)
        keys = self._texts[starts].astype(np.uint64)
        for length in range(1, _LONGEST + 1):
            goes_on = self._is_free[starts + length - 1]
            starts = starts[goes_on]
            keys = keys[goes_on] * np.uint64(65_599) + self._codes[starts + length - 1].astype(
                np.uint64
            )
            _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
            signs = {f"{length} long": np.ones(len(starts)), "recurs": counts[which] > 1}
            yield (
                length,
                starts,
                signs | self._inside(starts, length) | self._around(starts, length),
            )

    def _inside(self, starts: Array, length: int) -> dict[str, Array]:
        places = starts + np.arange(length)[:, None]
        codes, characters, surnames = self._codes[places], _characters(), self._surname_lengths
        signs = {name: table[codes].sum(axis=0) for name, table in characters.items()}
        is_one_word = self._edges["end"] - self._edges["start"] == length
        for name, are_so in (
            ("listed person", self._words["kind"] == known.PERSON),
            ("listed place", self._words["roles"] & known.DOUBTFUL_PLACE > 0),
        ):
            signs[name] = np.isin(starts, self._edges["start"][is_one_word & are_so])
        return signs | {
            "surname": characters["surname"][codes[0]] * (0, 0.5, 1, 0)[length - 1],
            "long surname": (surnames[starts] > 0) & (surnames[starts] < length),
            "clan": (codes[-1] == ord("氏")) & (length > 1),
            "state": _among("state")[codes[0]] & (length == 1),
            "place ending": _among("place ending")[codes[-1]] & (length > 1),
            "ordinary word": self._bonds[places[1:]].sum(axis=0),
            "calendar": _among("calendar")[codes].all(axis=0),
        }

    def _around(self, starts: Array, length: int) -> dict[str, Array]:
        ends, surnames = starts + length, self._surname_lengths
        before, after = self._codes[starts - 1], self._codes[ends]
        return {
            "opens": ~_is_han(before) & (length < 3),
            "closes": ~_is_han(after) & (length < 3),
            "in a list": (before == ord("、")) * 1 + (after == ord("、")),
            "kin": _among("kin")[before] & (length < 4),
            "starts with kin": _among("kin")[self._codes[starts]] & ~_is_han(before),
            "before a person": _among("before a person")[before] & self._is_free[starts - 1],
            "after a person": _among("after a person")[after],
            "before a place": _among("before a place")[before],
            "after a place": _among("after a place")[after] | self._in_office[ends],
            "follows an office": self._in_office[starts - 1] & (length > 1),
            "cuts a word": self._bonds[starts] + self._bonds[ends],
            "cuts a name": (surnames[starts - 2] == 2)
            | (surnames[starts - 1] > 0)
            | (surnames[starts] >= length),
            "name goes on": _characters()["given"][after] * self._is_free[ends],
        }


@cache
def _among(heading: str) -> NDArray[np.bool_]:
    table = np.zeros(_LAST_CODE + 1, bool)
    table[code_points("".join(rule_lists(_LISTS)[heading]))] = True
    return table


@cache
def _ages() -> NDArray[np.float32]:
    """By a word's first character: its points if it is longer, then if it is that one alone."""
    new = -1.5 * _among("mark of the new")
    alone = new + 0.28 * _is_han(np.arange(len(new))) + 0.8 * _among("mark of the old")
    return np.column_stack([new, alone]).astype(np.float32).ravel()


@cache
def _characters() -> dict[str, Array]:
    """By code point, what the dictionary tells of a character, on a logarithmic scale."""
    lexicon, costs = default_lexicon(), known.default_knowledge().characters
    lengths, codes = lexicon.entries["length"], lexicon.spellings.clip(max=_LAST_CODE)
    alone = np.zeros(_LAST_CODE + 1)
    alone[codes[lexicon.offsets[:-1][lengths == 1]]] = lexicon.entries["frequency"][lengths == 1]
    # Idioms are the dictionary's classical text.
    idioms = np.bincount(codes[np.repeat(lexicon.has_tag("i"), lengths)], minlength=len(alone))
    return {
        "given": 9 - costs["given"].clip(max=13),
        "of places": 9 - costs["place"].clip(max=13),
        "surname": 10 - costs["surname"].clip(max=10),
        "common": np.log1p(alone) + 0.5 * np.log1p(idioms) - 7.5,
        "never": _among("never in a name"),
    }


@cache
def _long_surnames() -> re.Pattern[str]:
    return re.compile(f"{any_of('long surname', _LISTS)}|{any_of('double surname', 'rules')}")


@cache
def _forms() -> dict[str, re.Pattern[str]]:
    def listed(heading: str) -> str:
        return any_of(heading, _LISTS)

    free = f"(?:(?![{''.join(rule_lists(_LISTS)['never in a name'])}])[\u3400-\u9fff])"
    numeral = "[一二三四五六七八九十]"
    office = f"(?:{listed('before that ending')}{listed('ending of an office')}|{listed('office')})"
    surname = f"[{''.join(rule_lists()['surname'])}]"
    forms = {
        # 司马 is an office before a surname, and a surname before a given name.
        "position": f"(?<!{numeral})(?!司马(?!{surname}){free})"
        f"{listed('before an office')}{{0,3}}{office}"
        f"|(?<=[为拜授迁加除]){free}{{2}}大?将军|(?<=[封爵]){free}{{1,3}}?(?:{listed('noble')}|[王公侯])",
        "person": f"{listed('ruler')}(?:皇?帝)?",
        "place": f"{listed('place')}[郡县]?|(?![本两小部]){free}州",
        "date": f"(?:(?<![\u3400-\u9fff]){free}{{2}})?(?:元|{numeral}{{1,3}})年"
        f"[春夏秋冬]?(?:闰?(?:正|{numeral}{{1,2}})月)?",
    }
    return {name: re.compile(form) for name, form in forms.items()}
