"""Turns JSON objects and table rows into records, by the format that each one's keys show."""

from collections.abc import Iterable, Iterator
from typing import Any

from models_engine.formats import (
    batches,
    drafts,
    huggingface,
    inline,
    json_spans,
    json_values,
    label_studio,
    prompts,
    released,
    span_shapes,
)
from models_engine.formats.drafts import Draft
from models_engine.formats.json_fields import TOKEN_NAMES, text_name
from models_engine.formats.source import Source, Unreadable
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

recognises = json_values.recognises

_LISTS_OF_RECORDS = ("data", "records", "items")
_DEEPEST_WRAPPING = 3


def read(source: Source) -> Iterator[Record]:
    return records_of(_objects(source), source)


def _objects(source: Source) -> Iterator[tuple[int, Any]]:
    for line, value in json_values.read(source):
        if type(value) is dict and type(value.get("text")) is str:
            yield line, released.as_jsonl(value) if released.is_row(value) else value
        else:
            yield from ((line, _as_object(item)) for item in _unwrapped(value, source, line))


def _has_text(value: Any, source: Source) -> bool:
    return isinstance(value, dict) and bool(
        "text" in value
        or any(isinstance(value.get(key), list) for key in TOKEN_NAMES)
        or isinstance(value.get(text_name(value, None) or ""), str)
        or source.options.column in value
        or label_studio.is_task(value)
    )


def _unwrapped(value: Any, source: Source, line: int, depth: int = 0) -> list[Any]:
    """Takes the records out of ``{"data": [...]}``, whatever the key, and of ``{id: record}``."""
    if not isinstance(value, dict) or type(value.get("text")) is str or depth > _DEEPEST_WRAPPING:
        return [value]
    chosen = source.options.column
    if rows := batches.rows(value, chosen) or prompts.turns(value, chosen):
        return rows
    if _has_text(value, source):
        return [value]
    if value and all(_has_text(inner, source) for inner in value.values()):
        return [{"id": key} | inner for key, inner in value.items()]
    records: list[Any] = []
    others = []
    for key, inner in value.items():
        items = _unwrapped(inner, source, line, depth + 1) if isinstance(inner, dict) else inner
        first = items[0] if isinstance(items, list) and items and items != [inner] else None
        is_record = not isinstance(first, str) and _has_text(_as_object(first), source)
        if is_record or (first is not None and key in _LISTS_OF_RECORDS):
            records += (item for item in items if item is not None)
        elif inner and isinstance(inner, list | dict):
            others.append(key)
    if not records or _is_span_of(records[0], value):
        return [value]
    for key in others:
        source.tally(line, Message("“%(key)s” is passed over.", key=key), kind=key)
    return records


def _is_span_of(item: Any, fields: dict[str, Any]) -> bool:
    """A text under a strange key has spans that may look like records, with a "text" each."""
    texts = [value for value in fields.values() if isinstance(value, str)]
    if not isinstance(item, dict) or any(
        span_shapes.is_span_key(key) and _lists_objects(value) for key, value in item.items()
    ):
        return False
    return any(
        isinstance(quote, str) and not quote.isascii() and any(quote in text for text in texts)
        for quote in item.values()
    )


def _lists_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _as_object(item: Any) -> Any:
    """Also reads bare strings, spaCy's pairs, and tokens beside their tags."""
    match item:
        case dict():
            return item
        case str():
            return {"text": item}
        case [str(text), dict(annotations)]:
            return {"text": text} | annotations
        case [str(text), list(annotations)]:
            return {"text": text, "labels": annotations}
        case [[str(), *_] as tokens, [str(), *_] as names] if len(tokens) == len(names):
            return {"tokens": tokens, "ner_tags": names}
    return item


def records_of(objects: Iterable[tuple[int, Any]], source: Source) -> Iterator[Record]:
    """`objects` come after the numbers of their lines."""
    whole = json_spans.gathered(_drafts(objects, source), source)
    return inline.within(drafts.finished(whole, source), source)


def _drafts(objects: Iterable[tuple[int, Any]], source: Source) -> Iterator[Draft]:
    tagged, spans = huggingface.Reader(source), json_spans.Reader(source)
    chosen = source.options.format
    for line, fields in objects:
        if draft := spans.bare_draft(fields):
            draft.record.line = line
            yield draft
            continue
        source.object_line = line
        try:
            if not isinstance(fields, dict):
                raise Refusal("A record must be an object in braces, with a “text”.")
            is_ours = "spans" in fields and "text" in fields
            is_answer = not is_ours and prompts.take_answer(fields, source)
            if is_answer or ("entity_label" in fields and prompts.take_question(fields)):
                spans.has_own_keys = False
            if chosen == "label-studio" or (not is_ours and label_studio.recognises(fields)):
                source.reading.format = "label-studio"
                draft = label_studio.draft(fields, source)
            elif not is_ours and (key := tagged.tag_key(fields)):
                source.reading.format = "table" if source.text_column else "huggingface"
                draft = Draft(tagged.record(fields, key))
                json_spans.note_unread(draft.record.meta, draft.record.text, source)
            else:
                draft = spans.draft(fields)
                # A text may come again with a prompt for other labels.
                draft.is_share |= is_answer
        except Unreadable:
            raise
        except Refusal as refusal:
            source.problem(line, refusal.message)
        else:
            draft.record.line = line
            yield draft
