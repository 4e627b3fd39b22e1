"""The words that taggers know: the default dictionary and the user's lists, folded and numbered."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, wraps
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import platformdirs
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.labels import NAME_FLAGS, equivalent_label
from models_engine.lexicon.trie import Matches, build_trie, find_matches
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Refusal
from models_engine.text.batches import SEPARATOR
from models_engine.text.folding import code_points, fold

ENTRY = np.dtype([("frequency", "<f4"), ("length", "<i2"), ("tag", "<i2"), ("label", "<i2")])
"""`tag` indexes `Lexicon.tags`; `label` indexes `Lexicon.labels`, or is -1."""

MOST_WORDS = 2_000_000
"""Three word numbers must fit into one 64-bit key."""

_DEFAULT_FREQUENCY = 200.0
_COMMON_CHARACTERS = (
    range(0x100),
    range(0x2000, 0x2800),  # Punctuation and symbols
    range(0x3001, 0x3100),
    range(0x4E00, 0xA000),
    range(0xFE00, 0xFE70),
    range(0xFFE0, 0xFFE7),
    range(0x1F100, 0x1FB00),  # Emoji
)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Words are numbered by falling frequency.

    Common characters that no list holds come last, as words of frequency 0 with the tag "".
    """

    trie: NDArray[Any]
    entries: NDArray[Any]
    spellings: NDArray[np.int32]
    """The code points of all words, one after the other."""
    tags: list[str]
    """Parts of speech, as jieba writes them."""
    labels: list[str]
    """The labels that the user's name lists give."""
    folder: Path | None = None
    """Where it was loaded from. Saved copies share those files, where the disk allows."""

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Word w is spellings[offsets[w] : offsets[w + 1]]."""
        return np.concatenate([[0], np.cumsum(self.entries["length"], dtype=np.int64)])

    def word(self, number: int | np.integer[Any]) -> str:
        return "".join(map(chr, self.spellings[self.offsets[number] : self.offsets[number + 1]]))

    def find(self, word: str) -> int | None:
        first, ends, words = self.matches(code_points(fold(word + SEPARATOR)))
        return int(words[first[1] - 1]) if first[1] and ends[first[1] - 1] == len(word) else None

    def matches(self, codes: NDArray[np.int32]) -> Matches:
        """Every occurrence of every word in folded text, such as `Batch.codes`."""
        return find_matches(self.trie, codes)

    def has_tag(self, *tags: str) -> NDArray[np.bool_]:
        return np.array([tag in tags for tag in self.tags])[self.entries["tag"]]

    def name_labels(self, labels: Sequence[str]) -> NDArray[np.int16]:
        """For each word, which of `labels` its list or its part of speech gives it; else -1."""

        def numbers(own_labels: list[str | None]) -> NDArray[np.int16]:
            found = (own and equivalent_label(own, labels) for own in own_labels)
            return np.array([labels.index(label) if label else -1 for label in found], np.int16)

        flagged = numbers([NAME_FLAGS.get(tag) for tag in self.tags])[self.entries["tag"]]
        # The flags of single characters mark surnames and abbreviations, mostly not used as names.
        flagged[self.entries["length"] == 1] = -1
        listed = numbers([*self.labels, None])[self.entries["label"]]
        return np.where(self.entries["label"] >= 0, listed, flagged)

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            if self.folder and self.folder.is_dir():
                storage.share_folder(self.folder, draft)
                return
            arrays = {"trie": self.trie, "entries": self.entries, "spellings": self.spellings}
            storage.write_arrays(draft, arrays)
            storage.write_manifest(draft, "lexicon", tags=self.tags, labels=self.labels)

    @classmethod
    def load(cls, folder: Path) -> Lexicon:
        manifest = storage.read_manifest(folder)
        trie, entries, spellings = (
            storage.read_array(folder, name) for name in ("trie", "entries", "spellings")
        )
        return cls(trie, entries, spellings, manifest["tags"], manifest["labels"], folder)


Derived = TypeVar("Derived")


def per_lexicon(derive: Callable[[Lexicon], Derived]) -> Callable[[Lexicon], Derived]:
    """Caches a function of a lexicon, without keeping the lexicon's files open."""
    results: WeakKeyDictionary[Lexicon, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def cached(lexicon: Lexicon) -> Derived:
        if lexicon not in results:
            results[lexicon] = derive(lexicon)
        return results[lexicon]

    return cached


def build_lexicon(word_lists: Sequence[WordList] = ()) -> Lexicon:
    """The default dictionary, unless a list replaces it, and the lists. The last list wins."""
    return _compile(word_lists) if word_lists else default_lexicon()


@cache
def edition() -> str:
    """What a compiled list depends on, besides its words."""
    return f"{storage.FORMAT_VERSION}-jieba{version('jieba')}-opencc{version('opencc')}"


@cache
def default_lexicon() -> Lexicon:
    """The dictionary of the jieba package, compiled once for each user account."""
    cache_folder = os.environ.get("ZHUANMING_CACHE") or platformdirs.user_cache_dir("zhuanming")
    folder = Path(cache_folder) / f"lexicon-{edition()}"
    if folder.is_dir():
        try:
            return replace(Lexicon.load(folder), folder=None)
        except (Refusal, OSError):
            shutil.rmtree(folder, ignore_errors=True)
    lexicon = _compile(())
    # The cache only saves time: it may be read-only, or another process may have just filled it.
    with suppress(OSError):
        lexicon.save(folder)
    return lexicon


def _default_fields() -> list[str]:
    """Word, frequency and part of speech, over and over."""
    path = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    return fold(path.read_text(encoding="utf-8")).split()


def _compile(word_lists: Sequence[WordList]) -> Lexicon:
    replaced = any(word_list.replaces_default for word_list in word_lists)
    fields = [] if replaced else _default_fields()
    words, tags = fields[::3], fields[2::3]
    frequencies = list(map(float, fields[1::3]))
    labels: dict[int, str] = {}
    # Where folding makes two words one, the more frequent comes later and is kept.
    rising = np.argsort(frequencies, kind="stable")
    row_of = dict(zip(np.array(words, object)[rising].tolist(), rising.tolist(), strict=True))

    def row_for(word: str) -> int:
        if word not in row_of:
            row_of[word] = len(words)
            words.append(word)
            tags.append("")
            frequencies.append(0.0)
        return row_of[word]

    for entry in (entry for word_list in word_lists for entry in word_list.entries):
        if entry.word and SEPARATOR not in entry.word:
            row = row_for(fold(entry.word))
            frequencies[row] = entry.frequency or max(frequencies[row], _DEFAULT_FREQUENCY)
            tags[row] = entry.part_of_speech or tags[row]
            if entry.label:
                labels[row] = entry.label
    common = fold("".join(chr(code) for codes in _COMMON_CHARACTERS for code in codes))
    for character in sorted({*common, *"".join(words)}):
        row_for(character)
    if len(row_of) > MOST_WORDS:
        raise Refusal(
            "The word lists and the dictionary hold %(count)s words together, and the limit is "
            "%(limit)s. Remove or shorten a list.",
            count=len(row_of),
            limit=MOST_WORDS,
        )

    tag_numbers = {tag: number for number, tag in enumerate(sorted(set(tags)))}
    label_numbers = {label: number for number, label in enumerate(sorted({*labels.values()}))}
    entries = np.empty(len(words), ENTRY)
    entries["frequency"], entries["length"] = frequencies, list(map(len, words))
    entries["tag"], entries["label"] = list(map(tag_numbers.__getitem__, tags)), -1
    entries["label"][list(labels)] = [label_numbers[label] for label in labels.values()]
    rows = np.sort(list(row_of.values()))
    rows = rows[np.argsort(-entries["frequency"][rows], kind="stable")]
    ordered = np.array(words, object)[rows].tolist()
    entries, spellings = storage.read_only(entries[rows]), code_points("".join(ordered))
    return Lexicon(build_trie(ordered), entries, spellings, [*tag_numbers], [*label_numbers])
