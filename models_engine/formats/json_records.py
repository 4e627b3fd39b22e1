"""Turns the values of a JSON file into records, by the format that each one's keys show."""

from collections.abc import Iterator

from models_engine.formats import json_values, jsonl
from models_engine.formats.source import Source
from models_engine.messages import Refusal
from models_engine.text.records import Record


def read(source: Source) -> Iterator[Record]:
    for line, value in json_values.read(source):
        try:
            if not isinstance(value, dict):
                raise Refusal("A record must be an object in braces, with a “text”.")
            record = jsonl.from_json(value, source)
        except Refusal as refusal:
            source.problem(line, refusal.message)
        else:
            record.line = line
            yield record
