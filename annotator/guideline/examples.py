"""Tagged examples, written as the paper prints them: [LOC 申城]博览会."""

import re
from collections.abc import Collection

from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span

# A Chinese keyboard types 【 and 】 on the keys of [ and ].
ENTITY = re.compile(r"[\[【［]([\w.\-]{1,40})[ \u3000]+([^\[\]【】［］\n]{1,200})[\]】］]")
_PAPERS_LETTERS = {"p": "per", "l": "loc", "o": "org"}


def label_meant(written: str, labels: Collection[str]) -> str | None:
    by_lower = {label.lower(): label for label in labels}
    return by_lower.get(written.lower()) or by_lower.get(_PAPERS_LETTERS.get(written.lower(), ""))


def read_marked(marked: str, labels: Collection[str]) -> Record:
    """Brackets that name none of the labels are ordinary text."""
    text, spans, at = "", [], 0
    for found in ENTITY.finditer(marked):
        if label := label_meant(found[1], labels):
            text += marked[at : found.start()]
            spans.append(Span(len(text), len(text) + len(found[2]), label))
            text, at = text + found[2], found.end()
    return Record(text + marked[at:], spans)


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
