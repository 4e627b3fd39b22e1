"""Our JSON lines, which hold all that a record does."""

from collections.abc import Iterable
from itertools import starmap
from json.encoder import encode_basestring as _quoted
from typing import Any

from models_engine.formats import json_fields
from models_engine.formats.export import Export, in_one_line, to_json
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span, span_problem, spans_to_json

# The domain is the one piece of metadata that the platform itself uses.
_DOMAIN_KEYS = dict.fromkeys(("domain", "领域", "領域"), "domain")
OUR_KEYS = {
    *("text", "spans", "annotated", "document", "before", "is_sentence", "meta", "provenance"),
    *("words", "offset_unit", "unchecked_labels", "unchecked_inner", "partial"),
    *("document_id", "source_file"),
}


def record_to_json(record: Record) -> dict[str, Any]:
    """Just ``text`` and ``spans``, where there is nothing more to say."""
    fields: dict[str, Any] = {"text": record.text, "spans": spans_to_json(record.spans)}
    _add_details(record, fields)
    if record.words is not None:
        fields["words"] = spans_to_json(record.words)
    return fields


def _add_details(record: Record, fields: dict[str, Any]) -> None:
    if not record.annotated or record.partial == ((0, len(record.text)),):
        fields["annotated"] = False
    if record.partial:
        fields["partial"] = record.partial
    if record.unchecked_labels:
        fields["unchecked_labels"] = sorted(record.unchecked_labels)
    if record.unchecked_inner:
        fields["unchecked_inner"] = True
    if record.document is not None:
        fields["document"] = record.document
    if record.document_id is not None:
        fields["document_id"], fields["source_file"] = record.document_id, record.source_file
    if record.before != "\n":
        fields["before"] = record.before
    if record.is_sentence:
        fields["is_sentence"] = True
    if record.meta:
        fields["meta"] = record.meta
    if record.provenance:
        fields["provenance"] = record.provenance


def details(record: Record) -> dict[str, Any]:
    """What `with_details` reads, for tools that keep unknown keys and can filter by plain ones."""
    fields: dict[str, Any] = {}
    _add_details(record, fields)
    if record.meta and all(starmap(_is_harmless, record.meta.items())):
        fields.update(fields.pop("meta"))
    return fields


def _is_harmless(key: str, value: Any) -> bool:
    is_renamed = _DOMAIN_KEYS.get(key.lower(), key) != key
    return (
        not is_renamed
        and not isinstance(value, list | dict)
        and key.strip().lower() not in OUR_KEYS
    )


def write(records: Iterable[Record], export: Export) -> None:
    for record in records:
        export.write(_line(record))


def _line(record: Record) -> str:
    """`record_to_json`, encoded. Spelling out the text and plain spans takes half the time."""
    rest: dict[str, Any] = {}
    _add_details(record, rest)
    spans = []
    for span in record.spans:
        start, end, label, confidence = span
        if type(span) is not Span:
            return to_json(record_to_json(record)) + "\n"
        sure = "" if confidence is None else f', "confidence": {_rounded(confidence)}'
        spans.append(f'{{"start": {start}, "end": {end}, "label": {_quoted(label)}{sure}}}')
    if record.words is not None:
        rest["words"] = spans_to_json(record.words)
    end_of_line = f", {to_json(rest)[1:]}\n" if rest else "}\n"
    return in_one_line(
        f'{{"text": {_quoted(record.text)}, "spans": [{", ".join(spans)}]{end_of_line}'
    )


def _rounded(confidence: float) -> str:
    digits = f"{confidence:.3f}".rstrip("0")
    return digits + "0" if digits[-1] == "." else digits


def with_details(record: Record, fields: dict[str, Any]) -> Record:
    """Takes our own keys where they have our meaning. All others are the document's metadata."""

    def take(key: str, kind: type, default: Any) -> Any:
        return fields.pop(key) if isinstance(fields.get(key), kind) else default

    record.annotated = (take("annotated", bool, True) and record.annotated) or bool(record.spans)
    if "partial" in fields and (partial := _ranges(fields["partial"], record.text)):
        record.partial, record.annotated = partial, True
        del fields["partial"]
    if "unchecked_labels" in fields:
        labels = json_fields.as_list(fields.pop("unchecked_labels") or [], "unchecked_labels")
        if not all(isinstance(label, str) for label in labels):
            raise Refusal("“%(key)s” must be text in quotes.", key="unchecked_labels")
        record.unchecked_labels = frozenset(labels)
    record.unchecked_inner = take("unchecked_inner", bool, False)
    record.document = take("document", str, None)
    # A file of one's own may have either key, as metadata.
    if type(fields.get("document_id")) is int and type(fields.get("source_file")) is str:
        record.document_id = fields.pop("document_id")
        record.source_file = fields.pop("source_file")
    if not str(fields.get("before")).strip():
        record.before = take("before", str, "\n")
    record.is_sentence = take("is_sentence", bool, False)
    record.provenance = take("provenance", dict, record.provenance)
    if (words := _words(fields.get("words"), record.text)) is not None:
        record.words = words
        del fields["words"]
    meta = take("meta", dict, {})
    record.meta = {
        _DOMAIN_KEYS.get(key.lower(), key): value for key, value in fields.items()
    } | meta
    return record


def _ranges(items: Any, text: str) -> tuple[tuple[int, int], ...]:
    pairs: list[Any] = items if isinstance(items, list) else [None]
    if not all(isinstance(pair, list) and list(map(type, pair)) == [int, int] for pair in pairs):
        return ()
    ranges = sorted((start, end) for start, end in pairs)
    return () if span_problem(text, [Span(*bounds, "") for bounds in ranges]) else tuple(ranges)


def _words(items: Any, text: str) -> list[Span] | None:
    if not isinstance(items, list) or not all(_is_word(item) for item in items):
        return None
    words = [Span(item["start"], item["end"], item["label"]) for item in items]
    return None if span_problem(text, words) else words


def _is_word(item: Any) -> bool:
    return isinstance(item, dict) and [type(item.get(key)) for key in Span._fields[:3]] == [
        int,
        int,
        str,
    ]
