"""Back-test of the forecast: from the curve up to n characters, what will F be at 2n?

    python -m benchmarks.forecast [msra resume …] [--engine crf|trigram] [--strategy selected]

The points are those of the product: the recipe, trained on `nested_shares` of the corrections with
the rest of train as its corpus, all scored on one set. Each batch doubles the corrected sentences.
Change the fit only by cases such as those named "…-design", which use no test set.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from models_engine.loading import FIRST_HIGHLIGHTER, load_tagger, untrained_tagger
from models_engine.method import selection
from models_engine.method.curves import Point, fit, nested_shares
from models_engine.method.inputs import ENGINES, TrainingInput
from models_engine.method.recipe import Recipe
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Tagger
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


class _Project:
    """Corrections that double with each batch, and the points that they give."""

    def __init__(self, case: Case, engine: str, strategy: str) -> None:
        self._case, self._engine, self._strategy = case, engine, strategy
        self._labels = sorted({span.label for record in case.train for span in record.spans})
        self._undrawn = dict(enumerate(case.train))
        self._points: dict[int, Point] = {}
        self._batches: Batches = []
        self._draw(case.first_size, untrained_tagger(FIRST_HIGHLIGHTER, self._labels, ()))

    def points(self) -> list[Point]:
        """As measuring the curve gives them now. Afterwards the corrections have doubled."""
        return [self._point(share) for share in nested_shares(self._batches)]

    def _point(self, batches: Batches) -> Point:
        records = [record for batch in batches for record in batch]
        if len(records) not in self._points:
            scored = self._case.scored
            with self._trained(batches) as tagger:
                tagged = tagger.tag([record.text for record in scored])
                if batches == self._batches and len(batches) <= SIZES:
                    self._draw(len(records), tagger)
            score = score_with_intervals([record.spans for record in scored], tagged)
            characters = sum(len(record.text) for record in records)
            self._points[len(records)] = Point.of_score(characters, score)
        return self._points[len(records)]

    @contextmanager
    def _trained(self, batches: Batches) -> Iterator[Tagger]:
        given = TrainingInput(
            labels=self._labels,
            seed_batches=batches,
            engines=(self._engine,),
            excluded={fingerprint(record.text) for record in self._case.scored},
        )
        # Windows cannot remove a model's files while they are mapped.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Recipe.create(Path(folder), given)
            recipe = Recipe(Path(folder), _Corpus(self._case.train))
            recipe.run()
            yield load_tagger(recipe.results()[0].folder)

    def _draw(self, sentences: int, live: Tagger) -> None:
        offers = [selection.Offer(row, record.text) for row, record in self._undrawn.items()]
        if self._strategy == selection.SELECTED:
            seen = (record.text for batch in self._batches for record in batch)
            enough = sum(sorted((offer.length for offer in offers), reverse=True)[:sentences])
            offers = selection.choose(selection.assess(live, offers), enough, seen, seed=0)
        self._batches.append([self._undrawn.pop(offer.id) for offer in offers[:sentences]])


def back_test(name: str, engine: str, strategy: str) -> int:
    """Prints a table, and gives the number of sizes at which the forecast was good."""
    project = _Project(CASES[name](), engine, strategy)
    print(f"\n{name}, {engine}, {strategy}\n")
    print("| Characters | F | Forecast for | Forecast | Range | Real F | Error | Good |")
    print("|---:|---:|---:|---:|---:|---:|---:|---|")
    hits = 0
    for known, later in pairwise(project.points() for _ in range(SIZES + 1)):
        curve, real = fit(known), later[-1]
        if curve is None:
            print("| too few points | | | | | | | no |")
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
    parser.add_argument("--strategy", choices=selection.STRATEGIES, default=selection.RANDOM)
    options = parser.parse_args()
    hits = [back_test(name, options.engine, options.strategy) for name in options.cases]
    raise SystemExit(min(hits) < FEWEST_HITS)


if __name__ == "__main__":
    main()
