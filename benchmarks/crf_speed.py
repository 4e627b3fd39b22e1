"""The CRF's training and tagging speed on MSRA, against python-crfsuite, on one core.

Our training is the whole run, from records to a saved model, with its trigram folds. Our tagging
goes from strings to spans with confidences, with its trigram pass. The peer has the same BIOES
tags, and the characters and character pairs of a ±2 window as features. Its training time leaves
out making the features; its tagging goes from strings to tags.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import gc
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite

from benchmarks import corpora
from benchmarks.recipe_runs import print_heading, print_row, texts, trained
from models_engine.chain.tags import encode_spans
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.loading import load_tagger, untrained_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.text.records import Record


def characters_a_second(tag: Callable[[list[str]], object], text: list[str], passes: int) -> float:
    tag(text[:50])
    seconds = []
    for _ in range(passes):
        start = time.perf_counter()
        tag(text)
        seconds.append(time.perf_counter() - start)
    return sum(map(len, text)) / min(seconds)


def window_features(text: str) -> list[list[str]]:
    padded = f"^^{text}$$"
    return [
        [
            f"a{a}",
            f"b{b}",
            f"c{c}",
            f"d{d}",
            f"e{e}",
            f"f{a}{b}",
            f"g{b}{c}",
            f"h{c}{d}",
            f"i{d}{e}",
        ]
        for a, b, c, d, e in zip(*(padded[skip:] for skip in range(5)), strict=False)
    ]


def train_peer(records: Sequence[Record], iterations: int, path: Path) -> float:
    """Gives the seconds that it took."""
    trainer = pycrfsuite.Trainer("lbfgs", {"max_iterations": iterations}, verbose=False)
    for record in records:
        tags = encode_spans([record.text], [record.spans], DEFAULT_LABELS)
        trainer.append(window_features(record.text), list(map(str, tags)))
    start = time.perf_counter()
    trainer.train(str(path))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, help="train on this many only, for a quick look")
    parser.add_argument("--iterations", type=int, default=100, help="of the peer's L-BFGS")
    options = parser.parse_args()
    train = corpora.load("msra/train.bio")[: options.sentences]
    text = texts(corpora.load("msra/test.bio"))
    gc.freeze()  # Or the collector would walk the training text during every tagger's passes.

    def given(seeds: list[Record]) -> TrainingInput:
        return TrainingInput(DEFAULT_LABELS, [seeds], engines=("crf",), refit=True)

    with trained(given(train[:200])):
        pass  # Compiles the kernels, which happens once for each installation.
    start = time.perf_counter()
    with trained(given(train)) as model, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        our_time = time.perf_counter() - start
        peer_time = train_peer(train, options.iterations, Path(folder) / "peer")
        peer = pycrfsuite.Tagger()
        peer.open(str(Path(folder) / "peer"))
        theirs = characters_a_second(
            lambda some: [peer.tag(window_features(t)) for t in some], text, 5
        )
        ours = characters_a_second(load_tagger(model.folder).tag, text, 5)
    rules = characters_a_second(untrained_tagger("rules").tag, text, 5)

    print_heading("", "Ours", "python-crfsuite", "Ours ÷ python-crfsuite", "Target")
    name = f"Training, seconds ({len(train):,} sentences; {options.iterations} iterations)"
    print_row(name, f"{our_time:.1f}", f"{peer_time:.1f}", f"{our_time / peer_time:.2f}", "≤ 0.2")
    name = "CRF tagging, characters a second"
    print_row(name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}", "≥ 2")
    name = "Rules tagging, characters a second"
    print_row(name, f"{rules:,.0f}", f"{theirs:,.0f}", f"{rules / theirs:.1f}", "")


if __name__ == "__main__":
    main()
