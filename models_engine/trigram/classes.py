"""The numbering of word classes: lexicon words, two special classes, factoid types, labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.factoids import FACTOID_TYPES
from models_engine.lexicon.lexicon import Lexicon


@dataclass(frozen=True)
class Classes:
    lexicon: Lexicon
    labels: Sequence[str]

    @property
    def boundary(self) -> int:
        """The end of a sentence, and the context of the next one's first word."""
        return len(self.lexicon)

    @property
    def unknown(self) -> int:
        """A character that the lexicon lacks."""
        return self.boundary + 1

    @property
    def first_factoid(self) -> int:
        return self.boundary + 2

    @property
    def first_label(self) -> int:
        return self.first_factoid + len(FACTOID_TYPES)

    @cached_property
    def label_of_word(self) -> NDArray[np.int16]:
        """The label that the lexicon suggests for each word, or -1."""
        return self.lexicon.name_labels(self.labels)

    def __len__(self) -> int:
        return self.first_label + len(self.labels)
