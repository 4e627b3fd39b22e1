"""Forward maximum matching: the paper's greedy segmenter, and the baseline of every comparison."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.compiling import kernel
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.trie import Matches
from models_engine.lexicon.untrained import UntrainedTagger
from models_engine.tagger import Analysis
from models_engine.text.batches import batches
from models_engine.text.spans import Span

WORD = "word"
"""The type of a word that is neither an entity, a factoid nor derived."""


class FmmTagger(UntrainedTagger):
    """Takes the longest word at each point, and tags the words that the lexicon lists as names."""

    kind = "fmm"

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        super().__init__(lexicon, labels)
        # The extra item serves word -1, a character that the lexicon lacks.
        self._label_of_word = np.append(lexicon.name_labels(self.labels), -1)

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        tagged = []
        for batch in batches(texts):
            starts, ends, words = longest_matches(self.lexicon.matches(batch.codes))
            labels = self._label_of_word[words]
            names = labels >= 0
            tagged += batch.spans(starts[names], ends[names], labels[names], self.labels)
        return tagged

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        segmented = []
        for batch in batches(texts):
            starts, ends, words = longest_matches(self.lexicon.matches(batch.codes))
            segmented += batch.spans(starts, ends, self._label_of_word[words], [*self.labels, WORD])
        return [
            Analysis(spans, words=words[:-1])
            for spans, words in zip(self.tag(texts), segmented, strict=True)
        ]


def longest_matches(
    matches: Matches,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Starts, ends and numbers of the words. Separators and unknown characters are word -1."""
    chosen = np.empty((3, len(matches.first)), np.int32)
    starts, ends, words = chosen[:, : _take_longest(*matches, chosen)]
    return starts, ends, words


@kernel
def _take_longest(
    first: NDArray[Any], ends: NDArray[Any], words: NDArray[Any], chosen: NDArray[Any]
) -> int:
    count = position = 0
    while position < len(first) - 1:
        longest = first[position + 1] - 1
        found = longest >= first[position]
        chosen[0, count] = position
        position = ends[longest] if found else position + 1
        chosen[1, count] = position
        chosen[2, count] = words[longest] if found else -1
        count += 1
    return count
