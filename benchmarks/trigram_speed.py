"""Tagging speed on one core, against jieba.posseg and rjieba.tag, over MSRA's test text.

The trigram model is trained on all of MSRA's train. It goes from strings to spans with confidences;
the peers only tag, and their output is thrown away, except in the last row.
Each is warmed up and its best pass counts.
"""

import gc
import logging
import time
from collections import deque
from collections.abc import Callable

import jieba
import jieba.posseg
import rjieba

from benchmarks import corpora
from benchmarks.recipe_runs import print_heading, print_row, texts, trained
from models_engine.lexicon.labels import DEFAULT_LABELS, NAME_FLAGS
from models_engine.loading import load_tagger
from models_engine.method.inputs import TrainingInput


def characters_a_second(tag: Callable[[list[str]], object], text: list[str], passes: int) -> float:
    tag(text[:50])
    seconds = []
    for _ in range(passes):
        start = time.perf_counter()
        tag(text)
        seconds.append(time.perf_counter() - start)
    return sum(map(len, text)) / min(seconds)


def rjieba_spans(text: list[str]) -> list[list[tuple[int, int, str]]]:
    tagged = []
    for sentence in text:
        spans, end = [], 0
        for word, tag in rjieba.tag(sentence):
            end += len(word)
            if tag in NAME_FLAGS:
                spans.append((end - len(word), end, NAME_FLAGS[tag]))
        tagged.append(spans)
    return tagged


def main() -> None:
    jieba.setLogLevel(logging.WARNING)
    test = corpora.load("msra/test.bio")
    text = texts(test)
    with trained(
        TrainingInput(DEFAULT_LABELS, [corpora.load("msra/train.bio")], refit=True), test=test
    ) as model:
        gc.freeze()  # Or the collector would walk the training text during every tagger's passes.
        ours = characters_a_second(load_tagger(model.folder).tag, text, 15)
    rust = characters_a_second(lambda some: deque(map(rjieba.tag, some), 0), text, 15)
    rust_spans = characters_a_second(rjieba_spans, text, 15)
    python = characters_a_second(lambda some: deque(map(jieba.posseg.lcut, some), 0), text, 2)
    print_heading("Tagger", "Characters a second", "Trigram ÷ this", "Target")
    print_row("Trigram", f"{ours:,.0f}", "", "")
    print_row("`jieba.posseg`", f"{python:,.0f}", f"{ours / python:.1f}", "≥ 25")
    print_row("`rjieba.tag`", f"{rust:,.0f}", f"{ours / rust:.2f}", "aim: > 1")
    print_row("`rjieba.tag`, to spans", f"{rust_spans:,.0f}", f"{ours / rust_spans:.2f}", "")


if __name__ == "__main__":
    main()
