"""What a training run takes and what it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Message, Refusal
from models_engine.registry import kinds_that
from models_engine.scoring.checked import checked_entities
from models_engine.text.records import Record

ENGINES = kinds_that(lambda kind: kind.trains)
LEAST_SENTENCES = 20
LEAST_ENTITIES = 10

Report = Callable[[float], None]
"""Takes the progress within a step, from 0 to 1. It may raise, which cancels the step."""


@dataclass(frozen=True)
class Teaching:
    """A strong model labels a sample of the raw text, for the trigram model and the CRF."""

    teacher: str | None = None
    """A model's folder. By default the run's own slow model teaches, if it has one."""
    characters: int = 500_000


@dataclass
class TrainingInput:
    labels: Sequence[str]
    seed_batches: list[list[Record]]
    """Corrected sentences, in numbered batches. Spans of other labels count as no entity.

    A record's unchecked labels are guessed, whatever spans of them it holds."""
    dev: list[Record] | None = None
    """None holds out a fixed share of the seeds."""
    word_lists: Sequence[WordList] = ()
    engines: tuple[str, ...] = ("trigram",)
    method: Literal["seed", "bootstrap"] = "seed"
    """The baseline bootstrap learns from no seeds, and builds only the trigram model."""
    iterate: bool = False
    """Re-annotate and retrain until the tags settle, as the bootstrap always does."""
    refit: bool = False
    """After tuning, learn from the held-out share too. Never applies to a given `dev`."""
    excluded: set[int] = field(default_factory=set)
    """Fingerprints of test text. No such sentence, and none of dev, enters any count."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """By engine, a dataclass with what is particular to it."""
    teaching: Teaching = Teaching()
    taught: Sequence[Record] = ()
    """Sentences that a strong model has labelled already."""


class RawText(Protocol):
    """The unlabelled corpus. A shard must give the same sentences every time."""

    @property
    def shard_count(self) -> int: ...

    def shard(self, index: int) -> list[str]: ...


@dataclass(frozen=True)
class Stage:
    name: str
    title: Message
    steps: int
    progress_from: float
    progress_to: float


@dataclass(frozen=True)
class Component:
    name: str
    title: Message
    weight: float | None
    folder: Path


@dataclass(frozen=True)
class TrainedModel:
    engine: str
    folder: Path
    details: dict[str, Any]
    components: list[Component]


def check_enough(seed_records: Sequence[Record], share: float = 1.0) -> None:
    """Refuses unless there is enough corrected text to train on, or that `share` of enough."""
    sentences = len(seed_records)
    entities = checked_entities(seed_records)
    if sentences < share * LEAST_SENTENCES or entities < share * LEAST_ENTITIES:
        raise Refusal(
            "Training needs at least %(least_sentences)s corrected sentences with "
            "%(least_entities)s entities in all, apart from dev and test text. "
            "Still needed: %(sentences)s more sentences and %(entities)s more entities.",
            least_sentences=LEAST_SENTENCES,
            least_entities=LEAST_ENTITIES,
            sentences=max(0, LEAST_SENTENCES - sentences),
            entities=max(0, LEAST_ENTITIES - entities),
        )
