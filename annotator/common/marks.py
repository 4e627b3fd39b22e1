"""Tagged text as HTML. `colours.js` gives each mark its label's colour."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from models_engine.text.spans import Span, with_parents

_LAYERS_STYLED = 4


class _Box(NamedTuple):
    span: Span
    held: list["_Box"]

    @property
    def layers_held(self) -> int:
        return max((box.layers_held + 1 for box in self.held), default=0)


def marked(
    text: str,
    spans: Iterable[Span],
    start: int = 0,
    end: int | None = None,
    title: Callable[[str], str] = str,
) -> SafeString:
    """The text from `start` to `end`. A label's `title` stands where its span ends.

    Spans that nest are boxes, and a box stays open on a side where the stretch cuts it.
    """
    end = len(text) if end is None else min(end, len(text))
    return mark_safe(_draw(text, _boxes(spans), start, end, title, is_inner=False))


def _boxes(spans: Iterable[Span]) -> list[_Box]:
    outermost: list[_Box] = []
    for span, around in with_parents(spans):
        row = outermost
        for _ in around:
            row = row[-1].held
        row.append(_Box(span, []))
    return outermost


def _draw(
    text: str, boxes: list[_Box], at: int, stop: int, title: Callable[[str], str], *, is_inner: bool
) -> str:
    parts = []
    for box in boxes:
        span = box.span
        start, end = max(span.start, at), min(span.end, stop)
        if start >= end:
            continue
        frame = ""
        if is_inner or box.held:
            cuts = " cut-start" * (start > span.start) + " cut-end" * (end < span.end)
            frame = f' class="layer-{min(box.layers_held, _LAYERS_STYLED - 1)}{cuts}"'
        parts += [
            escape(text[at:start]),
            f'<mark data-label="{escape(span.label)}"{frame}>',
            _draw(text, box.held, start, end, title, is_inner=True),
            format_html("<small>{}</small>", title(span.label)) if end == span.end else "",
            "</mark>",
        ]
        at = end
    return "".join([*parts, escape(text[at:stop])])
