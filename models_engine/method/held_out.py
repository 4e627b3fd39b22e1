"""The share of corrected text that stands in for a dev set."""

from models_engine.text.folding import fingerprint

ONE_IN = 10


def is_held_out(text: str) -> bool:
    """Depends on the folded text alone, so a sentence never changes sides, nor do its copies."""
    return fingerprint(text) % ONE_IN == 0
