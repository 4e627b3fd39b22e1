"""Finds listed names in text, but not where they are only a part of other words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.rules_knowledge import (
    FIRST_WORD,
    NO_NAME,
    PERSON,
    USERS_NAME_COST,
    default_knowledge,
    is_everyday_character,
)
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.trie import build_trie, find_matches
from models_engine.text.batches import SEPARATOR, Batch, batches
from models_engine.text.folding import fold
from models_engine.text.spans import Span


@dataclass(frozen=True, eq=False)
class NameList:
    trie: NDArray[Any]
    label_numbers: NDArray[np.int16]
    """For each name of the trie."""
    labels: list[str]

    @classmethod
    def of(cls, names: Iterable[tuple[str, str]]) -> NameList:
        """From names with their labels. Where a name comes twice, the last counts."""
        usable = {name: label for name, label in names if name and SEPARATOR not in name}
        folded = fold(SEPARATOR.join(usable)).split(SEPARATOR)
        label_of = dict(zip(folded, usable.values(), strict=False))
        numbers = {label: number for number, label in enumerate(sorted({*label_of.values()}))}
        label_numbers = np.array([numbers[label] for label in label_of.values()], np.int16)
        return cls(build_trie(list(label_of)), label_numbers, list(numbers))

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            storage.write_arrays(draft, {"trie": self.trie, "labels": self.label_numbers})
            storage.write_manifest(draft, "names", labels=self.labels)

    @classmethod
    def load(cls, folder: Path) -> NameList:
        labels = storage.read_manifest(folder)["labels"]
        return cls(storage.read_array(folder, "trie"), storage.read_array(folder, "labels"), labels)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """The mentions in each text. They may overlap; `longest_first` makes them flat."""
        found = []
        for batch in batches(texts):
            first, ends, names = find_matches(self.trie, batch.codes)
            starts = np.repeat(np.arange(len(batch.codes)), np.diff(first))
            kept = _are_words(batch, starts, ends)
            labels = self.label_numbers[names[kept]]
            found += batch.spans(starts[kept], ends[kept], labels, self.labels)
        return found


def _are_words(batch: Batch, starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether the text reads better with each range as a name than without."""
    if not len(starts):
        return np.zeros(0, bool)
    knowledge = default_knowledge()
    cut = segment(knowledge, batch.codes)
    are_words = cut.cost_around(starts, ends) + USERS_NAME_COST <= 0
    around = cut.tokens[np.searchsorted(cut.tokens["start"], starts, "right") - 1]
    is_part = (ends <= around["end"]) & (ends - starts < around["end"] - around["start"])
    kinds = np.where(around["word"] >= FIRST_WORD, knowledge.words["kind"][around["word"]], NO_NAME)
    # The dictionary has many a person's name with the next word stuck on (孔明曰).
    are_words &= ~(is_part & ((kinds > PERSON) | (kinds == PERSON) & (around["start"] < starts)))
    for at in np.flatnonzero(ends - starts == 1).tolist():
        are_words[at] = not (is_part[at] or is_everyday_character(chr(batch.codes[starts[at]])))
    return are_words
