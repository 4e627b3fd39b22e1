"""Turns JSON objects and table rows into records, by the format that each one's keys show."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from models_engine.formats import cluener, doccano, huggingface, json_values, jsonl, label_studio
from models_engine.formats.source import Source, Unreadable
from models_engine.messages import Refusal
from models_engine.text.records import Record

recognises = json_values.recognises

_RECOGNISERS = {
    "label-studio": label_studio.recognises,
    "huggingface": huggingface.recognises,
    "cluener": cluener.recognises,
    "doccano": doccano.recognises,
}


def read(source: Source) -> Iterator[Record]:
    return records_of(_unwrapped(json_values.read(source)), source)


def _unwrapped(values: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """Takes the records out of ``{"data": [...]}``, and reads bare strings and spaCy's pairs."""
    for line, value in values:
        wraps = isinstance(value, dict)
        if wraps and ("text" in value or "tokens" in value):
            yield line, value
            continue
        inner = [key for key in ("data", "records", "items") if wraps and key in value]
        items = value[inner[0]] if inner and isinstance(value[inner[0]], list) else [value]
        for item in items:
            match item:
                case str():
                    yield line, {"text": item}
                case [str(text), dict(annotations)]:
                    yield line, {"text": text} | annotations
                case _:
                    yield line, item


def records_of(objects: Iterable[tuple[int, Any]], source: Source) -> Iterator[Record]:
    """`objects` come after the numbers of their lines."""
    readers: dict[str, Callable[[dict[str, Any], Source], Record]] = {
        "jsonl": jsonl.from_json,
        "label-studio": label_studio.from_json,
        "huggingface": huggingface.Reader().from_json,
        "cluener": cluener.from_json,
        "doccano": doccano.from_json,
    }
    chosen = source.options.format if source.options.format in readers else None
    for line, fields in objects:
        source.object_line = line
        try:
            if not isinstance(fields, dict):
                raise Refusal("A record must be an object in braces, with a “text”.")
            if "spans" not in fields and chosen in (None, "huggingface"):
                huggingface.split_tag_strings(fields, source)
            name = chosen or _format_of(fields)
            if name != "jsonl":
                source.report.format = name
            record = readers[name](fields, source)
        except Unreadable:
            raise
        except Refusal as refusal:
            source.problem(line, refusal.message)
        else:
            record.line = line
            yield record


def _format_of(fields: dict[str, Any]) -> str:
    if "spans" in fields and "text" in fields:
        return "jsonl"
    for name, fits in _RECOGNISERS.items():
        if fits(fields):
            return name
    return "jsonl"
