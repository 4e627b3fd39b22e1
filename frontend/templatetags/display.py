"""How numbers, messages and tagged text appear in templates."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotator.common.messages import localised
from models_engine.messages import Message
from models_engine.text.spans import Span, in_text_order, spans_from_json

register = template.Library()
NOTHING = "–"


@register.filter
def number(value: float | None) -> str:
    return f"{value:,.0f}" if isinstance(value, int | float) else NOTHING


@register.filter
def points(share: float | None, digits: int = 1) -> str:
    """A share from 0 to 1, on the scale of 100."""
    return f"{100 * share:.{digits}f}" if isinstance(share, int | float) else NOTHING


@register.filter
def hours(milliseconds: float | None) -> str:
    minutes = round((milliseconds or 0) / 60_000)
    return f"{minutes // 60}:{minutes % 60:02}"


@register.filter
def text(message: Message | str) -> str:
    return localised(message) if isinstance(message, Message) else message


@register.simple_tag
def tagged(sentence: str, spans: Iterable[Span | Mapping[str, Any]]) -> SafeString:
    """The sentence with its spans marked. `colours.js` gives each its label's colour."""
    parts, at = [], 0
    for span in in_text_order(s if isinstance(s, Span) else spans_from_json([s])[0] for s in spans):
        parts.append((sentence[at : span.start], span.label, sentence[span.start : span.end]))
        at = span.end
    marks = format_html_join("", '{0}<mark data-label="{1}">{2}<small>{1}</small></mark>', parts)
    return format_html('<span class="tagged" lang="zh">{}{}</span>', marks, sentence[at:])
