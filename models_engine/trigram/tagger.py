"""The source-channel tagger: finds the classes C that maximise P(C) · P(text | C)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.chain.calibration import Calibration
from models_engine.lexicon.factoids import FACTOID_TYPES
from models_engine.lexicon.fmm import WORD
from models_engine.lexicon.lexicon import Lexicon
from models_engine.tagger import Analysis
from models_engine.text.batches import Batch, batches
from models_engine.text.spans import Span
from models_engine.trigram.bounds import BoundTables
from models_engine.trigram.candidates import LABEL, find_names
from models_engine.trigram.classes import Classes
from models_engine.trigram.context import ContextTables
from models_engine.trigram.lattice import word_lattice
from models_engine.trigram.pruning import Stretches, around_names, sentences, within_beam
from models_engine.trigram.search import Reading, search
from models_engine.trigram.tables import Beam, NameTables

DERIVED = "derived"
TEMPERATURE = 1.6
"""Flattens the probabilities of paths, which the model's independence assumptions exaggerate."""
LEAST_CANDIDATE_PROBABILITY = 0.01
USUAL_CALIBRATION = Calibration(slope=0.4, shift=-0.7)
_CHARACTERS_AT_ONCE = 128_000
"""Each pass has tables of its own, and a long batch makes it worth bringing them into the cache."""


@dataclass(frozen=True)
class Weights:
    """An entity's channel score is its label's scale times log P(text | label), plus its bias."""

    scales: Sequence[float]
    biases: Sequence[float]
    calibration: Calibration = USUAL_CALIBRATION

    @classmethod
    def default(cls, label_count: int) -> Weights:
        return cls([1.0] * label_count, [0.0] * label_count)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Weights:
        return cls(stored["scales"], stored["biases"], Calibration(**stored["calibration"]))


@dataclass(frozen=True, eq=False)
class TrigramTagger:
    classes: Classes
    context: ContextTables
    names: NameTables
    weights: Weights
    beam: Beam = field(default_factory=Beam)

    @property
    def labels(self) -> Sequence[str]:
        return self.classes.labels

    @property
    def lexicon(self) -> Lexicon:
        return self.classes.lexicon

    def read(self, batch: Batch) -> Reading:
        """The pruned lattice of a batch that is not empty, with its best path and probabilities."""
        edges = self._edges(batch)
        return self._search(edges, sentences(edges, self.classes.boundary))

    def best_path(self, batch: Batch) -> NDArray[Any]:
        reading = self.read(batch)
        return reading.edges[reading.chosen]

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        tagged = []
        for batch in batches(texts, _CHARACTERS_AT_ONCE):
            tagged += self._best_entities(batch, self._edges(batch))
        return tagged

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        analyses = []
        for batch in batches(texts):
            reading = self.read(batch)
            likely = ~reading.chosen & (reading.probabilities >= LEAST_CANDIDATE_PROBABILITY)
            label_scores = self._label_scores(batch, reading)
            for start, text, spans, candidates, words in zip(
                batch.starts[:-1],
                batch.texts,
                self._best_entities(batch, reading.edges),
                self._entities(batch, reading, likely),
                self._words(batch, reading),
                strict=True,
            ):
                candidates.sort(key=lambda span: -(span.confidence or 0))
                scores = label_scores[:, start : start + len(text)].tolist()
                analyses.append(
                    Analysis(spans, candidates, words, dict(zip(self.labels, scores, strict=True)))
                )
        return analyses

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.lexicon.save(draft / "lexicon")
            storage.write_arrays(draft, self.context._asdict() | self.names._asdict())
            storage.write_manifest(
                draft, "trigram", labels=list(self.labels), weights=asdict(self.weights)
            )

    @classmethod
    def load(cls, folder: Path) -> TrigramTagger:
        manifest = storage.read_manifest(folder)
        return cls(
            Classes(Lexicon.load(folder / "lexicon"), manifest["labels"]),
            ContextTables(*(storage.read_array(folder, name) for name in ContextTables._fields)),
            NameTables(*(storage.read_array(folder, name) for name in NameTables._fields)),
            Weights.from_json(manifest["weights"]),
        )

    @cached_property
    def _label_table(self) -> NDArray[Any]:
        table = np.empty(len(self.labels), LABEL)
        table["cls"] = self.classes.first_label + np.arange(len(table))
        table["unigram"] = self.context.unigrams["score"][table["cls"]]
        table["scale"], table["bias"] = self.weights.scales, self.weights.biases
        return table

    @cached_property
    def _bound_tables(self) -> BoundTables:
        return BoundTables.of(self.names, self._label_table)

    def _edges(self, batch: Batch) -> NDArray[Any]:
        words, so_far = word_lattice(self.classes, self.context.unigrams, batch)
        names = find_names(
            self.names,
            self._bound_tables,
            self._label_table,
            self.classes.boundary,
            self.beam,
            batch.codes,
            words,
            so_far,
        )
        return within_beam(words, names, self.classes.boundary, self.beam)

    def _search(self, edges: NDArray[Any], stretches: Stretches) -> Reading:
        return search(self.context, self.classes.boundary, self.beam, TEMPERATURE, edges, stretches)

    def _best_entities(self, batch: Batch, edges: NDArray[Any]) -> list[list[Span]]:
        stretches = around_names(edges, self.classes.boundary, self.classes.first_label)
        reading = self._search(edges, stretches)
        return self._entities(batch, reading, reading.chosen)

    def _entities(
        self, batch: Batch, reading: Reading, wanted: NDArray[np.bool_]
    ) -> list[list[Span]]:
        rows = np.flatnonzero(wanted & (reading.edges["cls"] >= self.classes.first_label))
        edges = reading.edges.take(rows)
        labels = edges["cls"] - self.classes.first_label
        confidences = self.weights.calibration(reading.probabilities[rows].astype(np.float64))
        return batch.spans(edges["start"], edges["end"], labels, self.labels, confidences)

    def _words(self, batch: Batch, reading: Reading) -> list[list[Span]]:
        path = reading.edges[reading.chosen & (reading.edges["cls"] != self.classes.boundary)]
        types = np.maximum(path["cls"] - self.classes.first_factoid + 2, 0)
        types[(path["cls"] < self.classes.boundary) & (path["channel"] != 0)] = 1
        type_names = [WORD, DERIVED, *FACTOID_TYPES, *self.labels]
        return batch.spans(path["start"], path["end"], types, type_names)

    def _label_scores(self, batch: Batch, reading: Reading) -> NDArray[np.float64]:
        """[label, position]: from the candidates there; where none is, from the character alone."""
        names = reading.edges["cls"] >= self.classes.first_label
        edges, probabilities = reading.edges[names], reading.probabilities[names]
        changes = np.zeros((len(self.labels), len(batch.codes) + 1))
        np.add.at(changes, (edges["cls"] - self.classes.first_label, edges["start"]), probabilities)
        np.add.at(changes, (edges["cls"] - self.classes.first_label, edges["end"]), -probabilities)
        scores = np.maximum(np.cumsum(changes, axis=1)[:, :-1], 0) + 1e-9

        (first, words), _ = word_lattice(self.classes, self.context.unigrams, batch)
        rows = self.names.by_class["character_row"][words["cls"][first[:-1]]]
        spelt = np.exp(self.names.characters[rows]).mean(axis=1).T
        np.add.at(scores, self.names.shape_labels, 1e-3 * spelt / spelt.sum(axis=0))
        return scores / scores.sum(axis=0)
