"""How deep a model and how long a training the time allows."""

from dataclasses import dataclass

FIRST_EPOCHS = 2
"""These show every new sentence. Later ones show `REVIEW_SHARE`, the worst learnt first."""
REVIEW_SHARE = 0.6

_OVERHEAD = 1.2
"""What the adapters, the loss and the optimiser add to the layers' own work."""
_FEWEST_EXIT_TOKENS, _MOST_EXIT_TOKENS = 4_000, 60_000
_EXIT_PASSES = 7
"""Fitting the exits to a token costs as much as taking it through this many layers."""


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
    exit_tokens: int = _MOST_EXIT_TOKENS
    """How much of the seeds the exits are fitted to."""

    @property
    def frozen(self) -> int:
        return _frozen(self.depth)


def depths_of(full_depth: int) -> list[int]:
    """Deepest first. The top layers, which serve the pretraining task, are the ones left out."""
    depths = {full_depth - full_depth // 12, max(full_depth * 2 // 3, 6), max(full_depth // 2, 4)}
    return sorted({min(depth, full_depth) for depth in depths}, reverse=True)


def work_left_by_exits(share_in_names: float) -> float:
    """As a share of what taking every token through every layer would cost."""
    return min(0.4 + share_in_names, 1.0)


def plan_training(
    *, new: int, known: int, depths: list[int], layer_seconds: float, seconds: float
) -> Plan:
    """The deepest model that can be trained in full; failing that, the shallowest for less long.

    `new` and `known` count the characters that the starting model has not and has learnt from.
    `layer_seconds` is what one layer takes for a character, given that many leave early.
    """
    size = max(new + known, 1)
    # Small seeds need more epochs: 4 at 50,000 characters, 6 at 12,000.
    wanted = min(max(round(4 * (50_000 / size) ** 0.25), 2), 12)
    if known > new:
        wanted = max(FIRST_EPOCHS, wanted // 2)
    batch_tokens = min(max(size // 128, 256), 2048)
    affordable = round(seconds / 4 / (_EXIT_PASSES * layer_seconds))
    exit_tokens = max(min(size, affordable, _MOST_EXIT_TOKENS), _FEWEST_EXIT_TOKENS)
    for_exits = min(size, exit_tokens) * _EXIT_PASSES * layer_seconds
    options = [(depth, wanted) for depth in depths]
    options += [(depths[-1], epochs) for epochs in range(wanted - 1, 0, -1)]
    for depth, epochs in options:
        whole = min(epochs, FIRST_EPOCHS) * new
        shown = whole + REVIEW_SHARE * (epochs * size - whole)
        passes = depth + (depth - _frozen(depth))
        needed = shown * passes * layer_seconds * _OVERHEAD
        if for_exits + needed <= seconds:
            return Plan(depth, epochs, 1.0, batch_tokens, for_exits + needed, exit_tokens)
    share = max(seconds - for_exits, seconds / 2) / needed
    return Plan(depth, 1, min(share, 1.0), min(batch_tokens, 512), seconds, exit_tokens)


def _frozen(depth: int) -> int:
    """The lowest layers change least in fine-tuning, so they are spared the backward pass."""
    return 4 if depth >= 6 else depth // 3
