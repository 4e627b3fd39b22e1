"""A character that would be taken for part of a text format is written by number: <U+3000>."""

import re

ESCAPED = re.compile(r"<U\+([0-9A-F]{4})>")
LOOKS_ESCAPED = r"<(?=U\+|U?\Z)"
"""A pattern for the "<" of text that is like an escape, or could be with what follows it."""
LOST_IN_READING = r"\r\ufeff\x1a"
"""For a character class: what reading takes for a line end, or for a file's start or end."""


def escape(text: str, special: re.Pattern[str]) -> str:
    return special.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)


def unescape(text: str) -> str:
    return ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "<" in text else text
