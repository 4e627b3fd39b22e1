"""Back-test of the forecast: from the curve up to n characters, what will F be at 2n?

    python -m benchmarks.forecast [msra resume …] [--engine crf|trigram] [--scores FILE]

The points are those of the product: the recipe, trained on `nested_shares` of the corrections with
the rest of train as its corpus, all scored on one set. Each batch doubles the corrected sentences.
The fit was designed on the cases whose names end in "-design"; these use no test set.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import corpora
from models_engine.loading import load_tagger
from models_engine.method.curves import Point, fit, nested_shares
from models_engine.method.inputs import ENGINES, TrainingInput
from models_engine.method.recipe import Recipe
from models_engine.scoring.intervals import score_with_intervals
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record

SIZES = 5
LARGEST_ERROR, WIDEST_RANGE, FEWEST_HITS = 0.02, 0.06, 4
_SHARD_SENTENCES = 10_000

Batches = list[list[Record]]


class Case(NamedTuple):
    train: list[Record]
    scored: list[Record]
    first_size: int
    """In sentences."""


def _published(train: str, scored: Sequence[str], first_size: int) -> Case:
    records = [record for name in scored for record in corpora.load(name)]
    return Case(corpora.shuffled(corpora.load(train)), records, first_size)


def _cut_from_train(name: str, scored: int, first_size: int) -> Case:
    """The end of the file is scored, so that it shares no document with the rest."""
    records = corpora.load(name)
    return Case(corpora.shuffled(records[:-scored], seed=1), records[-scored:], first_size)


CASES: dict[str, Callable[[], Case]] = {
    "msra": lambda: _published("msra/train.bio", ["msra/test.bio"], 400),
    "resume": lambda: _published("resume/train.bmes", ["resume/test.bmes"], 116),
    "msra-design": lambda: _cut_from_train("msra/train.bio", 3500, 200),
    "resume-design": lambda: _cut_from_train("resume/train.bmes", 480, 104),
    "uner-design": lambda: _published("uner-gsdsimp/train.iob2", ["uner-gsdsimp/dev.iob2"], 124),
}


class _Corpus:
    def __init__(self, records: Sequence[Record]) -> None:
        self._texts = [record.text for record in records]
        self.shard_count = -(-len(records) // _SHARD_SENTENCES)

    def shard(self, index: int) -> list[str]:
        return self._texts[index * _SHARD_SENTENCES : (index + 1) * _SHARD_SENTENCES]


def _score(case: Case, engine: str, batches: Batches) -> dict[str, Any]:
    given = TrainingInput(
        labels=sorted({span.label for record in case.train for span in record.spans}),
        seed_batches=batches,
        engines=(engine,),
        excluded={fingerprint(record.text) for record in case.scored},
    )
    # Windows cannot remove a model's files while they are mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Recipe.create(Path(folder), given)
        recipe = Recipe(Path(folder), _Corpus(case.train))
        recipe.run()
        tagged = load_tagger(recipe.results()[0].folder).tag([r.text for r in case.scored])
    return score_with_intervals([record.spans for record in case.scored], tagged)


def back_test(name: str, engine: str, known: dict[str, Any], keep: Callable[[], None]) -> int:
    """Prints a table, and gives the number of sizes at which the forecast was good."""
    case = CASES[name]()

    def batches_at(sentences: int) -> Batches:
        cuts = sorted({sentences >> halvings for halvings in range(sentences.bit_length() + 1)})
        cuts = [0, *(cut for cut in cuts if cut >= case.first_size)]
        return [case.train[start:end] for start, end in pairwise(cuts)]

    def point(batches: Batches) -> Point:
        key = f"{name} {engine} {sum(map(len, batches))}"
        if key not in known:
            characters = sum(len(record.text) for batch in batches for record in batch)
            known[key] = Point.of_score(characters, _score(case, engine, batches))
            keep()
        return Point(*known[key])

    print(f"\n{name}, {engine}\n")
    print("| Characters | F | Forecast for | Forecast | Range | Real F | Error | Good |")
    print("|---:|---:|---:|---:|---:|---:|---:|---|")
    hits = 0
    for doublings in range(SIZES):
        sentences = case.first_size << doublings
        curve = fit([point(share) for share in nested_shares(batches_at(sentences))])
        real = point(batches_at(2 * sentences))
        if curve is None:
            print(f"| too few points at {sentences} sentences | | | | | | | no |")
            continue
        f, low, high = curve.at(real.characters)
        good = abs(f - real.f) <= LARGEST_ERROR and low <= real.f <= high <= low + WIDEST_RANGE
        hits += good
        print(
            f"| {curve.last.characters:,} | {100 * curve.last.f:.1f} | {real.characters:,} "
            f"| {100 * f:.1f} | {100 * low:.1f}–{100 * high:.1f} | {100 * real.f:.1f} "
            f"| {100 * (f - real.f):+.1f} | {'yes' if good else 'no'} |",
            flush=True,
        )
    print(f"\nGood at {hits} of {SIZES} sizes; the target is {FEWEST_HITS}.")
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description="Back-test of the learning curve's forecast.")
    parser.add_argument("cases", nargs="*", default=["msra", "resume"], help=", ".join(CASES))
    parser.add_argument("--engine", choices=ENGINES, default="crf")
    parser.add_argument("--scores", type=Path, help="keep the points here, and reuse them")
    options = parser.parse_args()
    file = options.scores
    known = json.loads(file.read_bytes()) if file and file.exists() else {}

    def keep() -> None:
        if file:
            file.write_text(json.dumps(known), "utf-8")

    hits = [back_test(name, options.engine, known, keep) for name in options.cases]
    raise SystemExit(min(hits) < FEWEST_HITS)


if __name__ == "__main__":
    main()
