"""The tagger that runs inside a span, given its label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.chain.lanes import Floats, aligned, aligned_zeros
from models_engine.crf.memory import Memory
from models_engine.lexicon.lexicon import Lexicon
from models_engine.nesting.features import Memories, Parent, Parts, features
from models_engine.nesting.network import fill_chances, priors_for
from models_engine.text.batches import batches
from models_engine.text.spans import Span

CHARACTERS_AT_ONCE = 8_000
_LEAST_CHANCE = 0.03


@dataclass(frozen=True, eq=False)
class InnerTagger:
    parent_labels: Sequence[str]
    """Those that have had a span inside them."""
    labels: Sequence[str]
    """Those that have stood inside a span."""
    memories: Memories
    lexicon: Lexicon
    weights: Floats

    def candidates(self, parents: Sequence[Parent]) -> list[list[Span]]:
        """What may lie directly inside each parent, counted from its start. They may overlap."""
        found: list[list[Span]] = []
        priors = priors_for(np.ones((1, len(self.labels)), np.bool_))
        for batch in batches([parent.text for parent in parents], CHARACTERS_AT_ONCE):
            own, parts = parents[len(found) : len(found) + len(batch.texts)], Parts.of(batch)
            chances = aligned_zeros(len(parts.starts), len(self.labels))
            hashes = features(parts, kinds_of(own, self.parent_labels), self.memories, self.lexicon)
            fill_chances(self.weights, hashes, priors, chances)
            rows, labels = np.nonzero(chances >= _LEAST_CHANCE)
            starts, ends = parts.starts[rows], parts.ends[rows]
            found += batch.spans(starts, ends, labels, self.labels, chances[rows, labels])
        return found

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.lexicon.save(draft / "lexicon")
            arrays = {
                f"{name}-{field}": array
                for name, memory in self.memories._asdict().items()
                for field, array in memory._asdict().items()
            }
            weights = self.weights[:, : len(self.labels)].astype(np.float16)
            storage.write_arrays(draft, arrays | {"weights": weights})
            storage.write_manifest(
                draft, "inner", parent_labels=list(self.parent_labels), labels=list(self.labels)
            )

    @classmethod
    def load(cls, folder: Path) -> InnerTagger:
        manifest = storage.read_manifest(folder)
        memories = (
            Memory(*(storage.read_array(folder, f"{name}-{field}") for field in Memory._fields))
            for name in Memories._fields
        )
        return cls(
            manifest["parent_labels"],
            manifest["labels"],
            Memories(*memories),
            Lexicon.load(folder / "lexicon"),
            aligned(storage.read_array(folder, "weights")),
        )


def kinds_of(parents: Sequence[Parent], labels: Sequence[str]) -> NDArray[np.int64]:
    numbers = {label: number for number, label in enumerate(labels)}
    return np.array([2 * numbers[parent.label] + parent.is_outer for parent in parents], np.int64)
