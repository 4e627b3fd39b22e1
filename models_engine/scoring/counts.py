"""Exact-match scores, kept as counts so that they add across shards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from models_engine.text.spans import Span


@dataclass(frozen=True, slots=True)
class Counts:
    """Precision, recall and F run from 0 to 1, and are None where there is nothing to score."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float | None:
        return self.correct / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.correct / self.gold if self.gold else None

    @property
    def f(self) -> float | None:
        total = self.predicted + self.gold
        return 2 * self.correct / total if total else None

    def to_json(self) -> dict[str, Any]:
        names = ("precision", "recall", "f", "correct", "predicted", "gold")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Score:
    by_label: dict[str, Counts]

    @property
    def overall(self) -> Counts:
        return sum(self.by_label.values(), Counts())

    def to_json(self) -> dict[str, Any]:
        labels = {label: counts.to_json() for label, counts in self.by_label.items()}
        return self.overall.to_json() | {"labels": labels}


def score(gold: Iterable[Iterable[Span]], predicted: Iterable[Iterable[Span]]) -> Score:
    """Compare two taggings of the same sentences."""
    correct: Counter[str] = Counter()
    found: Counter[str] = Counter()
    wanted: Counter[str] = Counter()
    for gold_spans, predicted_spans in zip(gold, predicted, strict=True):
        gold_keys = {span.key for span in gold_spans}
        predicted_keys = {span.key for span in predicted_spans}
        wanted.update(label for _, _, label in gold_keys)
        found.update(label for _, _, label in predicted_keys)
        correct.update(label for _, _, label in gold_keys & predicted_keys)
    labels = sorted(wanted | found)
    return Score({label: Counts(correct[label], found[label], wanted[label]) for label in labels})
