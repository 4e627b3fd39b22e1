"""The invented corpus and seeds."""

from models_engine.text.spans import spans_to_json
from tests.support.api import jsonl
from tests.support.invented import LABELS as ALL_LABELS
from tests.support.invented import invented

LABELS = [label for label in ALL_LABELS if label != "Unused"]
MARK = "记号"
"""Stands in a few sentences of every block, so that one search samples the whole layer."""
_CLAUSES = 7


def short_sentences(count):
    return [f"{number}号：{record.text}" for number, record in enumerate(invented(count, seed=1))]


def corpus(sentences):
    """Of about 100 characters each."""
    clauses = [record.text.rstrip("。") for record in invented(sentences * _CLAUSES, seed=2)]
    lines = []
    for number in range(sentences):
        start = MARK if number % (sentences // 20) == 0 else "编号"
        own = clauses[number * _CLAUSES : (number + 1) * _CLAUSES]
        lines.append(f"{start}{number}：{'，'.join(own)}。")
    return jsonl(lines)


def seeds():
    records = {record.text: record for record in invented(150, seed=3)}.values()
    return jsonl({"text": record.text, "spans": spans_to_json(record.spans)} for record in records)
