"""What a model learns from: counts of class trigrams and of names. Evidence adds across shards."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.text.batches import SEPARATOR, Batch, batches
from models_engine.text.folding import fold
from models_engine.text.records import Record
from models_engine.text.spans import in_text_order
from models_engine.trigram.classes import Classes
from models_engine.trigram.counts import Counts, count_keys, merge_counts, trigram_keys
from models_engine.trigram.segmenting import segment
from models_engine.trigram.tables import LONGEST_NAME


@dataclass(frozen=True)
class Evidence:
    trigrams: Counts
    names: list[Counter[str]]
    """For each label, its folded names."""
    overruled: Counts
    """Lexicon words, such as 访华, that a person's span showed not to be ordinary words."""

    @classmethod
    def of_records(cls, classes: Classes, records: Sequence[Record]) -> Evidence:
        names: list[Counter[str]] = [Counter() for _ in classes.labels]
        names_of = dict(zip(classes.labels, names, strict=True))
        for record in records:
            folded = fold(record.text) if record.spans else ""
            for span in record.spans:
                names_of[span.label][folded[span.start : span.end]] += 1
        return cls(
            count_keys(corrected_keys(classes, records)),
            _usable(names),
            _overruled(classes, records),
        )

    @classmethod
    def of_paths(cls, classes: Classes, paths: Iterable[tuple[Batch, NDArray[Any]]]) -> Evidence:
        """From a tagger's own readings: each batch with the edges of its best path."""
        names: list[Counter[str]] = [Counter() for _ in classes.labels]
        keys = [np.empty(0, np.int64)]
        for batch, path in paths:
            keys.append(trigram_keys(path["cls"], classes.boundary))
            folded = batch.codes.tobytes().decode("utf-32-le", "surrogatepass")
            entities = path[["start", "end", "cls"]][path["cls"] >= classes.first_label]
            first_label = classes.first_label
            for start, end, label in entities.tolist():
                names[label - first_label][folded[start:end]] += 1
        return cls(count_keys(np.concatenate(keys)), _usable(names), count_keys(keys[0]))

    @classmethod
    def merged(cls, parts: Iterable[Evidence]) -> Evidence:
        trigrams, overruled = [], []
        names: list[Counter[str]] = []
        for part in parts:
            trigrams.append(part.trigrams)
            overruled.append(part.overruled)
            names = names or [Counter() for _ in part.names]
            for total, more in zip(names, part.names, strict=True):
                total.update(more)
        return cls(merge_counts(trigrams), names, merge_counts(overruled))

    def write(self, folder: Path) -> None:
        counts = self.trigrams.counts.astype(np.uint32)
        arrays: dict[str, NDArray[Any]] = {
            "keys": self.trigrams.keys,
            "counts": counts,
            "overruled": np.array(self.overruled),
        }
        storage.write_arrays(folder, arrays)
        storage.write_json(folder / "names.json", self.names)

    @classmethod
    def read(cls, folder: Path) -> Evidence:
        names = json.loads((folder / "names.json").read_text(encoding="utf-8"))
        trigrams = Counts(storage.read_array(folder, "keys"), storage.read_array(folder, "counts"))
        overruled = Counts(*storage.read_array(folder, "overruled"))
        return cls(trigrams, [Counter(of_label) for of_label in names], overruled)


def corrected_keys(classes: Classes, records: Sequence[Record]) -> NDArray[np.int64]:
    """The class trigrams of corrected text. The lexicon segments what lies between the spans."""
    class_of = {label: classes.first_label + n for n, label in enumerate(classes.labels)}
    gaps, after_gaps = [], []
    for record in records:
        position = 0
        for span in in_text_order(record.spans):
            gaps.append(record.text[position : span.start])
            after_gaps.append(class_of[span.label])
            position = span.end
        gaps.append(record.text[position:])
        after_gaps.append(classes.boundary)
    paths = [segment(classes, batch)[0]["cls"] for batch in batches(gaps)]
    sequence = np.concatenate([np.empty(0, np.int32), *paths])
    sequence[sequence == classes.boundary] = after_gaps
    return trigram_keys(sequence, classes.boundary)


def _overruled(classes: Classes, records: Sequence[Record]) -> Counts:
    records = [record for record in records if record.spans]
    words, done = [np.empty(0, np.int64)], 0
    for batch in batches([record.text for record in records]):
        in_entity = np.zeros(len(batch.codes) + 1, np.int32)
        for start, record in zip(
            batch.starts.tolist(), records[done : done + len(batch.texts)], strict=False
        ):
            for span in record.spans:
                in_entity[1 + start + span.start : 1 + start + span.end] = 1
        done += len(batch.texts)
        covered = np.cumsum(in_entity)
        path, _ = segment(classes, batch)
        words.append(
            path["cls"][
                (covered[path["end"]] > covered[path["start"]])
                & (path["cls"] < classes.boundary)
                & (path["end"] - path["start"] > 1)
            ]
        )
    return count_keys(np.concatenate(words))


def _usable(names: list[Counter[str]]) -> list[Counter[str]]:
    return [
        Counter({n: c for n, c in of.items() if len(n) <= LONGEST_NAME and SEPARATOR not in n})
        for of in names
    ]
