"""An occurrence as a line of a concordance."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.common.label_titles import label_title
from annotator.common.marks import marked
from models_engine.text.spans import spans_from_json

register = template.Library()
_CONTEXT = 24


@register.simple_tag
def in_context(hit: Mapping[str, Any], spans: Iterable[Mapping[str, Any]]) -> SafeString:
    """Three columns, with the occurrence in the middle. A span may run through several."""
    text, start, end, tags = hit["text"], hit["start"], hit["end"], spans_from_json(spans)
    return format_html(
        '<span class="kwic tagged" lang="zh" title="{}">'
        "<span><span>{}</span></span><b>{}</b><span><span>{}</span></span></span>",
        text,
        marked(text, tags, max(start - _CONTEXT, 0), start, label_title),
        marked(text, tags, start, end, label_title),
        marked(text, tags, end, end + _CONTEXT, label_title),
    )
