"""A tagger that needs no training: maximum matching, then rules for names and factoids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.labels import equivalent_label
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_names import find_names
from models_engine.lexicon.rules_words import typed_words
from models_engine.lexicon.untrained import UntrainedTagger
from models_engine.tagger import Analysis
from models_engine.text.batches import Batch, batches
from models_engine.text.spans import Span


class RulesTagger(UntrainedTagger):
    """Finds persons, places, organisations and the user's listed names, where `labels` has them."""

    kind = "rules"

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        super().__init__(lexicon, labels)
        self._knowledge = knowledge_of(lexicon)
        found = (equivalent_label(kind, self.labels) for kind in self._knowledge.kinds)
        self._label_of_kind = np.array([self.labels.index(name) if name else -1 for name in found])

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        tagged = []
        for batch in batches(texts):
            tagged += self._entities(batch, segment(self._knowledge, batch.codes).tokens)
        return tagged

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        analyses = []
        for batch in batches(texts):
            tokens = segment(self._knowledge, batch.codes).tokens
            entities = self._entities(batch, tokens)
            for spans, words in zip(entities, typed_words(batch, tokens, entities), strict=True):
                analyses.append(Analysis(spans, words=words))
        return analyses

    def _entities(self, batch: Batch, tokens: NDArray[Any]) -> list[list[Span]]:
        names = find_names(self._knowledge, batch.codes, tokens)
        names = names[self._label_of_kind[names["kind"]] >= 0]
        labels = self._label_of_kind[names["kind"]]
        return batch.spans(names["start"], names["end"], labels, self.labels)
