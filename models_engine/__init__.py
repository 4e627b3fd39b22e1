"""Chinese entity taggers, file formats and scoring. Knows no database and no Django.

>>> import models_engine
>>> models_engine.load("fmm").tag(["我去南京"])
[[Span(start=2, end=4, label='LOC', confidence=None)]]
"""

from os import PathLike
from pathlib import Path

from models_engine.messages import Refusal
from models_engine.tagger import Analysis, Tagger
from models_engine.text.spans import Span

__all__ = ["Analysis", "Refusal", "Span", "Tagger", "load"]


def load(model: str | PathLike[str]) -> Tagger:
    """The model in a folder or a zip, or the untrained tagger "fmm" or "rules"."""
    # Imported here so that using any other part of the package does not load NumPy.
    from models_engine.loading import UNTRAINED, open_model, untrained_tagger

    return untrained_tagger(str(model)) if model in UNTRAINED else open_model(Path(model))
