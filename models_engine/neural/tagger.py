"""The fine-tuned encoder as a `Tagger`, with a CRF that tips its close calls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from models_engine import storage
from models_engine.chain.calibration import Calibration
from models_engine.chain.decoder import Decoder
from models_engine.chain.lanes import Floats
from models_engine.chain.tagger import ChainTagger
from models_engine.crf.tagger import CrfTagger
from models_engine.history import History
from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.neural.eight_bit import with_eight_bits
from models_engine.neural.extra import CRF_FOLDER, ENGINE
from models_engine.neural.network import Network
from models_engine.text.batches import Batch

_CRF_WEIGHT = 0.25
"""The CRF is weaker, but errs elsewhere. A change to this changes what stored models tag."""


@dataclass(frozen=True, eq=False)
class NeuralTagger(ChainTagger):
    labels: Sequence[str]
    network: Network
    calibration: Calibration
    eight_bit: str
    encoder: str
    """The name of the pretrained model that it started from."""
    history: History
    crf: CrfTagger | None
    """A model of release 0.2 has none."""

    @cached_property
    def decoder(self) -> Decoder:
        transitions = _CRF_WEIGHT * self.crf.transitions if self.crf else None
        return Decoder(self.labels, transitions, self.calibration)

    @cached_property
    def quick_network(self) -> Network:
        return with_eight_bits(self.network, self.eight_bit)

    @property
    def knowledge(self) -> Knowledge:
        return self.network.knowledge

    def scores(self, batch: Batch) -> Floats:
        scores = self.quick_network.scores(batch.texts)
        if self.crf:
            scores += _CRF_WEIGHT * self.crf.scores(batch)[:, : self.network.tags]
        return scores

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.network.save(draft)
            self.history.save(draft)
            if self.crf:
                self.crf.save(draft / CRF_FOLDER)
            storage.write_manifest(
                draft,
                ENGINE,
                labels=list(self.labels),
                calibration=asdict(self.calibration),
                eight_bit=self.eight_bit,
                encoder=self.encoder,
                depth=self.network.depth,
                has_crf=self.crf is not None,
                exits=self.network.least_chances,
            )

    @classmethod
    def load(cls, folder: Path) -> NeuralTagger:
        manifest = storage.read_manifest(folder)
        return cls(
            manifest["labels"],
            Network.load(folder),
            Calibration(**manifest["calibration"]),
            manifest["eight_bit"],
            manifest["encoder"],
            History.load(folder),
            CrfTagger.load(folder / CRF_FOLDER) if manifest.get("has_crf") else None,
        )
