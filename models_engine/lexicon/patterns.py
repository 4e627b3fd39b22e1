"""Users' patterns for names: "…公司", "《…》", or a regular expression."""

import logging
import math
import re
import time
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from models_engine.lexicon.labels import label_meanings
from models_engine.lexicon.overlaying import longest_first
from models_engine.lexicon.pattern_edges import Words
from models_engine.messages import Refusal
from models_engine.text.batches import Batch, batches
from models_engine.text.folding import fold
from models_engine.text.spans import Span

LONGEST_PATTERN = 300
LONGEST_MATCH = 100

_GAP = re.compile(r"\s*(?:[…⋯]+|\.{3,}|。{3,}|·{3,})\s*")
_MOST_GAPS = 3
_LONGEST_GAP, _LONGEST_IN_BRACKETS = 12, 60
_REPEAT = re.compile(r"(\)?)(?:\+|\{(\d+))")
_MOST_COPIES = 2_000
_SECONDS, _SECONDS_A_CHARACTER = 0.02, 10e-6
"""The processor time that a pattern gets for some text: a hundred times what a sound one needs."""

_IN_TITLE_MARKS = [("《…》", True)]
_USEFUL = {
    "company": [("…公司", False), ("…集团", False), ("…银行", False)],
    "school": [("…大学", False), ("…学院", False), ("…中学", False)],
    "ethnicity": [("…族", False)],
    "language": [("…语", False)],
    "disease": [("…病", False), ("…炎", False), ("…症", False), ("…癌", False)],
    "drug": [("…胶囊", False), ("…注射液", False)],
    "event": [("…之战", False), ("…战争", False), ("…事件", False)],
} | dict.fromkeys(("book", "work", "film", "game", "song", "law"), _IN_TITLE_MARKS)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pattern:
    text: str
    label: str
    is_regex: bool = False
    inside_only: bool = False
    """The name is what "…" stands for, without the brackets or the words around it."""


class Matches(NamedTuple):
    spans: list[list[Span]]
    is_whole: bool
    """False if the time ran out on some text."""


class _Compiled(NamedTuple):
    expression: regex.Pattern[str]
    """Its group `name`, if it has one, is the span."""
    opens: bool = False
    """With a gap, which takes the words before the expression."""
    closes: bool = False


def check_pattern(pattern: Pattern) -> None:
    _compile(pattern)


def find_patterns(patterns: Sequence[Pattern], texts: Sequence[str]) -> list[list[Span]]:
    """Flat: the longest match wins, and of equals the earlier pattern."""
    found: list[list[Span]] = [[] for _ in texts]
    for pattern in patterns:
        spans, is_whole = match(pattern, texts)
        if not is_whole:
            logger.warning("The pattern %r ran out of time on some text.", pattern.text)
        for known, more in zip(found, spans, strict=True):
            known += more
    return [longest_first(spans) if spans else spans for spans in found]


def match(pattern: Pattern, texts: Sequence[str]) -> Matches:
    """Takes no more than a time in proportion to the texts, whatever the pattern."""
    compiled = _compile(pattern)
    found: list[list[Span]] = []
    is_whole = True
    for batch in batches(texts):
        read = batch.texts if pattern.is_regex else _folded(batch)
        hits, is_finished = _search(compiled.expression, read, overlapped=not pattern.is_regex)
        is_whole &= is_finished
        spans: list[list[Span]] = [[] for _ in read]
        words = None if pattern.is_regex or not hits else Words([read[index] for index in hits])
        for number, (index, matches) in enumerate(hits.items()):
            if words:
                ranges = [_fitted(hit, compiled, pattern, words, number) for hit in matches]
            else:
                ranges = [hit.span("name" if "name" in hit.re.groupindex else 0) for hit in matches]
            spans[index] = longest_first(
                Span(start, end, pattern.label)
                for start, end in ranges
                if 0 < end - start <= LONGEST_MATCH and read[index][start:end].strip()
            )
        found += spans
    return Matches(found, is_whole)


def useful_patterns(
    labels: Sequence[str], titles: Mapping[str, str] | None = None
) -> list[Pattern]:
    """To start from, for the labels that say what they mean."""
    meant = label_meanings(labels, titles)
    return [
        Pattern(text, meant[meaning], inside_only=inside_only)
        for meaning, patterns in _USEFUL.items()
        if meaning in meant
        for text, inside_only in patterns
    ]


def _folded(batch: Batch) -> list[str]:
    whole = batch.folded()
    return [whole[start : end - 1] for start, end in pairwise(batch.starts.tolist())]


def _search(
    expression: regex.Pattern[str], texts: Sequence[str], *, overlapped: bool
) -> tuple[dict[int, list[regex.Match[str]]], bool]:
    """By index, the matches of the texts that have any; and whether all were searched."""
    hits, is_whole = {}, True
    deadline = time.thread_time() + _allowance(sum(map(len, texts)))
    for index, text in enumerate(texts):
        # The limit counts the whole process's time, so other threads wait meanwhile.
        found = expression.finditer(
            text, overlapped=overlapped, timeout=_allowance(len(text)), concurrent=False
        )
        try:
            if matches := list(found):
                hits[index] = matches
        except (TimeoutError, MemoryError):
            is_whole = False
        if index + 1 < len(texts) and time.thread_time() > deadline:
            return hits, False
    return hits, is_whole


def _allowance(characters: int) -> float:
    return _SECONDS + _SECONDS_A_CHARACTER * characters


def _fitted(
    hit: regex.Match[str], compiled: _Compiled, pattern: Pattern, words: Words, text: int
) -> tuple[int, int]:
    """The match with the words that its outer gaps take. Empty if it begins or ends in a word."""
    start, end = hit.span()
    first = words.name_before(text, start, end) if compiled.opens else start
    last = words.name_after(text, start, end) if compiled.closes else end
    if (compiled.opens and first == start) or (compiled.closes and last == end):
        return 0, 0
    if not (words.is_edge(text, first) and words.is_edge(text, last)):
        return 0, 0
    if not pattern.inside_only:
        return first, last
    if compiled.opens or compiled.closes:
        return (first, start) if compiled.opens else (end, last)
    return hit.span(1)


@lru_cache(maxsize=256)
def _compile(pattern: Pattern) -> _Compiled:
    if len(pattern.text) > LONGEST_PATTERN or re.search("[\0-\x1f\uffff]", pattern.text):
        raise Refusal(
            "A pattern is one line of at most %(limit)s characters.", limit=LONGEST_PATTERN
        )
    return _compile_regex(pattern) if pattern.is_regex else _compile_gaps(pattern)


def _compile_gaps(pattern: Pattern) -> _Compiled:
    parts = _GAP.split(fold(pattern.text).strip())
    literals = [part for part in parts if part]
    if not literals or len(parts) > _MOST_GAPS + 1:
        raise Refusal(
            "A pattern needs some characters of its own, and “…” at most %(limit)s times, "
            "as in …公司 or 《…》.",
            limit=_MOST_GAPS,
        )
    if pattern.inside_only and len(parts) != 2:
        raise Refusal("To highlight only what “…” stands for, write it exactly once.")
    expression = regex.escape(literals[0])
    for before, after in pairwise(literals):
        if all(unicodedata.category(mark)[0] == "P" for mark in (before[-1], after[0])):
            gap = f"[^{regex.escape(before[-1] + after[0])}]{{1,{_LONGEST_IN_BRACKETS}}}?"
        else:
            gap = rf"[\w·]{{1,{_LONGEST_GAP}}}?"
        expression += f"({gap}){regex.escape(after)}"
    return _Compiled(regex.compile(expression), not parts[0], not parts[-1])


def _compile_regex(pattern: Pattern) -> _Compiled:
    if pattern.inside_only:
        raise Refusal("In a regular expression, mark the part to highlight as (?<name>…).")
    # Compiling has no time limit, and writes a group out once for each time that it must repeat.
    repeats = _REPEAT.findall("".join(pattern.text.split()))
    of_groups = math.prod(int(count or 1) + 1 for group, count in repeats if group)
    of_others = max((int(count or 1) for group, count in repeats if not group), default=1)
    if of_groups * max(of_others, 1) > _MOST_COPIES:
        raise Refusal("The regular expression repeats too much. Use smaller counts.")
    try:
        return _Compiled(regex.compile(pattern.text, cache_pattern=False))
    except Exception as error:  # The parser raises many kinds besides its own.
        raise Refusal("The regular expression is faulty: %(reason)s.", reason=str(error)) from None
