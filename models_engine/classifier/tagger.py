"""A token-classification model as a `Tagger`."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models_engine import storage
from models_engine.classifier import ENGINE
from models_engine.classifier.reading import read_classifier
from models_engine.classifier.tokens import Tokenised, Window, tokenise, windows
from models_engine.formats.tags import Tag, entities, parse_tag
from models_engine.label_mapping import LabelMap, labels_given, mapped
from models_engine.messages import Refusal
from models_engine.tagger import Analysis
from models_engine.text.spans import Span

_MODEL = "model"
_WIDEST = 128
"""Such models are fine-tuned on sentences, and go astray at later positions."""
_TOKENS_AT_ONCE = 2_048
_NO_ENTITY = re.compile(r"[OoX]|PAD|[\[<].*[\]>]")
_NAMELESS = re.compile(r"LABEL_\d+")


@dataclass(frozen=True, eq=False)
class ClassifierTagger:
    network: Any
    tokenizer: Any
    label_map: LabelMap
    """With an entry for each of the model's own labels."""
    _tokenising: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def open(cls, source: str) -> ClassifierTagger:
        """From a folder or a name on the hub, with its own labels."""
        network, tokenizer = read_classifier(source)
        if all(map(_NAMELESS.fullmatch, network.config.id2label.values())):
            raise Refusal(
                "“%(model)s” does not say what its tags mean. Write them into its config.json "
                "as id2label, such as O, B-PER and I-PER.",
                model=source,
            )
        tags = filter(None, _tags_of(network))
        return cls(network, tokenizer, {tag.label: tag.label for tag in tags})

    @property
    def labels(self) -> list[str]:
        return labels_given(self.label_map)

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        return [[Span(*span.key) for span in found.spans] for found in self.analyse(texts)]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """It knows no words, and offers no other readings."""
        with self._tokenising:
            tokenised = [tokenise(self.tokenizer, text) for text in texts]
        chances = self._chances([each.ids for each in tokenised])
        return [Analysis(self._spans(*pair)) for pair in zip(tokenised, chances, strict=True)]

    def _spans(self, tokenised: Tokenised, chances: NDArray[np.float32]) -> list[Span]:
        units = tokenised.units
        chances = chances[[unit.token for unit in units]]
        sureness = chances.max(axis=1)
        found = (
            Span(
                units[first].start, units[last].end, label, float(sureness[first : last + 1].min())
            )
            for first, last, label, *_ in entities([self._tags[i] for i in chances.argmax(axis=1)])
        )
        return mapped(found, self.label_map)

    def _chances(self, ids: Sequence[list[int]]) -> list[NDArray[np.float32]]:
        """For each text, token and tag."""
        before, after = self._frame
        chances = [np.zeros((len(own), len(self._tags)), np.float32) for own in ids]
        parts = [
            (row, window)
            for row, own in enumerate(ids)
            for window in windows(len(own), self._width)
        ]
        for batch in _of_like_length(parts):
            rows = [torch.tensor([*before, *ids[row][w.start : w.end], *after]) for row, w in batch]
            pad = torch.nn.utils.rnn.pad_sequence
            with torch.inference_mode():
                logits = self.network(
                    input_ids=pad(rows, True, self.tokenizer.pad_token_id or 0),
                    attention_mask=pad([torch.ones_like(row) for row in rows], True),
                ).logits
            for (row, window), found in zip(batch, logits.softmax(-1).numpy(), strict=True):
                chances[row][window.start :][window.kept] = found[len(before) :][window.kept]
        return chances

    @cached_property
    def _tags(self) -> list[Tag | None]:
        return _tags_of(self.network)

    @cached_property
    def _frame(self) -> tuple[list[int], list[int]]:
        """The tokens that the model expects before and after a text."""
        with self._tokenising:
            encoded = self.tokenizer("a", return_special_tokens_mask=True)
        ids, is_added = encoded["input_ids"], encoded["special_tokens_mask"]
        return ids[: is_added.index(0)], ids[len(ids) - is_added[::-1].index(0) :]

    @cached_property
    def _width(self) -> int:
        # RoBERTa's family counts positions from 2.
        positions = getattr(self.network.config, "max_position_embeddings", _WIDEST + 2) - 2
        widest = min(
            self.tokenizer.model_max_length, _WIDEST, positions if positions > 0 else _WIDEST
        )
        return widest - sum(map(len, self._frame))

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            self.network.save_pretrained(draft / _MODEL)
            self.tokenizer.save_pretrained(draft / _MODEL)
            _write_manifest(draft, self.label_map)

    @staticmethod
    def save_remapped(saved: Path, folder: Path, label_map: LabelMap) -> None:
        """The two folders share their weights."""
        with storage.atomic_folder(folder) as draft:
            storage.share_folder(saved / _MODEL, draft / _MODEL)
            _write_manifest(draft, label_map)

    @classmethod
    def load(cls, folder: Path) -> ClassifierTagger:
        label_map = storage.read_manifest(folder)["label_map"]
        if not (folder / _MODEL).is_dir():
            raise Refusal("There is no model folder at %(folder)s.", folder=str(folder / _MODEL))
        return cls(*read_classifier(str(folder / _MODEL)), label_map)


def _write_manifest(folder: Path, label_map: LabelMap) -> None:
    storage.write_manifest(folder, ENGINE, labels=labels_given(label_map), label_map=label_map)


def _tags_of(network: Any) -> list[Tag | None]:
    """A name with no letter for its place, as in the IO scheme, continues an entity."""
    names = (name for _, name in sorted(network.config.id2label.items()))
    return [None if _NO_ENTITY.fullmatch(n) else parse_tag(n) or Tag("I", n) for n in names]


def _of_like_length(parts: list[tuple[int, Window]]) -> Iterator[list[tuple[int, Window]]]:
    parts = sorted(parts, key=lambda part: part[1].start - part[1].end)
    first = 0
    while first < len(parts):
        longest = parts[first][1]
        count = max(_TOKENS_AT_ONCE // (longest.end - longest.start), 1)
        yield parts[first : first + count]
        first += count
