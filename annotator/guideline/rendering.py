"""Markdown as HTML that is safe to show: no raw HTML, no images, examples as marked spans."""

import difflib
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from annotator.guideline.examples import ENTITY, label_meant, read_marked

Labels = tuple[str, ...]


class Section(NamedTuple):
    html: SafeString
    text: str
    """Without the brackets, for searching."""


class Difference(NamedTuple):
    added: bool
    html: SafeString


def _keep_example_from_links(state: StateInline, silent: bool) -> bool:
    """[ORG 远山公司](上海) is an example with a remark."""
    found = ENTITY.match(state.src, state.pos, state.posMax)
    if not (found and label_meant(found[1], state.env["labels"])):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _text_with_marks(_: Any, tokens: list[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    record, html, at = read_marked(tokens[index].content, env["labels"]), "", 0
    for start, end, label, _confidence in record.spans:
        html += format_html(
            '{0}<mark data-label="{1}">{2}<small>{1}</small></mark>',
            record.text[at:start],
            label,
            record.text[start:end],
        )
        at = end
    return html + escape(record.text[at:])


# Tables lose their alignment, which would be an inline style.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable("table").disable(["image", "reference"])
_MARKDOWN.inline.ruler.before("link", "example", _keep_example_from_links)
_MARKDOWN.add_render_rule("text", _text_with_marks)
_MARKDOWN.add_render_rule("th_open", lambda *_: "<th>")
_MARKDOWN.add_render_rule("td_open", lambda *_: "<td>")


def html_of(markdown: str, labels: Labels) -> SafeString:
    return mark_safe(_MARKDOWN.render(markdown, {"labels": labels}))


@lru_cache(maxsize=16)
def sections_of(markdown: str, labels: Labels) -> list[Section]:
    """Each heading with what follows it."""
    env = {"labels": labels}
    parts: list[list[Token]] = []
    for token in _MARKDOWN.parse(markdown, env):
        if not parts or (token.type == "heading_open" and token.level == 0):
            parts.append([])
        parts[-1].append(token)
    return [
        Section(
            mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)),
            read_marked("\n".join(t.content for t in tokens if t.content), labels).text,
        )
        for tokens in parts
    ]


def differences(old: str, new: str, labels: Labels) -> list[Difference]:
    """The lines that went and came, in the order of the text."""
    before, after = ([line.strip() for line in t.split("\n") if line.strip()] for t in (old, new))
    return [
        Difference(added, html_of(line, labels))
        for kind, i, j, k, m in difflib.SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
        for added, lines in ((False, before[i:j]), (True, after[k:m]))
        for line in lines
    ]
