"""A tagger that needs no training: maximum matching, then rules for names and factoids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.lexicon.classical import LEAST_AGE, age_of, classical_names
from models_engine.lexicon.labels import equivalent_label, propose_labels
from models_engine.lexicon.lexicon import Lexicon, default_lexicon
from models_engine.lexicon.name_list import NameList
from models_engine.lexicon.overlaying import laid_over, longest_first
from models_engine.lexicon.patterns import Pattern, find_patterns
from models_engine.lexicon.rules_knowledge import FIRST_WORD, default_knowledge, knowledge_of
from models_engine.lexicon.rules_lattice import segment
from models_engine.lexicon.rules_names import find_names, short_places
from models_engine.lexicon.rules_types import (
    OTHER_TYPES,
    SORTS,
    TYPES,
    chosen_labels,
    other_types,
    sort_of,
)
from models_engine.lexicon.rules_words import typed_words
from models_engine.lexicon.untrained import UntrainedTagger
from models_engine.tagger import Analysis
from models_engine.text.batches import Batch, batches
from models_engine.text.spans import Span, spans_by_range

Tagging = list[list[Span]]


@dataclass(frozen=True)
class Survey:
    """What a corpus's raw text has shown; see `discovery`."""

    is_classical: bool | None = None
    names: dict[str, str] = field(default_factory=dict)
    """With their types."""
    shortens_places: bool = True
    """As news does. Elsewhere a lone 美 or 港 is an ordinary word."""


class RulesTagger(UntrainedTagger):
    """Finds the `TYPES` that have a label, and the user's listed names and patterns."""

    kind = "rules"

    def __init__(
        self,
        lexicon: Lexicon,
        labels: Sequence[str],
        mapping: Mapping[str, str | None] | None = None,
        patterns: Sequence[Pattern] = (),
        survey: Survey | None = None,
    ) -> None:
        """Types that `mapping` leaves out get the label that is proposed for them."""
        super().__init__(lexicon, labels)
        self._knowledge = knowledge_of(lexicon)
        self.mapping = chosen_labels(propose_labels(TYPES, self.labels), mapping or {}, labels)
        self.patterns = [pattern for pattern in patterns if pattern.label in labels]
        self.survey = survey or Survey()
        learnt = ((name, self._label(name, wide)) for name, wide in self.survey.names.items())
        self._learnt = NameList.of((name, label) for name, label in learnt if label)
        self._other_types = [name for name in OTHER_TYPES if self.mapping[name]]
        listed = [self._number(equivalent_label(label, self.labels)) for label in lexicon.labels]
        self._label_of_list = np.array([*listed, -1])
        self._label_of_kind = np.array([*(self._number(self.mapping[n]) for n in SORTS), *listed])

    @property
    def options(self) -> dict[str, Any]:
        return {
            "mapping": self.mapping,
            "patterns": list(map(asdict, self.patterns)),
            "survey": asdict(self.survey),
        }

    @classmethod
    def read_options(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        patterns = [Pattern(**each) for each in stored.get("patterns", ())]
        return {**stored, "patterns": patterns, "survey": Survey(**stored.get("survey", {}))}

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
        tagged, listed = self._names(batch, tokens)
        if self.survey.names:
            learnt = self._learnt.find(batch.texts)
            listed = [
                longest_first([*own, *more]) for own, more in zip(listed, learnt, strict=True)
            ]
            tagged = list(map(_with_learnt, tagged, listed))
        self._read_classical_again(batch, tokens, tagged, listed)
        if self._other_types:
            typed = other_types(batch, set(tokens["start"].tolist()), self._other_types)
            found = (span._replace(label=self._label("", span.label)) for span in typed)
            tagged = [
                longest_first([*names, *others]) if others else names
                for names, others in zip(tagged, _dealt(batch, found), strict=True)
            ]
        if self.patterns:
            tagged = list(map(laid_over, tagged, find_patterns(self.patterns, batch.texts)))
        return tagged

    def _read_classical_again(
        self, batch: Batch, tokens: NDArray[Any], tagged: Tagging, listed: Tagging
    ) -> None:
        knowledge = self._knowledge
        if len(knowledge.lexicon) < len(default_lexicon()):
            # With a short list in place of the dictionary, all text falls into single characters.
            knowledge = default_knowledge()
            tokens = segment(knowledge, batch.codes).tokens
        least = LEAST_AGE[self.survey.is_classical]
        if not (old := np.flatnonzero(age_of(batch, tokens) > least).tolist()):
            return
        part = Batch([batch.texts[index] for index in old])
        given = {
            span.shifted(offset)
            for index, offset in zip(old, part.starts.tolist(), strict=False)
            for span in listed[index]
        }
        text = part.folded()
        found = [
            span
            if span in given
            else span._replace(label=self._label(text[span.start : span.end], span.label))
            for span in classical_names(knowledge, part, sorted(given))
        ]
        for index, spans in zip(old, _dealt(part, found), strict=True):
            tagged[index] = spans

    def _label(self, name: str, wide: str) -> str:
        """Empty for none."""
        return self.mapping[sort_of(name, wide) if wide in SORTS else wide] or ""

    def _names(self, batch: Batch, tokens: NDArray[Any]) -> tuple[Tagging, Tagging]:
        """All that the rules for modern text find, and those of them that the user has listed."""
        names = find_names(self._knowledge, batch.codes, tokens)
        starts, ends, labels = names["start"], names["end"], self._label_of_kind[names["kind"]]
        for kind, (wide, sorts) in enumerate(SORTS.items()):
            if any(self.mapping[sort] != self.mapping[wide] for sort in sorts):
                text = batch.folded()
                for at in np.flatnonzero(names["kind"] == kind).tolist():
                    labels[at] = self._number(self._label(text[starts[at] : ends[at]], wide))
        if not self.survey.shortens_places:
            _, is_alone = short_places(names, tokens)
            labels[is_alone] = -1
        lists = np.full(len(names), -1)
        if self.lexicon.labels:
            # A listed name has its list's label, whatever its type is mapped to.
            first = tokens[np.searchsorted(tokens["start"], starts, "right") - 1]
            words = first["word"] - FIRST_WORD
            is_word = (first["start"] == starts) & (first["end"] == ends)
            is_word &= (words >= 0) & (words < len(self.lexicon))
            lists = np.where(is_word, self.lexicon.entries["label"].take(words, mode="clip"), -1)
            labels = np.where(lists >= 0, self._label_of_list[lists], labels)
        tagged, listed = (
            batch.spans(starts[kept], ends[kept], labels[kept], self.labels)
            for kept in (labels >= 0, (labels >= 0) & (lists >= 0))
        )
        return tagged, listed


def _dealt(batch: Batch, spans: Iterable[Span]) -> Tagging:
    """Deals the spans of a batch that have a label out to its texts."""
    ranges = pairwise(batch.starts.tolist())
    return [inside for _, _, inside in spans_by_range(sorted(s for s in spans if s.label), ranges)]


def _with_learnt(guessed: list[Span], learnt: list[Span]) -> list[Span]:
    """A guess that only adds a character to a known name (孔明曰) is taken for a mistake."""
    overlong = {(span.start, span.end + 1, span.label) for span in learnt}
    return laid_over([guess for guess in guessed if guess.key not in overlong], learnt)
