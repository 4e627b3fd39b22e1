"""Invented, model-labelled text for tests."""

import json
import re
from importlib.resources import files

from models_engine.text.sentences import split_sentences
from models_engine.text.spans import spans_from_json, spans_to_json


def record(marked):
    """``record("我去[LOC 南京]")`` is the JSON lines record of that sentence. Brackets nest."""
    text, spans, opened = "", [], []
    for label, char in re.findall(r"\[([^\s\[\]]+) |(.)", marked, re.DOTALL):
        if label:
            spans.append({"start": len(text), "end": None, "label": label})
            opened.append(spans[-1])
        elif char == "]" and opened:
            opened.pop()["end"] = len(text)
        else:
            text += char
    return {"text": text, "spans": spans}


def bare(spans):
    return [{name: span[name] for name in ("start", "end", "label")} for span in spans]


def demo_sentences():
    """The demo's 360 sentences, each a record with its domain."""
    sentences = []
    for line in (files("annotator.demo") / "data/news.jsonl").read_text("utf-8").splitlines():
        article = json.loads(line)
        text, spans = article["text"], spans_from_json(article["spans"])
        for start, end in split_sentences(text, spans):
            inside = spans_to_json(s.shifted(-start) for s in spans if start <= s.start < end)
            sentences.append(
                {"text": text[start:end], "spans": inside, "domain": article["domain"]}
            )
    return sentences


def unlabelled(records):
    return [{key: value for key, value in row.items() if key != "spans"} for row in records]
