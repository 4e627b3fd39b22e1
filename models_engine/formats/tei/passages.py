"""Gathers one record's text and spans, without the white space that only lays the XML out."""

import re
from typing import Any

from models_engine.text.spans import Span

_SPACES = re.compile(r"([ \t\n]+)")
_FIRST_WIDE = "\u2e80"
_QUOTES_AND_DASHES = "“”‘’—…·"


def _is_chinese(character: str) -> bool:
    return character >= _FIRST_WIDE or character in _QUOTES_AND_DASHES


class Passage:
    def __init__(self) -> None:
        self.length = 0
        self.spans: list[Span] = []
        self.is_joined = False
        """The last line ended inside a word."""
        self._pieces: list[str] = []
        self._waiting_space = ""
        self._names: list[Span] = []
        """Those that are open. One starts at -1 until it has a character."""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def is_in_name(self) -> bool:
        return bool(self._names)

    def add_exactly(self, text: str) -> None:
        if not text:
            return
        if self._needs_space_before(text):
            self._pieces.append(" ")
            self.length += 1
        self._waiting_space, self.is_joined = "", False
        if self._names and self._names[-1].start < 0:
            self._names = [n._replace(start=self.length) if n.start < 0 else n for n in self._names]
        self._pieces.append(text)
        self.length += len(text)

    def add(self, text: str) -> None:
        for index, piece in enumerate(_SPACES.split(text)):
            if index % 2:
                self._waiting_space += piece[-1] + "\n" * ("\n" in piece)
            else:
                self.add_exactly(piece)

    def _needs_space_before(self, text: str) -> bool:
        """Chinese is wrapped anywhere, so a line break beside it is no space."""
        if not (self._waiting_space and self._pieces) or self.is_joined:
            return False
        is_wrap = "\n" in self._waiting_space
        return not (is_wrap and (_is_chinese(self._pieces[-1][-1]) or _is_chinese(text[0])))

    def open_name(self, label: str, confidence: float | None, keys: dict[str, Any]) -> None:
        self._names.append(Span(-1, -1, label, confidence).with_extra(keys))

    def close_name(self) -> None:
        if (name := self._names.pop()).start >= 0:
            self.spans.append(name._replace(end=self.length))
