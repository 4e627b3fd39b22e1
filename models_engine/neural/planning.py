"""How deep a model and how long a training the time allows."""

import math
from dataclasses import dataclass

FIRST_EPOCHS = 2
"""These show every new sentence. Later ones show `REVIEW_SHARE`, the worst learnt first."""
REVIEW_SHARE = 0.6

_SHALLOWEST = 4
_OVERHEAD = 1.25
"""What padding, dropout and the optimiser add to the layers' own work."""


class Pause(Exception):
    """Raised by a training's `report`, it has a checkpoint written before it stops the training."""


@dataclass(frozen=True)
class Plan:
    depth: int
    epochs: int
    share: float
    """Below 1 where the time does not allow one whole epoch."""
    batch_tokens: int
    seconds: float
    """An estimate."""

    @property
    def frozen(self) -> int:
        return _frozen(self.depth)


def depths_of(full_depth: int) -> list[int]:
    """Deepest first. The top layers, which serve the pretraining task, are the ones left out."""
    depths = {full_depth, full_depth * 3 // 4, full_depth // 2}
    return sorted((d for d in depths if d >= min(_SHALLOWEST, full_depth)), reverse=True)


def plan_training(
    *, new: int, known: int, depths: list[int], layer_seconds: float, seconds: float
) -> Plan:
    """The deepest model that can be trained in full; failing that, the shallowest for less long.

    `new` and `known` count the characters that the starting model has not and has learnt from.
    `layer_seconds` is what one layer takes to read one character.
    """
    size = max(new + known, 1)
    # Small seeds need more epochs: 4 at 50,000 characters, 8 at 12,000.
    wanted = min(max(round(4 * math.sqrt(50_000 / size)), 2), 12)
    if known > new:
        wanted = max(FIRST_EPOCHS, wanted // 2)
    batch_tokens = min(max(size // 128, 160), 2048)
    options = [(depth, wanted) for depth in depths]
    options += [(depths[-1], epochs) for epochs in range(wanted - 1, 0, -1)]
    for depth, epochs in options:
        whole = min(epochs, FIRST_EPOCHS) * new
        shown = whole + REVIEW_SHARE * (epochs * size - whole)
        passes = depth + 2 * (depth - _frozen(depth))
        needed = shown * passes * layer_seconds * _OVERHEAD
        if needed <= seconds:
            return Plan(depth, epochs, 1.0, batch_tokens, needed)
    return Plan(depth, 1, seconds / needed, min(batch_tokens, 512), seconds)


def _frozen(depth: int) -> int:
    """The lowest layers change least in fine-tuning, so they are spared the backward pass."""
    return depth // 3
