"""Damaged files give clean records or a refusal, and never a traceback."""

import gzip
import json
import os
import random

import pytest

from models_engine.formats.reading import FORMATS
from models_engine.formats.writing import WRITERS
from models_engine.messages import Refusal
from models_engine.text.spans import span_problem
from tests.formats.support import FILES, workbook, written, zipped

ROUNDS = int(os.environ.get("ZHUANMING_FUZZ_ROUNDS", "600"))
SAMPLES = [path.read_bytes()[:3000] for path in sorted(FILES.glob("*/*"))] + [
    gzip.compress("我去南京\n".encode(), mtime=0),
    workbook({"a": [["id", "text"], [1, "我去南京"]]}),
    "# newdoc\n# text = 去 南京\n1\t去\tO\t-\n2\t南京\tB-LOC\t-\n".encode(),
    "我去南京\n<U+D800>\n[L <U+0000>]\n".encode(),
]
SPLINTERS = [*(bytes([byte]) for byte in b'\0\t\n\r "#,-/019:;[]{}\xff'), b"\\ud800", b"\\u0000"]
VALUES = [None, True, -1, 2, 1.5, 10**30, float("nan"), "", "²", "O", "\0", "\ud800", [], [[]], {}]
REGION = {"start": 0, "end": 1, "text": "京", "labels": ["LOC"]}
SPAN = {"start": 0, "end": 1, "label": "LOC", "confidence": 0.5}
OBJECTS = [
    {
        "text": "京",
        "spans": [SPAN],
        "words": [SPAN],
        "meta": {"a": 1},
        "provenance": {"set": "dev"},
    },
    {"text": "京😀", "label": [[0, 2, "LOC"]], "document": "a", "before": " ", "relations": []},
    {"text": "京😀", "entities": [{"start_offset": 0, "end_offset": 2, "label": "LOC"}]},
    {"text": "京", "label": {"LOC": {"京": [[0, 0]]}}},
    {"text": "京", "tokens": ["京"], "ner_tags": [1], "tagged_by": "model"},
    {"text": "京", "label": [REGION, REGION], "annotation_id": 1, "lead_time": 2},
    {"data": {"text": "京"}, "annotations": [{"result": [{"value": REGION, "score": 1}]}]},
]


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content) + 1)
        content[at : at + chance.choice([0, 1, 1, 3, 40])] = chance.choice([b"", *SPLINTERS])
    return bytes(content)


def mutated(value, chance):
    if chance.random() < 0.08:
        return chance.choice(VALUES + OBJECTS)
    if isinstance(value, dict):
        return {k: mutated(v, chance) for k, v in value.items() if chance.random() > 0.05}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


def damaged_file(chance):
    return damaged(chance.choice(SAMPLES), chance)


def damaged_brat(chance):
    annotations = "T1\tLOC 2 4\t南京\nT2\tLOC 6 7;8 9\t杭 州\n".encode()
    return zipped({"a.txt": "我去南京\r\n杭\n州", "a.ann": damaged(annotations, chance)})


def odd_json(chance):
    return "\n".join(json.dumps(mutated(one, chance)) for one in chance.sample(OBJECTS, 3))


def assert_storable(value):
    assert "\\u0000" not in json.dumps(value, allow_nan=False).replace("\\\\", "")
    json.dumps(value, ensure_ascii=False).encode("utf-8")


@pytest.mark.parametrize("make", [damaged_file, damaged_brat, odd_json])
def test_a_damaged_file_gives_clean_records_or_a_refusal(read, make):
    chance, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        options = {
            "format": chance.choice([*FORMATS, *[None] * 40]),
            "encoding": chance.choice(["utf-16", "big5", *[None] * 20]),
            "offset_unit": chance.choice(["utf-16", None]),
            "column": chance.choice(["1", "id", "label", *[None] * 20]),
            "join_lines": chance.random() < 0.2,
            "tag_names": ["O", "B-LOC"],
            "skip_bad": chance.random() < 0.7,
        }
        try:
            records = read(make(chance), chance.choice(["a", "a.csv", "a.json"]), **options)
        except Refusal as refusal:
            refused += 1
            assert_storable([str(refusal.message), refusal.message.to_json()])
            continue
        finally:
            report = read.report
            assert_storable([message.to_json() for message in report.problems + report.notes])
            assert_storable([report.columns, report.label_counts, report.label_mapping])
        for record in records:
            assert span_problem(record.text, record.spans, nested=True) is None
            assert_storable([record.text, record.spans, record.words, record.document])
            assert_storable([record.meta, record.provenance])
        written(records, chance.choice([name for name in WRITERS if name != "words"]))
    assert 0 < refused < ROUNDS
