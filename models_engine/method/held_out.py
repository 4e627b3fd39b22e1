"""The text that chooses between models: a dev set, or a share of the seeds in its place."""

from models_engine.text.folding import fingerprint

ONE_IN = 10
FEWEST_DEV_ENTITIES = 20
"""A dev set that has only been begun would choose models by chance."""


def merit(f: float | None, version: int) -> tuple[float, int]:
    """The model with the most goes live: the best F on this text and, of equals, the newest."""
    return f or 0.0, version


def is_held_out(text: str) -> bool:
    """Depends on the folded text alone, so a sentence never changes sides, nor do its copies."""
    return fingerprint(text) % ONE_IN == 0
