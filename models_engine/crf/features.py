"""What the CRF is told about each character. None of it depends on the other texts of a batch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.crf.clusters import Clusters
from models_engine.crf.marks import Feature, describe_phrases, marks
from models_engine.crf.memory import Memory
from models_engine.lexicon import rules_knowledge as known
from models_engine.lexicon.rules_knowledge import Knowledge
from models_engine.lexicon.rules_lattice import Segmentation, segment
from models_engine.lexicon.rules_names import find_names
from models_engine.lexicon.trie import find_matches
from models_engine.text.batches import SEPARATOR, Batch
from models_engine.text.folding import code_points
from models_engine.trigram.tagger import TrigramTagger

FEATURE_COUNT = 50

_PAIR_BITS = 20
_ROLE_SETS = 65521  # A prime. Few of the possible sets of roles occur.


@dataclass(frozen=True, eq=False)
class Sources:
    """Everything that features are drawn from, besides the text."""

    knowledge: Knowledge
    clusters: Clusters
    trigram: TrigramTagger
    memory: Memory

    def features(self, batch: Batch) -> Iterator[Feature]:
        """A change to these, or to their order, changes the model format."""
        cut = segment(self.knowledge, batch.codes)
        digits = (batch.codes >= ord("0")) & (batch.codes <= ord("9"))
        characters = np.where(digits, ord("0"), batch.codes.clip(max=0xFFFF))
        characters[batch.codes > 0xFFFF] = 0xFFFE  # Emoji and rare ideographs.
        yield from self._of_characters(batch, characters)
        sizes = cut.tokens["end"] - cut.tokens["start"]
        token_of = np.repeat(np.arange(len(sizes)), sizes)
        for by_token in self._of_tokens(cut.tokens, characters):
            yield by_token.take(token_of)
        yield from self._of_lexicon(batch, cut)
        yield from self._of_seeds(batch)

    def save(self, folder: Path) -> None:
        self.trigram.save(folder / "trigram")
        self.knowledge.save(folder)
        storage.write_arrays(folder, self.clusters._asdict() | self.memory._asdict())

    @classmethod
    def load(cls, folder: Path) -> Sources:
        trigram = TrigramTagger.load(folder / "trigram")
        return cls(
            Knowledge.load(folder, trigram.lexicon),
            Clusters(*(storage.read_array(folder, name) for name in Clusters._fields)),
            trigram,
            Memory(*(storage.read_array(folder, name) for name in Memory._fields)),
        )

    def _of_characters(self, batch: Batch, characters: Feature) -> Iterator[Feature]:
        window = _window(characters, characters == ord(SEPARATOR), 2)
        yield from window
        _, before, _, after, _ = window
        for left, right in ((before, characters), (characters, after)):
            pairs = (left << 16 | right).view(np.uint32)
            yield (pairs * np.uint32(0x9E3779B1) >> 32 - _PAIR_BITS).view(np.int32)
        profiles, as_words = self._character_classes
        for table in (profiles, self.clusters.character_classes):
            yield from (table.take(neighbour) for neighbour in (before, characters, after))
        yield as_words.take(characters)
        written = code_points(SEPARATOR.join([*batch.texts, ""]))
        capital = (written >= ord("A")) & (written <= ord("Z"))
        yield (capital | (written >= ord("Ａ")) & (written <= ord("Ｚ"))).astype(np.int32)

    def _of_tokens(self, tokens: NDArray[Any], characters: Feature) -> Iterator[Feature]:
        rows = tokens["word"].copy()
        words = self.knowledge.words.take(rows)
        first, last = characters.take(tokens["start"]), characters.take(tokens["end"] - 1)
        separators = first == ord(SEPARATOR)
        parts_of_speech = 0x10000 + 8 * words["tag"].astype(np.int32) + words["kind"].clip(max=6)
        parts_of_speech = np.where(words["roles"] & known.PUNCTUATION, first, parts_of_speech + 1)
        yield from _window(rows, separators, 1)
        yield from _window(parts_of_speech, separators, 2)
        yield from _window(words["roles"] % _ROLE_SETS, separators, 1)
        yield from _window(self.clusters.broad_words.take(rows), separators, 1)
        yield from _window(self.clusters.narrow_words.take(rows), separators, 1)
        yield from _window(last, separators, 1)[1:]
        yield (words["cost"] / 2).astype(np.int32)
        phrases = np.empty((4, len(tokens)), np.int32)
        describe_phrases(words, rows, first, phrases)
        yield from phrases

    def _of_lexicon(self, batch: Batch, cut: Segmentation) -> Iterator[Feature]:
        """Places in words, the rules' names and guesses, and the words off the chosen path."""
        length, tokens = len(batch.codes), cut.tokens
        yield marks(length, tokens["start"], tokens["end"], _sizes(tokens).clip(max=5))
        names = find_names(self.knowledge, batch.codes, tokens)
        yield marks(length, names["start"], names["end"], names["kind"])
        for sort in (known.CHINESE_NAME, known.FOREIGN_NAME, known.UNLISTED_PLACE):
            chosen = np.flatnonzero(cut.guesses["word"] == sort)
            guesses, gains = cut.guesses.take(chosen), cut.gains.take(chosen)
            grades = np.digitize(gains, [-2.5, 0, 2.5, 5, 9])
            yield marks(length, guesses["start"], guesses["end"], grades, gains)

        edges = cut.edges.take(np.flatnonzero(_sizes(cut.edges) > 1))
        sizes = _sizes(edges).clip(max=5)
        grades = 3 * sizes + (edges["cost"] > 11) + (edges["cost"] > 14)
        for boundaries in (edges["start"], edges["end"] - 1):
            longest = np.zeros(length, np.int32)
            np.maximum.at(longest, boundaries, grades)
            yield longest
        words = self.knowledge.words.take(edges["word"])
        proper = np.flatnonzero((words["kind"] >= 0) | (words["roles"] & known.PROPER > 0))
        edges, words = edges.take(proper), words.take(proper)
        kinds = (words["kind"].astype(np.int32) + 1) * 128 + words["tag"]
        yield marks(length, edges["start"], edges["end"], 6 * kinds + sizes.take(proper))

    def _of_seeds(self, batch: Batch) -> Iterator[Feature]:
        """The trigram model's names, its rejected ones, and the names that the seeds hold."""
        length, reading = len(batch.codes), self.trigram.read(batch)
        labels = reading.edges["cls"] - self.trigram.classes.first_label
        likely = reading.probabilities > 0.03
        for wanted in (reading.chosen, likely & ~reading.chosen):
            rows = np.flatnonzero(wanted & (labels >= 0))
            edges, chances = reading.edges.take(rows), reading.probabilities[rows]
            grades = 5 * labels[rows] + np.digitize(chances, [0.15, 0.6, 0.85, 0.98])
            yield marks(length, edges["start"], edges["end"], grades, chances)

        first, ends, names = find_matches(self.memory.trie, batch.codes)
        starts = np.repeat(np.arange(length), np.diff(first))
        seen = np.flatnonzero(self.memory.verdicts.take(names))
        starts, ends, verdicts = starts[seen], ends[seen], self.memory.verdicts.take(names[seen])
        yield marks(length, starts, ends, 4 * verdicts + (ends - starts).clip(max=3))

    @cached_property
    def _character_classes(self) -> tuple[Feature, Feature]:
        """By code point: how well it suits each sort of name, and what it is as a word."""
        costs, lexicon = self.knowledge.characters, self.knowledge.lexicon
        profiles = (
            np.digitize(costs["surname"], [4.5, 6.5, 20])
            + 4 * np.digitize(costs["given"], [5.5, 6.5, 7.5, 9])
            + 20 * np.digitize(costs["foreign"], [4.5, 6, 7.5, 20])
        )
        profiles[ord("0")], profiles[ord("a") : ord("z") + 1] = 100, 101
        single = np.flatnonzero(lexicon.entries["length"] == 1)
        words = self.knowledge.words[single + known.FIRST_WORD]
        as_words = np.zeros(len(costs), np.int32)
        codes = lexicon.spellings[lexicon.offsets[single]].clip(max=0xFFFF)
        as_words[codes] = 5 * (words["tag"] + 1) + np.digitize(words["cost"], [7, 9, 11, 13])
        return profiles.astype(np.int32), as_words


def _sizes(ranges: NDArray[Any]) -> Feature:
    return ranges["end"] - ranges["start"]


def _window(values: NDArray[Any], separators: NDArray[np.bool_], reach: int) -> list[Feature]:
    """The values from `reach` places before to as many after. No text sees past its separators."""
    stops, edge = np.flatnonzero(separators), values[-1:]
    window = [values]
    for _ in range(reach):
        window[0][stops] = window[-1][stops] = edge
        window = [
            np.concatenate([edge, window[0][:-1]]),
            *window,
            np.concatenate([window[-1][1:], edge]),
        ]
    return window
