"""How numbers, messages, people and tagged text appear in templates."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.common import model_names
from annotator.common.label_titles import label_list, label_title
from annotator.common.marks import marked
from annotator.common.messages import localised
from annotator.projects.shown_names import own_name, shown_name
from models_engine.messages import Message
from models_engine.text.spans import Span, spans_from_json

register = template.Library()
NOTHING = "–"

register.filter(own_name)
register.filter(shown_name)
register.filter(label_title)
register.filter(label_list)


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
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In a template, ``.items`` would find a label of that name."""
    return list(mapping.items())


@register.filter
def text(message: Message | str) -> str:
    return localised(message) if isinstance(message, Message) else message


@register.filter
def model_title(name: Message | str) -> str:
    return text(model_names.model_title(str(name)) or name)


@register.filter
def engine_title(engine: str) -> str:
    titles = {"trigram": _("trigram"), "crf": _("crf"), "neural": _("neural")}
    return titles.get(engine, engine)


@register.simple_tag
def tagged(sentence: str, spans: Iterable[Span | Mapping[str, Any]]) -> SafeString:
    tags = [span if isinstance(span, Span) else spans_from_json([span])[0] for span in spans]
    return format_html(
        '<span class="tagged" lang="zh">{}</span>', marked(sentence, tags, title=label_title)
    )
