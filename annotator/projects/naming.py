"""What each label is called now, and what a reading made under earlier labels still covers.

Tables and model files hold a label's *code*, which never changes: as a rule, its first name. A
rename, merge, split or deletion only adds an entry to `Project.label_changes`. As with time zones,
a request or a job's step activates its project's `Naming`, and the fields of `label_fields` then
turn codes into names and back. So it sees one state of the labels throughout, whatever happens
meanwhile. Where none is active, codes pass as they are.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse

from models_engine.label_mapping import LabelMap

Change = Mapping[str, Any]
"""An `act` and the `code` of the label that it is about."""
RENAME, MERGE, SPLIT, SORTED, DELETE = "rename", "merge", "split", "sorted", "delete"

Holds = Callable[[str], Any]
"""Whether a stored set of labels has a mark. The answers need only `&` and `|`, as a `Q` has."""
Coverage = Callable[[Holds], Any]


def name_behind(code: str) -> str:
    """A code is its label's first name, and is numbered where another label has had that name."""
    return re.sub(r"~\d+\Z", "", code)


def sorted_mark(split: int) -> str:
    """On a reading that has no name left whose label this split put in doubt."""
    return f"\t{split}"


class Naming:
    """With `in_codes`, labels go by their codes, and only merges show. Models are trained so."""

    def __init__(self, changes: Sequence[Change] = (), *, in_codes: bool = False) -> None:
        self.changes, self.version = changes, len(changes)
        self.merged: dict[str, str] = {}
        """The code that each of these has become part of."""
        self.deleted: set[str] = set()
        self._given: dict[str, str] = {}
        self._last_holder: dict[str, str] = {}
        self._marks: dict[str, str] = {}
        self._coverage: dict[str, Coverage] = {}
        self._wholes: dict[frozenset[Coverage], Coverage] = {}
        for number, change in enumerate(changes, 1):
            self._take(number, change)
        called = {} if in_codes else self._given | {c: f"({c})" for c in self.deleted}
        called = {code: name for code, name in called.items() if code not in self.merged}
        self._names = called | {code: called.get(into, into) for code, into in self.merged.items()}
        self._codes = {name: code for code, name in called.items()}
        self.covered = cache(self._covered)

    def _take(self, number: int, change: Change) -> None:
        act, code = change["act"], change["code"]
        if act == RENAME:
            self._given[code], self._last_holder[change["name"]] = change["name"], code
            self.deleted.discard(code)
        elif act == DELETE:
            self.deleted.add(code)
        elif act == MERGE:
            self._merge(number, code, change["into"], change["synonyms"])
        elif act == SPLIT:
            self._split(number, code, change["new"])

    def _merge(self, number: int, code: str, into: str, are_synonyms: bool) -> None:
        """Who looked for only one of the two has not looked for the whole."""
        self.merged = {c: into if to == code else to for c, to in self.merged.items()}
        self.merged[code] = into
        first, second = self._coverage_of(code), self._coverage_of(into)
        whole = self._wholes.get(frozenset([first, second]))

        def earlier(holds: Holds) -> Any:
            both = first(holds) | second(holds) if are_synonyms else first(holds) & second(holds)
            return both | whole(holds) if whole else both

        self._reshape(number, into, earlier)

    def _split(self, number: int, code: str, new: str) -> None:
        whole = self._coverage_of(code)
        for half in (code, new):
            self._reshape(number, half, lambda holds: whole(holds) & holds(sorted_mark(number)))
        self._wholes[frozenset([self._coverage[code], self._coverage[new]])] = whole

    def _reshape(self, number: int, code: str, earlier: Coverage) -> None:
        """From here on the label means something else, and readings mark it anew."""
        mark = self._marks[code] = f"{code}\t{number}"
        self._coverage[code] = lambda holds: holds(mark) | earlier(holds)

    def _coverage_of(self, code: str) -> Coverage:
        return self._coverage.get(code) or (lambda holds: holds(code))

    def in_codes(self) -> "Naming":
        return Naming(self.changes, in_codes=True)

    def as_of(self, version: int) -> "Naming":
        return Naming(self.changes[:version])

    def name(self, code: str) -> str:
        """That of a deleted label is in brackets, which no other can have."""
        return self._names.get(code, code)

    def code(self, name: str) -> str:
        return self._codes.get(name, name)

    def codes(self, name: str) -> list[str]:
        """All that stand for the label in stored rows."""
        code = self.code(name)
        code = self.merged.get(code, code)
        return [code, *(other for other, into in self.merged.items() if into == code)]

    def coded(self, label_map: Mapping[str, str]) -> LabelMap:
        """For a job's parameters and a model's files."""
        return {own: self.code(name) for own, name in label_map.items()}

    def named(self, label_map: Mapping[str, str]) -> LabelMap:
        return {own: self.name(code) for own, code in label_map.items()}

    @property
    def hidden(self) -> list[str]:
        """The codes of the labels that are gone. Their rows stay."""
        return [*self.merged, *self.deleted]

    @property
    def label_map(self) -> LabelMap:
        """For a model, which gives codes."""
        found = {c: "" if c in self.deleted else name for c, name in self._names.items()}
        return found | dict.fromkeys((c for c, to in self.merged.items() if to in self.deleted), "")

    def has_used(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self._last_holder)

    def meant(self, name: str, version: int | None = None) -> str:
        """Today's name for one that somebody wrote under that version, or else at any time."""
        if version is not None:
            if code := self.as_of(version)._last_holder.get(name):
                return self.name(code)
            if name in self._names:
                return self.name(name)
        return self.name(self._last_holder.get(name, name))

    @property
    def former_names(self) -> dict[str, str]:
        """Each that no label has now, with the one that it stands for."""
        found = {name: self.meant(name) for name in (*self._names, *self._last_holder)}
        return {old: new for old, new in found.items() if old != new}

    def earlier_names(self, name: str) -> list[str]:
        """What the label, and those that were merged into it, have been called."""
        codes = self.codes(name)
        given = (c["name"] for c in self.changes if c["act"] == RENAME and c["code"] in codes)
        first = (code for code in codes if name_behind(code) == code)
        return [each for each in dict.fromkeys([*first, *given]) if each != name]

    def marks(self, labels: Iterable[str]) -> list[str]:
        """How to store that a reading covers these."""
        return [self._marks.get(code, code) for code in map(self.code, labels)]

    def covers(self, label: str, holds: Holds) -> Any:
        return self._coverage_of(self.code(label))(holds)

    def _covered(self, marks: frozenset[str]) -> frozenset[str]:
        """The labels that a reading with these marks is complete for."""
        codes = {mark for mark in marks if "\t" not in mark}.union(self._coverage)
        found = (c for c in codes - self.merged.keys() if self._coverage_of(c)(marks.__contains__))
        return frozenset(map(self.name, found))

    def never_reshaped(self, labels: Iterable[str]) -> frozenset[str]:
        """To have used one of the others does not show that one has looked for all it now is."""
        return frozenset(label for label in labels if self.code(label) not in self._marks)


_AS_STORED = Naming()
_active: ContextVar[Naming] = ContextVar("naming")


def active() -> Naming:
    return _active.get(_AS_STORED)


def activate(naming: Naming) -> None:
    """Until the request or the enclosing `using` ends."""
    _active.set(naming)


@contextmanager
def using(naming: Naming) -> Iterator[None]:
    token = _active.set(naming)
    try:
        yield
    finally:
        _active.reset(token)


def as_stored() -> AbstractContextManager[None]:
    """For copying rows."""
    return using(_AS_STORED)


def in_codes() -> AbstractContextManager[None]:
    return using(active().in_codes())


def middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """A thread's next request may be about another project."""

    def respond_apart(request: HttpRequest) -> HttpResponse:
        with as_stored():
            return respond(request)

    return respond_apart
