"""Gets a tagger of any kind, importing only the code that this kind needs."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from models_engine import storage
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Refusal
from models_engine.neural.extra import require_extra
from models_engine.tagger import Tagger

UNTRAINED = ("fmm", "rules")
FIRST_HIGHLIGHTER = "rules"
"""The untrained tagger that measures best."""

# Each class has `load(folder)`; the untrained ones are built from a lexicon and labels.
_CLASSES = {
    "fmm": "models_engine.lexicon.fmm:FmmTagger",
    "rules": "models_engine.lexicon.rules:RulesTagger",
    "trigram": "models_engine.trigram.tagger:TrigramTagger",
    "crf": "models_engine.crf.tagger:CrfTagger",
    "neural": "models_engine.neural.tagger:NeuralTagger",
}


def load_tagger(folder: Path | str) -> Tagger:
    """The tagger that `Tagger.save` or a training run wrote to the folder."""
    kind = storage.read_manifest(Path(folder)).get("kind")
    if kind not in _CLASSES:
        raise Refusal(
            "%(folder)s holds no tagger that this program knows, but “%(kind)s”.",
            folder=str(folder),
            kind=str(kind),
        )
    return _tagger_class(kind).load(Path(folder))


def untrained_tagger(
    name: str = FIRST_HIGHLIGHTER,
    labels: Sequence[str] = DEFAULT_LABELS,
    word_lists: Sequence[WordList] = (),
) -> Tagger:
    """A tagger that works from the lexicon alone, and gives no label but those asked for."""
    from models_engine.lexicon.lexicon import build_lexicon

    if name not in UNTRAINED:
        raise ValueError(f"{name!r} is not one of {UNTRAINED}")
    return _tagger_class(name)(build_lexicon(word_lists), labels)


def _tagger_class(kind: str) -> Any:
    if kind == "neural":
        require_extra()
    module, name = _CLASSES[kind].split(":")
    return getattr(import_module(module), name)
