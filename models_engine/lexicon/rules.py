"""A tagger that needs no training: maximum matching, then rules for names and factoids."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.labels import equivalent_label, propose_labels
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.overlaying import laid_over, longest_first
from models_engine.lexicon.patterns import Pattern, find_patterns
from models_engine.lexicon.rules_knowledge import FIRST_WORD, knowledge_of
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_names import find_names
from models_engine.lexicon.rules_types import OTHER_TYPES, SORTS, TYPES, other_types, sort_of
from models_engine.lexicon.rules_words import typed_words
from models_engine.lexicon.untrained import UntrainedTagger
from models_engine.tagger import Analysis
from models_engine.text.batches import Batch, batches
from models_engine.text.spans import Span, spans_by_range


class RulesTagger(UntrainedTagger):
    """Finds the `TYPES` that have a label, and the user's listed names and patterns."""

    kind = "rules"

    def __init__(
        self,
        lexicon: Lexicon,
        labels: Sequence[str],
        mapping: Mapping[str, str | None] | None = None,
        patterns: Sequence[Pattern] = (),
    ) -> None:
        """Types that `mapping` leaves out get the label that is proposed for them."""
        super().__init__(lexicon, labels)
        self._knowledge = knowledge_of(lexicon)
        chosen = {**propose_labels(TYPES, self.labels), **(mapping or {})}
        self.mapping = {name: chosen[name] if chosen[name] in labels else None for name in TYPES}
        self.patterns = [pattern for pattern in patterns if pattern.label in labels]
        self._other_types = [name for name in OTHER_TYPES if self.mapping[name]]
        listed = [self._number(equivalent_label(label, self.labels)) for label in lexicon.labels]
        self._label_of_list = np.array([*listed, -1])
        self._label_of_kind = np.array([*(self._number(self.mapping[n]) for n in SORTS), *listed])

    @property
    def options(self) -> dict[str, Any]:
        return {"mapping": self.mapping, "patterns": list(map(asdict, self.patterns))}

    @classmethod
    def read_options(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {**stored, "patterns": [Pattern(**each) for each in stored.get("patterns", ())]}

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

    def _number(self, label: str | None) -> int:
        return self.labels.index(label) if label else -1

    def _entities(self, batch: Batch, tokens: NDArray[Any]) -> list[list[Span]]:
        tagged = self._names(batch, tokens)
        if self._other_types:
            found = other_types(batch, set(tokens["start"].tolist()), self._other_types)
            tagged = [
                longest_first([*names, *others]) if others else names
                for names, others in zip(tagged, self._labelled(batch, found), strict=True)
            ]
        if self.patterns:
            tagged = list(map(laid_over, tagged, find_patterns(self.patterns, batch.texts)))
        return tagged

    def _names(self, batch: Batch, tokens: NDArray[Any]) -> list[list[Span]]:
        names = find_names(self._knowledge, batch.codes, tokens)
        starts, ends, labels = names["start"], names["end"], self._label_of_kind[names["kind"]]
        for kind, (wide, sorts) in enumerate(SORTS.items()):
            if any(self.mapping[sort] != self.mapping[wide] for sort in sorts):
                text = batch.folded()
                for at in np.flatnonzero(names["kind"] == kind).tolist():
                    sort = sort_of(text[starts[at] : ends[at]], wide)
                    labels[at] = self._number(self.mapping[sort])
        if self.lexicon.labels:
            # A listed name has its list's label, whatever its type is mapped to.
            first = tokens[np.searchsorted(tokens["start"], starts, "right") - 1]
            words = first["word"] - FIRST_WORD
            is_word = (first["start"] == starts) & (first["end"] == ends)
            is_word &= (words >= 0) & (words < len(self.lexicon))
            lists = np.where(is_word, self.lexicon.entries["label"].take(words, mode="clip"), -1)
            labels = np.where(lists >= 0, self._label_of_list[lists], labels)
        kept = labels >= 0
        return batch.spans(starts[kept], ends[kept], labels[kept], self.labels)

    def _labelled(self, batch: Batch, typed: Sequence[Span]) -> list[list[Span]]:
        """Deals spans of the batch out to its texts, with labels in place of types."""
        spans = sorted(
            Span(span.start, span.end, label)
            for span in typed
            if (label := self.mapping[span.label])
        )
        ranges = zip(batch.starts[:-1].tolist(), batch.starts[1:].tolist(), strict=True)
        return [inside for _, _, inside in spans_by_range(spans, ranges)]
