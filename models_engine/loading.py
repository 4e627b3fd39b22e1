"""Gets a tagger of any kind, importing only the code that this kind needs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models_engine import storage
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Refusal
from models_engine.nesting import INNER_FOLDER
from models_engine.registry import KINDS, kinds_that
from models_engine.relabelling import RelabelledTagger, read_label_map
from models_engine.tagger import Tagger

if TYPE_CHECKING:
    from models_engine.lexicon.lexicon import Lexicon

UNTRAINED = kinds_that(lambda kind: kind.is_built_in)
FIRST_HIGHLIGHTER = "rules"
"""The untrained tagger that measures best."""


def load_tagger(folder: Path | str) -> Tagger:
    """The tagger that `Tagger.save` or a training run wrote to the folder."""
    tagger, label_map = _load_as_trained(folder), read_label_map(Path(folder))
    return RelabelledTagger(tagger, label_map) if label_map else tagger


def open_model(path: Path) -> Tagger:
    """A model's folder, or a downloaded zip."""
    if not path.is_file():
        return load_tagger(path)
    from models_engine.travel.checking import load_zip

    return load_zip(path)


def _load_as_trained(folder: Path | str) -> Tagger:
    kind = storage.read_manifest(Path(folder)).get("kind")
    if kind not in KINDS:
        raise Refusal(
            "%(folder)s holds no tagger that this program knows, but “%(kind)s”.",
            folder=str(folder),
            kind=str(kind),
        )
    tagger = KINDS[kind].tagger_class().load(Path(folder))
    if not (inner := Path(folder) / INNER_FOLDER).exists():
        return tagger
    from models_engine.nesting.inner import InnerTagger
    from models_engine.nesting.tagger import NestedTagger

    return NestedTagger(tagger, InnerTagger.load(inner))


def untrained_tagger(
    name: str = FIRST_HIGHLIGHTER,
    labels: Sequence[str] = DEFAULT_LABELS,
    word_lists: Sequence[WordList] = (),
    options: Mapping[str, Any] | None = None,
) -> Tagger:
    """A tagger that works from the lexicon alone, and gives no label but those asked for."""
    from models_engine.lexicon.lexicon import build_lexicon

    if name not in UNTRAINED:
        raise ValueError(f"{name!r} is not one of {UNTRAINED}")
    return untrained_over(build_lexicon(word_lists), name, labels, options or {})


def untrained_over(
    lexicon: "Lexicon", name: str, labels: Sequence[str], options: Mapping[str, Any]
) -> Tagger:
    kind = KINDS[name].tagger_class()
    return kind(lexicon, labels, **kind.read_options(options))
