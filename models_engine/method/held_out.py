"""The text that chooses between models: a dev set, or a share of the seeds in its place."""

from models_engine.text.folding import fingerprint

ONE_IN = 10
FEWEST_DEV_ENTITIES = 20
"""A dev set that has only been begun would choose models by chance."""
FEWEST_UNREAD_CHARACTERS = 20_000
"""With less left to the machine, judging it is not worth tagging anything without highlights."""
MOST_BLIND_CHARACTERS = 30_000
"""About a thousand entities of news, enough to tell models one point of F apart."""


def blind_room(unread_characters: int, blind_characters: int) -> int:
    """How much more of the held-out share is drawn at random and shown without highlights.

    Only such sentences favour no model. It is for projects without a dev set.
    """
    is_sampled = unread_characters >= FEWEST_UNREAD_CHARACTERS
    return max(MOST_BLIND_CHARACTERS - blind_characters, 0) if is_sampled else 0


def is_held_out(text: str) -> bool:
    """Depends on the folded text alone, so a sentence never changes sides, nor do its copies."""
    return fingerprint(text) % ONE_IN == 0
