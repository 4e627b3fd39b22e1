"""What the JSON formats share: finding the text, and reading spans that nobody has checked."""

from collections.abc import Iterable
from typing import Any

from models_engine.formats.options import UTF_16
from models_engine.formats.report import storable
from models_engine.formats.source import Source
from models_engine.messages import Refusal
from models_engine.text.offsets import from_utf_16
from models_engine.text.spans import Span

TEXT_NAMES = (
    *("text", "正文", "文本", "content", "内容", "內容", "sentence", "句子", "body", "原文"),
    *("文本内容", "新闻内容", "语料", "語料", "paragraph", "段落", "全文", "sentences", "texts"),
)


def text_name(names: Iterable[str], chosen: str | None) -> str | None:
    """Which of the keys or column headings holds the text."""
    names = list(names)
    if chosen in names:
        return chosen
    by_plain_name = {name.strip().casefold(): name for name in reversed(names)}
    wanted = [chosen.strip().casefold()] if chosen else TEXT_NAMES
    return next((by_plain_name[name] for name in wanted if name in by_plain_name), None)


def take_text(fields: dict[str, Any], source: Source) -> str:
    """Removes the text from the fields, so that what is left at the end is metadata."""
    chosen, report = source.options.column, source.report
    name = "text" if not chosen and "text" in fields else text_name(fields, chosen)
    if name is None and not chosen:
        # Old doccano files call the text "data".
        keys = fields if len(fields) == 1 else ["data"]
        name = next((key for key in keys if isinstance(fields.get(key), str)), None)
    if not report.columns:
        report.columns = [storable(key) for key, value in fields.items() if isinstance(value, str)]
        report.column = storable(name or "")
    if name is None:
        raise Refusal(
            "There is no “%(wanted)s” here. Add it, or choose the column that holds the text.",
            wanted=chosen or "text",
        )
    text = fields.pop(name)
    if not isinstance(text, str):
        raise Refusal("“%(key)s” must be text in quotes.", key=name)
    return text


def as_list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise Refusal("“%(key)s” must be a list.", key=key)
    return value


def as_object(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal("“%(key)s” must be an object in braces.", key=key)
    return value


def make_span(start: Any, end: Any, label: Any, confidence: Any = None) -> Span:
    if not isinstance(label, str):
        raise Refusal("A span needs a label in quotes, such as “LOC”.")
    if confidence is not None and not (type(confidence) in (int, float) and 0 <= confidence <= 1):
        raise Refusal("A span's confidence must be a number from 0 to 1.")
    if type(start) is not int or type(end) is not int:
        start, end = _offset(start), _offset(end)
    return Span(start, end, label, confidence)


def _offset(value: Any) -> int:
    """Spreadsheets and data frames turn 2 into 2.0 or "2"."""
    digits = str(value).strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 20):
        raise Refusal(
            "A span needs a start and an end that are whole numbers, not “%(value)s”.",
            value=str(value),
        )
    return int(digits)


def span_of(item: Any) -> Span:
    """Reads ``[start, end, label]``, or an object with those keys under their usual names."""
    if isinstance(item, list) and len(item) == 3:
        return make_span(*item)
    if not isinstance(item, dict):
        raise Refusal("A span needs a start, an end and a label.")
    if "start" not in item or "label" not in item:
        item = {key.strip().lower().removesuffix("_offset"): value for key, value in item.items()}
    label = item.get("label", item.get("type"))
    return make_span(item.get("start"), item.get("end"), label, item.get("confidence"))


def spans_of(text: str, items: list[Any], unit: str | None) -> list[Span]:
    """Where a file repeats a span's text, a difference shows that the offsets are off."""
    spans = [span_of(item) for item in items]
    if unit == UTF_16:
        spans = from_utf_16(text, spans)
    for span, item in zip(spans, items, strict=True):
        quoted = item.get("text", item.get("entity")) if isinstance(item, dict) else None
        if isinstance(quoted, str) and not is_quoted(text, span, quoted):
            raise misquoted(text, span, quoted)
    return spans


def is_quoted(text: str, span: Span, quoted: str) -> bool:
    # Tools differ in how they quote white space: Label Studio writes a line break as \n.
    found = text[span.start : span.end]
    return found == quoted or found.split() == quoted.replace("\\n", " ").split()


def misquoted(text: str, span: Span, quoted: str) -> Refusal:
    return Refusal(
        "The span from %(start)s to %(end)s should be “%(quoted)s”, but the text there is "
        "“%(found)s”. Correct the offsets, or choose another offset unit.",
        start=span.start,
        end=span.end,
        quoted=quoted,
        found=text[span.start : span.end],
    )
