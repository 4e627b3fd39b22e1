"""The one interface of every tagger, so that callers never ask which kind they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from models_engine.messages import Message
from models_engine.text.spans import Span


@dataclass(slots=True)
class Analysis:
    """A tagger's reading of one text, with what helps a person to correct it."""

    spans: list[Span]
    candidates: list[Span] = field(default_factory=list)
    """Entities that were considered and not chosen, likeliest first. They may overlap."""
    words: list[Span] = field(default_factory=list)
    """The segmentation: covers the text, each word labelled with its type."""
    label_scores: dict[str, list[float]] = field(default_factory=dict)
    """For each label and character, from 0 to 1: its share, if the character is in an entity."""

    def runner_ups(self, span: Span) -> list[Span]:
        return [candidate for candidate in self.candidates if candidate.overlaps(span)]

    @property
    def near_misses(self) -> list[Span]:
        """Candidates in text that the tagger left untagged."""
        return [c for c in self.candidates if not any(c.overlaps(span) for span in self.spans)]


class TryLater(Exception):
    """A tagger that depends on another machine cannot answer now."""

    def __init__(self, message: Message, seconds: float) -> None:
        super().__init__(message)
        self.message, self.seconds = message, seconds


class Tagger(Protocol):
    """Safe to share between threads. `models_engine.loading.load_tagger` reads what it saves."""

    @property
    def labels(self) -> Sequence[str]: ...

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        """The entities of each text, in text order. Only a nested model's nest.

        This is the fast path.
        """
        ...

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """The same entities as `tag` gives, with the alternatives and the words."""
        ...

    def save(self, folder: Path) -> None:
        """Write the model. The folder appears only when it is complete."""
        ...


def attempt(tagger: Tagger, texts: Sequence[str]) -> Sequence[list[Span] | None]:
    """As `tag`, but None where a tagger that can fail on a text has no answer."""
    return getattr(tagger, "attempt", tagger.tag)(texts)
