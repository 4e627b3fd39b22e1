"""Markdown as HTML that is safe to show: no raw HTML, no images, examples as marked spans."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from annotator.common.marks import marked
from annotator.guideline.examples import end_of_entity, read_marked

_MOST_LINE_PAIRS = 1_000_000
"""Longer texts take too long to align, so only their lines are counted."""


class Labels(NamedTuple):
    names: tuple[str, ...]
    """Those that examples may be written with."""
    titles: tuple[tuple[str, str], ...] = ()
    """Names, each with what the reader is shown for it."""

    def title(self, name: str) -> str:
        return dict(self.titles).get(name) or name


class Section(NamedTuple):
    html: SafeString
    text: str
    """Without the brackets, for searching."""


class Difference(NamedTuple):
    added: bool
    html: SafeString


def _keep_example_from_links(state: StateInline, silent: bool) -> bool:
    """[ORG 远山公司](上海) is an example with a remark."""
    end = end_of_entity(state.src, state.pos, state.env["labels"].names)
    if end is None or end > state.posMax:
        return False
    if not silent:
        state.pending += state.src[state.pos : end]
    state.pos = end
    return True


def _text_with_marks(_: Any, tokens: list[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    record = read_marked(tokens[index].content, env["labels"].names)
    return marked(record.text, record.spans, title=env["labels"].title)


@cache
def _parser(*, with_tables: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table"] if with_tables else []).disable(["image", "reference"])
    parser.inline.ruler.before("link", "example", _keep_example_from_links)
    parser.add_render_rule("text", _text_with_marks)
    # Tables lose their alignment, which would be an inline style.
    parser.add_render_rule("th_open", lambda *_: "<th>")
    parser.add_render_rule("td_open", lambda *_: "<td>")
    return parser


def _parser_for(markdown: str) -> MarkdownIt:
    """Short rows are filled up with cells, so a page of text could make millions of them."""
    cells = width = 0
    for line in re.split(r"\r\n?|\n", markdown):
        width = max(width, line.count("|")) if line.strip(" \t") else 0
        cells += width
    return _parser(with_tables=cells <= len(markdown))


def html_of(markdown: str, labels: Labels) -> SafeString:
    return mark_safe(_parser_for(markdown).render(markdown, {"labels": labels}))


@lru_cache(maxsize=16)
def sections_of(markdown: str, labels: Labels) -> list[Section]:
    """Each heading with what follows it."""
    env, parser = {"labels": labels}, _parser_for(markdown)
    parts: list[list[Token]] = []
    for token in parser.parse(markdown, env):
        if not parts or (token.type == "heading_open" and token.level == 0):
            parts.append([])
        parts[-1].append(token)
    return [
        Section(
            mark_safe(parser.renderer.render(tokens, parser.options, env)),
            read_marked("\n".join(t.content for t in tokens if t.content), labels.names).text,
        )
        for tokens in parts
    ]


def differences(old: str, new: str, labels: Labels) -> list[Difference]:
    """The lines that went and came, in the order of the text."""
    before, after = ([line.strip() for line in t.split("\n") if line.strip()] for t in (old, new))
    return [
        Difference(added, html_of(line, labels))
        for went, came in _changes(before, after)
        for added, lines in ((False, went), (True, came))
        for line in lines
    ]


def _changes(before: list[str], after: list[str]) -> list[tuple[Iterable[str], Iterable[str]]]:
    if len(before) * len(after) > _MOST_LINE_PAIRS:
        old, new = Counter(before), Counter(after)
        return [((old - new).elements(), (new - old).elements())]
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [(before[i:j], after[k:m]) for kind, i, j, k, m in steps if kind != "equal"]
