"""Users' own word and name lists.

A line holds a word, then optionally a frequency and a label or part of speech, in either order.
Tabs, commas or spaces separate them, so spreadsheets and jieba's user dictionaries both fit.
"""

import csv
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from models_engine.formats.report import located
from models_engine.formats.source import BYTE_ORDER_MARK, encoding_of
from models_engine.messages import Refusal

LONGEST_WORD = 100
MOST_ENTRIES = 1_500_000
MOST_LABELS = 200
LARGEST_FILE = 100 * 2**20

_PART_OF_SPEECH = re.compile(
    r"[a-z]|[abdmnrtvz]g|a[dn]|df|mq|n[rstxz]|nrfg|nrt|r[rz]|u[djlvz]|v[dinq]"
)
# Rosters pad a name of two characters to the width of three.
_PADDED_NAME = re.compile(r"^([\u3400-\u9fff])[ \u3000]+([\u3400-\u9fff])(?!\S)")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_HEADINGS = {"序号", "编号", "姓名", "词条"}
_SECOND_HEADINGS = {
    "label",
    "type",
    "frequency",
    "count",
    "pos",
    "标签",
    "类型",
    "类别",
    "词频",
    "词性",
}


class Entry(NamedTuple):
    word: str
    label: str | None = None
    frequency: float | None = None
    part_of_speech: str | None = None


@dataclass(frozen=True)
class WordList:
    name: str
    entries: list[Entry]
    replaces_default: bool = False


def read_word_list(
    path: Path, *, name: str, label: str | None = None, replaces_default: bool = False
) -> WordList:
    """`name` is the file's name for messages; `label` is for the lines that give none."""
    if path.stat().st_size > LARGEST_FILE:
        raise _too_long(name)
    text = _decode(path.read_bytes(), name)
    entries: list[Entry] = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = _fields(line.strip())
        if not fields or (not entries and _is_heading(fields)):
            continue
        try:
            entries.append(_entry(fields, label))
        except Refusal as refusal:
            raise Refusal(located(name, number, refusal.message)) from None
        if len(entries) > MOST_ENTRIES:
            raise _too_long(name)
    if not entries:
        raise Refusal("%(file)s holds no words. Write one word on each line.", file=name)
    if len({entry.label for entry in entries}) > MOST_LABELS:
        raise Refusal(
            "%(file)s gives more than %(limit)s different labels. Write one word on each line, "
            "followed by no more than its frequency and its label.",
            file=name,
            limit=MOST_LABELS,
        )
    return WordList(name, entries, replaces_default)


def _decode(data: bytes, name: str) -> str:
    text = data.decode(encoding_of(data), errors="replace")
    if "\0" in text or "\ufffd" in text:
        raise Refusal("%(file)s is not a text file. Save the list as UTF-8 text or CSV.", file=name)
    return text.replace(BYTE_ORDER_MARK, "")


def _fields(line: str) -> list[str]:
    if len(line) > 10 * LONGEST_WORD:
        return [line]
    if "\t" in line:
        fields = line.split("\t")
    elif separator := next((mark for mark in ",;，；" if mark in line[1:]), None):
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        fields = _PADDED_NAME.sub(r"\1\2", line).split()
        # "New York" is one name: after Latin words, only a number starts the next field.
        while len(fields) > 1 and _is_latin(fields[0][-1]) and _is_latin(fields[1][0]):
            if fields[1] in ("PER", "LOC", "ORG"):
                break
            fields[:2] = [f"{fields[0]} {fields[1]}"]
    fields = [_PADDED_NAME.sub(r"\1\2", field.strip()) for field in fields if field.strip()]
    is_numbered = (
        len(fields) > 1 and fields[0].rstrip(".、").isdecimal() and not fields[1].isascii()
    )
    return fields[1:] if is_numbered else fields


def _is_latin(character: str) -> bool:
    return "LATIN" in unicodedata.name(character, "") or character in ".&"


def _is_heading(fields: list[str]) -> bool:
    first, *rest = map(str.lower, fields)
    return first.startswith("sep=") or first in _HEADINGS or bool(_SECOND_HEADINGS & set(rest))


def _entry(fields: list[str], label: str | None) -> Entry:
    word, *rest = fields
    if len(word) > LONGEST_WORD:
        raise Refusal(
            "A word may have up to %(limit)s characters, and this one has %(length)s. "
            "Write one word on each line.",
            limit=LONGEST_WORD,
            length=len(word),
        )
    numbers = [float(field) for field in rest if _NUMBER.fullmatch(field)]
    names = [field for field in rest if not _NUMBER.fullmatch(field)]
    if len(numbers) > 1 or len(names) > 1 or not all(0 <= number < 1e15 for number in numbers):
        raise Refusal(
            "Expected a word, then at most one frequency (0 or more) and one label, "
            "but found “%(fields)s”.",
            fields=" | ".join(fields)[:LONGEST_WORD],
        )
    frequency = numbers[0] if numbers else None
    if names and _PART_OF_SPEECH.fullmatch(names[0]):
        return Entry(word, label, frequency, names[0])
    return Entry(word, names[0] if names else label, frequency)


def _too_long(name: str) -> Refusal:
    return Refusal(
        "%(file)s is too long for a word list: the limits are %(entries)s words and "
        "%(megabytes)s MB.",
        file=name,
        entries=MOST_ENTRIES,
        megabytes=LARGEST_FILE // 2**20,
    )
