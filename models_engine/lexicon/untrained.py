"""What the taggers share that need nothing but a lexicon and labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

from models_engine import storage
from models_engine.lexicon.lexicon import Lexicon


class UntrainedTagger:
    kind: ClassVar[str]
    """Its name in a model folder's manifest."""

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        self.lexicon = lexicon
        self.labels = list(labels)

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.lexicon.save(draft / "lexicon")
            storage.write_manifest(draft, self.kind, labels=self.labels)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Lexicon.load(folder / "lexicon"), storage.read_manifest(folder)["labels"])
