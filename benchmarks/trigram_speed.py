"""Tagging speed on one core, against jieba.posseg and rjieba.tag, over MSRA's test text.

The trigram model is trained on all of MSRA's train. It goes from strings to spans with confidences;
the peers only tag, and their output is thrown away, except in the row that says otherwise.
`zhuanming tag` loads the model, and reads, checks, tags and writes five copies of the text; only
starting Python and importing are left out. All take turns, and each one's best pass counts.
"""

import gc
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import jieba
import jieba.posseg
import rjieba

from annotator.cli import tag
from benchmarks import corpora
from benchmarks.recipe_runs import print_heading, print_row, texts, trained
from models_engine.formats.writing import write_records
from models_engine.lexicon.labels import DEFAULT_LABELS, NAME_FLAGS
from models_engine.loading import load_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.text.records import Record

_ROUNDS, _COPIES = 4, 5
_POSSEG, _RJIEBA = "`jieba.posseg`", "`rjieba.tag`"


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def rjieba_spans(text: list[str]) -> list[list[tuple[int, int, str]]]:
    tagged = []
    for sentence in text:
        spans, end = [], 0
        for word, flag in rjieba.tag(sentence):
            end += len(word)
            if flag in NAME_FLAGS:
                spans.append((end - len(word), end, NAME_FLAGS[flag]))
        tagged.append(spans)
    return tagged


def command(model: Path, name: str, records: list[Record]) -> Callable[[], object]:
    file = model.with_name(f"{name}.jsonl")
    with file.open("wb") as stream:
        write_records(records * _COPIES, "jsonl", stream)
    arguments = [str(file), "--model", str(model), "--out", str(file.with_suffix(".out"))]
    return lambda: tag.command.main(arguments, standalone_mode=False)


def main() -> None:
    jieba.setLogLevel(logging.WARNING)
    test = corpora.load("msra/test.bio")
    text, sentences = texts(test), [Record(record.text, record.spans) for record in test]
    described = [replace(r, meta={"id": n, "domain": "news"}) for n, r in enumerate(sentences)]
    given = TrainingInput(DEFAULT_LABELS, [corpora.load("msra/train.bio")], refit=True)
    with trained(given, test=test) as model:
        tagger = load_tagger(model.folder)
        # By name: the work, the copies of the text that it reads, and its passes in a round.
        runs: dict[str, tuple[Callable[[], object], int, int]] = {
            "Trigram": (lambda: tagger.tag(text), 1, 5),
            _RJIEBA: (lambda: deque(map(rjieba.tag, text), 0), 1, 5),
            f"{_RJIEBA}, to spans": (lambda: rjieba_spans(text), 1, 5),
            "`zhuanming tag`": (command(model.folder, "bare", sentences), _COPIES, 1),
            "`zhuanming tag`, with metadata": (
                command(model.folder, "meta", described),
                _COPIES,
                1,
            ),
            _POSSEG: (lambda: deque(map(jieba.posseg.lcut, text), 0), 1, 1),
        }
        gc.freeze()  # Or the collector would walk the training text during every pass.
        speeds = dict.fromkeys(runs, 0.0)
        for _ in range(_ROUNDS):
            for name, (work, copies, passes) in runs.items():
                best = min(seconds(work) for _ in range(passes))
                speeds[name] = max(speeds[name], copies * sum(map(len, text)) / best)
    print_heading("Tagger", "Characters a second", f"÷ {_POSSEG}", f"÷ {_RJIEBA}", "Target")
    targets = {"Trigram": f"1 × {_RJIEBA}", "`zhuanming tag`": f"30 × {_POSSEG}"}
    for name, speed in speeds.items():
        ratios = f"{speed / speeds[_POSSEG]:.1f}", f"{speed / speeds[_RJIEBA]:.2f}"
        print_row(name, f"{speed:,.0f}", *ratios, targets.get(name, ""))


if __name__ == "__main__":
    main()
