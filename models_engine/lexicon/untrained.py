"""What the taggers share that need nothing but a lexicon and labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from models_engine import storage
from models_engine.lexicon.lexicon import Lexicon


class UntrainedTagger:
    kind: ClassVar[str]
    """Its name in a model folder's manifest."""

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        self.lexicon = lexicon
        self.labels = list(labels)

    @property
    def options(self) -> dict[str, Any]:
        """The further arguments that it was made with, as JSON."""
        return {}

    @classmethod
    def read_options(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {}

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.lexicon.save(draft / "lexicon")
            storage.write_manifest(draft, self.kind, labels=self.labels, options=self.options)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = storage.read_manifest(folder)
        options = cls.read_options(manifest.get("options", {}))
        return cls(Lexicon.load(folder / "lexicon"), manifest["labels"], **options)
