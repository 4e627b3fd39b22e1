"""What a model has learnt from, those that it continued included."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models_engine import storage
from models_engine.scoring.checked import checked_spans
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record

_MOST_OUTDATED = 0.05


def answer_print(record: Record) -> int:
    """Of what people said. Guesses change from run to run, and outdate no model."""
    spans = checked_spans(record.spans, record.unchecked_labels)
    unchecked = sorted(record.unchecked_labels) or ""
    return fingerprint(f"{record.text}{[span.key for span in spans]}{unchecked}")


@dataclass(frozen=True)
class History:
    texts: frozenset[int] = frozenset()
    """The sentences' fingerprints."""
    answers: frozenset[int] = frozenset()
    """Those of the sentences together with their spans."""

    def including(self, records: Sequence[Record]) -> History:
        return History(
            self.texts | {fingerprint(record.text) for record in records},
            self.answers | set(map(answer_print, records)),
        )

    def has_seen(self, fingerprints: Collection[int]) -> bool:
        return not self.texts.isdisjoint(fingerprints)

    def is_outdated_by(self, records: Sequence[Record]) -> bool:
        """Whether much of what it learnt has since been changed or withdrawn."""
        gone = self.answers - set(map(answer_print, records))
        return len(gone) > _MOST_OUTDATED * len(self.answers)

    def save(self, folder: Path) -> None:
        prints = {"learnt-texts": self.texts, "learnt-answers": self.answers}
        storage.write_arrays(folder, {k: np.array(sorted(v), np.int64) for k, v in prints.items()})

    @classmethod
    def load(cls, folder: Path) -> History:
        arrays = (storage.read_array(folder, f"learnt-{name}") for name in ("texts", "answers"))
        return cls(*(frozenset(array.tolist()) for array in arrays))
