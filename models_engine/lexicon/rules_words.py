"""The words of a tagged text, with their types."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.factoids import find_factoids
from models_engine.lexicon.fmm import WORD
from models_engine.text.batches import Batch
from models_engine.text.spans import Span


def typed_words(
    batch: Batch, tokens: NDArray[Any], entities: Sequence[Sequence[Span]]
) -> list[list[Span]]:
    """Each entity is one word, and so is each factoid that splits neither a token nor an entity."""
    bounds = np.searchsorted(tokens["start"], batch.starts)
    segmented = []
    for index, factoids in enumerate(find_factoids(batch.texts)):
        # The separator's start is the end of the text.
        cuts = set(
            (tokens["start"][bounds[index] : bounds[index + 1]] - batch.starts[index]).tolist()
        )
        types, taken = {}, set[int]()
        for start, end, label, _ in entities[index]:
            taken.update(range(start, end))
            types[start, end] = label
        for start, end, label, _ in factoids:
            if start in cuts and end in cuts and taken.isdisjoint(range(start, end)):
                types[start, end] = label
        for start, end in types:
            cuts.difference_update(range(start, end))
            cuts.update((start, end))
        segmented.append([Span(*word, types.get(word, WORD)) for word in pairwise(sorted(cuts))])
    return segmented
