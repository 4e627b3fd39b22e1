"""Each kind of tagger says here what it can do, and at what cost. Other code asks only this."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from models_engine import classifier, llm
from models_engine.messages import Message
from models_engine.neural import extra


@dataclass(frozen=True)
class Queue:
    """Work with a worker of its own, so that it holds up nothing else."""

    name: str
    no_worker: Message
    require: Callable[[], None] = lambda: None
    """Refuses where this installation lacks what the work needs."""


@dataclass(frozen=True)
class Kind:
    name: str
    tagger: str
    """The class that tags, as ``module:name``. It has `load(folder)`."""
    trains: bool = False
    """It learns from corrections."""
    is_built_in: bool = False
    """It is made from a lexicon and labels alone."""
    queue: Queue | None = None
    """For one too slow for a whole corpus. It tags some sentences, over the others' tags."""
    is_metered: bool = False
    """It runs elsewhere: each sentence leaves the machine, and may cost money."""
    training: str = ""
    """The module that trains a slow one: `TITLE`, `train(work, report)` and `model(work)`."""
    confidence: bool = False
    """It says how sure it is."""
    teaches: bool = False
    """The quick models may learn from its tags."""
    usual_lead: float = 0.0
    """Over the rules, in F, after 10,000 characters of news."""

    @property
    def is_slow(self) -> bool:
        return self.queue is not None

    def require(self) -> None:
        if self.queue:
            self.queue.require()

    def tagger_class(self) -> Any:
        self.require()
        module, name = self.tagger.split(":")
        return getattr(import_module(module), name)


ENCODER_QUEUE = Queue(
    "neural",
    Message(
        "No neural worker is running. Start the server with “scripts/start --neural”, or "
        "with “docker compose --profile neural up”."
    ),
    extra.require_extra,
)
_ENDPOINT_QUEUE = Queue(
    "remote",
    Message(
        "No worker for language models is running. Restart the server, which starts one once an "
        "endpoint is named, or run “zhuanming worker --queue remote”."
    ),
)

KINDS = {
    kind.name: kind
    for kind in (
        Kind("fmm", "models_engine.lexicon.fmm:FmmTagger", is_built_in=True),
        Kind("rules", "models_engine.lexicon.rules:RulesTagger", is_built_in=True),
        Kind(
            "trigram",
            "models_engine.trigram.tagger:TrigramTagger",
            trains=True,
            confidence=True,
            usual_lead=-0.07,
        ),
        Kind("crf", "models_engine.crf.tagger:CrfTagger", trains=True, confidence=True),
        Kind(
            extra.ENGINE,
            "models_engine.neural.tagger:NeuralTagger",
            trains=True,
            queue=ENCODER_QUEUE,
            training="models_engine.neural.step",
            confidence=True,
            teaches=True,
            usual_lead=0.05,
        ),
        Kind(
            classifier.ENGINE,
            "models_engine.classifier.tagger:ClassifierTagger",
            queue=ENCODER_QUEUE,
            confidence=True,
            teaches=True,
        ),
        Kind(
            llm.ENGINE,
            "models_engine.llm.tagger:LanguageModelTagger",
            queue=_ENDPOINT_QUEUE,
            is_metered=True,
            teaches=True,
        ),
    )
}
QUEUES = {kind.queue.name: kind.queue for kind in KINDS.values() if kind.queue}


def kinds_that(test: Callable[[Kind], object]) -> tuple[str, ...]:
    return tuple(name for name, kind in KINDS.items() if test(kind))


SLOW = kinds_that(lambda kind: kind.is_slow)
