from collections.abc import Sequence
from dataclasses import dataclass

from models_engine.neural.extra import DEFAULT_ENCODER


@dataclass(frozen=True)
class NeuralOptions:
    encoder: str = DEFAULT_ENCODER
    """A name on the Hugging Face hub, or a folder."""
    minutes: float = 15.0
    """The time that fine-tuning may take. It decides the depth and the number of epochs."""
    previous: Sequence[str] = ()
    """Folders of earlier models. Training continues the first that it safely can."""
    checkpoints: str | None = None
    """A folder that is removed on success. By default it lies in the work folder."""
