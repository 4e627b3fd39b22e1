"""The trained CRF as a `Tagger`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from models_engine import storage
from models_engine.chain.calibration import Calibration
from models_engine.chain.decoder import Decoder
from models_engine.chain.lanes import Floats, aligned
from models_engine.chain.tagger import ChainTagger
from models_engine.crf.features import FEATURE_COUNT, Sources
from models_engine.crf.network import Network
from models_engine.crf.vocabulary import Vocabulary
from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.text.batches import Batch, batches

LONGEST_PIECE = 20_000
"""A longer text is scored in pieces, which bounds the memory that its features take."""


@dataclass(frozen=True, eq=False)
class CrfTagger(ChainTagger):
    labels: Sequence[str]
    sources: Sources
    vocabulary: Vocabulary
    network: Network
    calibration: Calibration

    @property
    def transitions(self) -> Floats:
        return self.network.transitions[:, : len(self.network.transitions)]

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.labels, self.transitions, self.calibration)

    @property
    def knowledge(self) -> Knowledge:
        return self.sources.knowledge

    def scores(self, batch: Batch) -> Floats:
        if max(map(len, batch.texts)) > LONGEST_PIECE:
            pieces = [piece for text in batch.texts for piece in _pieces(text)]
            return np.concatenate([self.scores(part) for part in batches(pieces)])
        rows = np.empty((FEATURE_COUNT, len(batch.codes)), np.uint32)
        self.vocabulary.look_up(self.sources.features(batch), rows)
        return self.network.scores(rows, batch.starts)

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.sources.save(draft)
            self.vocabulary.save(draft)
            arrays = {
                name: part.astype(np.float16) for name, part in self.network._asdict().items()
            }
            storage.write_arrays(draft, arrays)
            calibration = asdict(self.calibration)
            storage.write_manifest(draft, "crf", labels=list(self.labels), calibration=calibration)

    @classmethod
    def load(cls, folder: Path) -> CrfTagger:
        manifest = storage.read_manifest(folder)
        return cls(
            manifest["labels"],
            Sources.load(folder),
            Vocabulary.load(folder),
            Network(*(aligned(storage.read_array(folder, name)) for name in Network._fields)),
            Calibration(**manifest["calibration"]),
        )


def _pieces(text: str) -> Iterator[str]:
    """Cuts after a line, a sentence or a clause, where there is one."""
    start = 0
    while len(text) - start > LONGEST_PIECE:
        limit = start + LONGEST_PIECE
        ends = (text.rfind(mark, limit - LONGEST_PIECE // 2, limit) + 1 for mark in "\n。，, ")
        end = next(filter(None, ends), limit)
        yield text[start:end]
        start = end
    yield text[start:]
