"""Time and memory of a whole trigram training run as the corpus grows to 80M characters.

``python -m benchmarks.counting [MILLIONS…]``. The raw corpora hold 28M characters. In each further
pass over them a tenth of the characters are swapped at random, so that new n-grams keep coming.
"""

import json
import lzma
import multiprocessing
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks import corpora
from benchmarks.recipe_runs import print_heading, print_row
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.method.inputs import TrainingInput
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.text.folding import code_points
from models_engine.text.sentences import split_sentences

SEED_BATCH = 1875
STAGES = ("annotate-1", "retrain-1", "interpolate")


def corpus(characters: int) -> Iterator[str]:
    random = np.random.default_rng(0)
    for repeat in count():
        files = [lzma.open(path) for path in sorted((corpora.DATA / "raw").glob("*.jsonl.xz"))]  # noqa: SIM115
        if not files:
            raise SystemExit(f"There are no raw corpora in {corpora.DATA}")
        for line in (line for lines in zip_longest(*files) for line in lines if line):
            codes = code_points(json.loads(line)["text"]).copy()
            swapped = (random.random(len(codes)) < 0.1) & (repeat > 0)
            codes[swapped] = random.permutation(codes[swapped])
            text = codes.tobytes().decode("utf-32-le", "surrogatepass")
            for start, end in split_sentences(text):
                yield text[start:end]
                characters -= end - start
            if characters <= 0:
                return


def run(folder: Path, raw: RawFiles, results: Any) -> None:
    recipe, seconds = Recipe(folder, raw), Counter[str]()
    stage = recipe.next_stage(None)
    while stage:
        start = time.process_time()
        for index in range(stage.steps):
            recipe.run_step(stage.name, index, lambda progress: None)
        seconds[stage.name] = round(time.process_time() - start)
        stage = recipe.next_stage(stage.name)
    results.put(seconds)


def measure(millions: int, given: TrainingInput) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        Recipe.create(folder, given)
        raw = RawFiles(folder / "raw", corpus(millions * 10**6))
        context = multiprocessing.get_context("spawn")
        results = context.SimpleQueue()
        worker = context.Process(target=run, args=(folder, raw, results))
        worker.start()
        peak, watched = 0, psutil.Process(worker.pid)
        while worker.is_alive():
            peak = max(peak, watched.memory_info().rss)
            worker.join(0.02)
        if worker.exitcode:
            raise SystemExit("The training run failed")
        seconds = results.get()
        disk = sum({p.stat().st_ino: p.stat().st_size for p in folder.rglob("*")}.values())
    each = f"{seconds.total() / millions:.2f}"
    sizes = f"{peak / 1e9:.2f}", f"{disk / 1e9:.1f}"
    print_row(f"{millions}M", *(seconds[stage] for stage in STAGES), each, *sizes)


def main() -> None:
    train = corpora.shuffled(corpora.load("msra/train.bio"))
    seeds = [train[number * SEED_BATCH : (number + 1) * SEED_BATCH] for number in range(3)]
    stages = "Re-annotate and count, s", "Merge and retrain, s", "Interpolate, s"
    print_heading("Characters", *stages, "All, s per million", "Peak memory, GB", "Work folder, GB")
    for millions in map(int, sys.argv[1:] or (20, 40, 80)):
        measure(millions, TrainingInput(DEFAULT_LABELS, seeds))


if __name__ == "__main__":
    main()
