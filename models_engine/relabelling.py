"""Taggers that give other labels than they were trained for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from models_engine import storage
from models_engine.label_mapping import LabelMap, completed, labels_given, mapped
from models_engine.tagger import Analysis, Tagger
from models_engine.text.spans import Span
from models_engine.text.words import FRAGMENT, words_around

LABEL_MAP_FILE = "label-map.json"
"""In a model's folder: what the labels of its arrays become."""


def read_label_map(folder: Path) -> LabelMap:
    path = folder / LABEL_MAP_FILE
    return json.loads(path.read_bytes()) if path.exists() else {}


def label_map_bytes(label_map: LabelMap) -> bytes:
    return json.dumps(label_map, ensure_ascii=False).encode()


def write_label_map(folder: Path, label_map: LabelMap) -> None:
    # Never in place: the old file may be a link to another model's.
    with storage.atomic_file(folder / LABEL_MAP_FILE) as file:
        file.write(label_map_bytes(label_map))


@dataclass(frozen=True, eq=False)
class RelabelledTagger:
    tagger: Tagger
    label_map: LabelMap
    """Labels that it does not name stay as they are."""

    @property
    def labels(self) -> Sequence[str]:
        return labels_given({own: self.label_map.get(own, own) for own in self.tagger.labels})

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        return [mapped(spans, self.label_map) for spans in self.tagger.tag(texts)]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        return list(map(self._relabelled, self.tagger.analyse(texts)))

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.tagger.save(draft)
            write_label_map(draft, self.label_map)

    def _relabelled(self, found: Analysis) -> Analysis:
        spans, label_map = mapped(found.spans, self.label_map), self.label_map
        taken, candidates = {span.key for span in spans}, []
        for candidate in found.candidates:
            for span in mapped([candidate], label_map):
                if span.key not in taken:
                    taken.add(span.key)
                    candidates.append(span)
        words = [w._replace(label=label_map.get(w.label, w.label) or FRAGMENT) for w in found.words]
        shares: dict[str, list[list[float]]] = {}
        for own, scores in found.label_scores.items():
            if label := label_map.get(own, own):
                shares.setdefault(label, []).append(scores)
        label_scores = {label: np.sum(each, axis=0).tolist() for label, each in shares.items()}
        return Analysis(spans, candidates, words, label_scores)


@dataclass(frozen=True, eq=False)
class CompletedTagger:
    """A model from elsewhere, with another tagger's spans for the labels that it lacks."""

    own: Tagger
    other: Tagger

    @property
    def labels(self) -> Sequence[str]:
        return list(dict.fromkeys([*self.own.labels, *self.other.labels]))

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        both, labels = (self.own.tag(texts), self.other.tag(texts)), self.own.labels
        return [completed(own, labels, others) for own, others in zip(*both, strict=True)]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        analyses, labels = [], self.own.labels
        for found, others in zip(self.own.analyse(texts), self.other.tag(texts), strict=True):
            spans = completed(found.spans, labels, others)
            words = words_around(spans, found.words, found.spans)
            analyses.append(replace(found, spans=spans, words=words))
        return analyses

    def save(self, folder: Path) -> None:
        self.own.save(folder)
