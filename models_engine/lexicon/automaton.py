"""Compiles a few regular expressions into one table that a kernel can walk.

The syntax is a part of Python's: literals, `\\` before punctuation, `[a-z]`, `( | )`, `?`, `*`, `+`
and `{m,n}`. The construction is Glushkov's: a state is a set of places in the patterns.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.storage import read_only

DEAD, START = 0, 1

_TOKEN = re.compile(r"\[(?:\\.|[^\]])+\]|\{\d+(?:,\d+)?\}|\\.|.")


class Automaton(NamedTuple):
    columns: NDArray[np.uint8]
    """The column of each code point up to U+FFFF, which also stands for those above."""
    moves: NDArray[np.int16]
    """moves[state, column] is the next state."""
    accepted: NDArray[np.int8]
    """The first pattern that matches in each state, or -1."""


class _Fragment(NamedTuple):
    may_be_empty: bool = True
    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()


class _Parser:
    def __init__(self) -> None:
        self.characters: list[frozenset[str]] = []
        self.followers: list[set[int]] = []
        self._tokens: list[str] = []
        self._at = 0

    def parse(self, pattern: str) -> _Fragment:
        self._tokens, self._at = [*_TOKEN.findall(pattern), ")"], 0
        return self._choice()

    def _take(self) -> str:
        self._at += 1
        return self._tokens[self._at - 1]

    def _choice(self) -> _Fragment:
        sequence = _Fragment()
        while self._tokens[self._at] not in "|)":
            sequence = self._join(sequence, self._repetition())
        if self._take() == ")":
            return sequence
        rest = self._choice()
        return _Fragment(
            sequence.may_be_empty or rest.may_be_empty,
            sequence.first | rest.first,
            sequence.last | rest.last,
        )

    def _repetition(self) -> _Fragment:
        atom_start = self._at
        atom = self._atom()
        if self._tokens[self._at][0] not in "?*+{":
            return atom
        operator = self._take()
        if operator in "*+":
            self._join(atom, atom)
        if operator in "?*+":
            return atom._replace(may_be_empty=atom.may_be_empty or operator != "+")
        bounds = [int(bound) for bound in operator[1:-1].split(",")]
        after, copies = self._at, _Fragment()
        for count in range(bounds[-1]):
            self._at = atom_start
            copy = self._atom()
            copies = self._join(copies, copy._replace(may_be_empty=count >= bounds[0]))
        self._at = after
        return copies

    def _atom(self) -> _Fragment:
        token = self._take()
        if token == "(":
            return self._choice()
        characters = {token[-1]}
        if token[0] == "[":
            ranges = re.findall(r"\\?(.)(?:-(.))?", token[1:-1])
            characters = {chr(c) for a, z in ranges for c in range(ord(a), ord(z or a) + 1)}
        self.characters.append(frozenset(characters))
        self.followers.append(set())
        place = frozenset([len(self.characters) - 1])
        return _Fragment(False, place, place)

    def _join(self, left: _Fragment, right: _Fragment) -> _Fragment:
        for place in left.last:
            self.followers[place] |= right.first
        return _Fragment(
            left.may_be_empty and right.may_be_empty,
            left.first | right.first if left.may_be_empty else left.first,
            left.last | right.last if right.may_be_empty else right.last,
        )


def compile_patterns(patterns: Sequence[str]) -> Automaton:
    parser = _Parser()
    fragments = [parser.parse(pattern) for pattern in patterns]

    # Characters that fit the same places share a column; column 0 fits none.
    columns = np.zeros(0x10000, np.uint8)
    column_of: dict[frozenset[int], int] = {frozenset(): 0}
    for character in sorted(frozenset().union(*parser.characters)):
        places = frozenset(p for p, fit in enumerate(parser.characters) if character in fit)
        columns[ord(character)] = column_of.setdefault(places, len(column_of))

    # Two states are one if they accept the same pattern and the same places may come next.
    states = [(frozenset[int](), -1), (frozenset().union(*(f.first for f in fragments)), -1)]
    numbers = {state: number for number, state in enumerate(states)}
    moves = []
    for expected, _ in states:
        row = [DEAD] * len(column_of)
        for places, column in column_of.items():
            if reached := expected & places:
                state = (
                    frozenset().union(*(parser.followers[place] for place in reached)),
                    next((n for n, f in enumerate(fragments) if f.last & reached), -1),
                )
                if state not in numbers:
                    numbers[state] = len(states)
                    states.append(state)
                row[column] = numbers[state]
        moves.append(row)
    accepted = np.array([pattern for _, pattern in states], np.int8)
    return Automaton(read_only(columns), read_only(np.array(moves, np.int16)), read_only(accepted))
