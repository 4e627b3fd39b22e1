"""CLUENER: ``"label": {"address": {"南京": [[2, 3]]}}``, with the end included."""

from typing import Any

from models_engine.formats import json_fields, jsonl
from models_engine.formats.json_fields import as_list, as_object
from models_engine.formats.source import Source
from models_engine.messages import Refusal
from models_engine.text.records import Record


def recognises(fields: dict[str, Any]) -> bool:
    labels = fields.get("label")
    return isinstance(labels, dict) and all(isinstance(names, dict) for names in labels.values())


def from_json(fields: dict[str, Any], source: Source) -> Record:
    text = json_fields.take_text(fields, source)
    record = Record(text, annotated="label" in fields)
    for label, names in as_object(fields.pop("label", {}), "label").items():
        for name, places in as_object(names, label).items():
            for place in as_list(places, name):
                if not isinstance(place, list) or len(place) != 2:
                    raise Refusal("A span needs a start, an end and a label.")
                span = json_fields.make_span(place[0], place[1], label)
                span = span._replace(end=span.end + 1)
                if not json_fields.is_quoted(text, span, name):
                    raise json_fields.misquoted(text, span, name)
                record.spans.append(span)
    return jsonl.with_details(record, fields)
