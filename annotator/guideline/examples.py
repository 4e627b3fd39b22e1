"""Tagged examples, written as the paper prints them: [LOC 申城]博览会, or [ORG [LOC 北京]大学]."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from models_engine.llm.prompt import quotes_any
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span, in_text_order

_LONGEST_NAME = 200
_PAPERS_LETTERS = {"p": "per", "l": "loc", "o": "org"}


class _Pair(NamedTuple):
    opening: re.Match[str]
    label: str
    closing: re.Match[str]


@lru_cache(maxsize=16)
def _marks(labels: tuple[str, ...]) -> re.Pattern[str]:
    spaced = sorted((label for label in labels if " " in label), key=len, reverse=True)
    name = "|".join([*map(re.escape, spaced), r"[\w.\-]{1,40}"])
    # A Chinese keyboard types 【 and 】 on the keys of [ and ].
    return re.compile(rf"[\[【［](?:({name})[ \u3000]+(?=[^\]】］]))?|([\]】］])|\n", re.I)


def label_meant(written: str, labels: Collection[str]) -> str | None:
    by_lower = {label.lower(): label for label in labels}
    return by_lower.get(written.lower()) or by_lower.get(_PAPERS_LETTERS.get(written.lower(), ""))


def _pairs(marked: str, labels: Collection[str], start: int = 0) -> Iterator[_Pair]:
    """The brackets that make an entity, in the order in which they close."""
    still_open: list[tuple[re.Match[str], str]] = []
    for mark in _marks(tuple(labels)).finditer(marked, start):
        if label := mark[1] and label_meant(mark[1], labels):
            still_open.append((mark, label))
        elif mark[2] and still_open and mark.start() - still_open[-1][0].end() <= _LONGEST_NAME:
            yield _Pair(*still_open.pop(), mark)
        else:
            still_open.clear()


def end_of_entity(marked: str, start: int, labels: Collection[str]) -> int | None:
    """Where the entity that opens at this place closes, if one does."""
    if not _marks(tuple(labels)).match(marked, start):
        return None
    pairs = _pairs(marked[: start + 2 * _LONGEST_NAME], labels, start)
    return next((pair.closing.end() for pair in pairs if pair.opening.start() == start), None)


def read_marked(marked: str, labels: Collection[str]) -> Record:
    """Brackets that name none of the labels are ordinary text."""
    pairs = list(_pairs(marked, labels))
    text, places, at = "", {}, 0
    for mark in sorted((m for a, _, b in pairs for m in (a, b)), key=re.Match.start):
        text += marked[at : mark.start()]
        places[mark], at = len(text), mark.end()
    spans = {Span(places[opening], places[closing], label) for opening, label, closing in pairs}
    return Record(text + marked[at:], in_text_order(spans))


def with_label_replaced(marked: str, old: str, new: str, labels: Collection[str]) -> str:
    places = (pair.opening.span(1) for pair in _pairs(marked, labels) if pair.label == old)
    for start, end in sorted(places, reverse=True):
        marked = marked[:start] + new + marked[end:]
    return marked


def read_example(marked: str, labels: Collection[str]) -> Record:
    """A ruling's example decides what is queued, so a mistyped bracket must not pass as text."""
    example = read_marked(marked, labels)
    if re.search(r"[\[\]【】［］]", example.text):
        raise Refusal(
            "In the example, write each name as [LABEL name], with a space after one of the "
            "project's labels (%(labels)s).",
            labels=", ".join(labels),
        )
    return example


def without_sentences(guideline: str, labels: Collection[str], barred: Collection[int]) -> str:
    """Less the lines that quote one of these, as a ruling on a dev or test sentence does."""
    lines = guideline.splitlines()
    if barred:
        lines = [line for line in lines if not quotes_any(read_marked(line, labels).text, barred)]
    return "\n".join(lines)
