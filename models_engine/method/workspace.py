"""The work folder of a training run, through which its steps communicate.

``input`` holds the frozen input. Every step writes one other folder, which appears when complete.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.lexicon import Lexicon, build_lexicon
from models_engine.method.held_out import is_held_out
from models_engine.method.inputs import (
    RawText,
    Teaching,
    TrainingInput,
    check_enough,
)
from models_engine.registry import SLOW
from models_engine.scoring.checked import checked_spans, unchecked_among
from models_engine.tagger import Tagger
from models_engine.text.folding import fingerprint, fingerprints
from models_engine.text.records import Record
from models_engine.text.spans import INNER, Span, in_text_order, is_nested, outer_spans
from models_engine.trigram.classes import Classes
from models_engine.trigram.counts import find_keys

MOST_SEED_SETS = 3


class Workspace:
    """Seed sets are numbered from 0. Set k is the seed parts 0 to k.

    Text to learn from comes with guesses for its unchecked labels. Text to score on has none.
    All of it has only its outer spans, except for `nested_seeds`.
    """

    def __init__(self, folder: Path, raw: RawText, teacher: Tagger | None = None) -> None:
        self.folder, self.raw, self.teacher = folder, raw, teacher
        self._input = folder / "input"
        frozen = storage.read_manifest(self._input)
        self.settings: dict[str, Any] = frozen["settings"]
        self._frozen = frozen
        self.teaching = Teaching(**frozen["teaching"])
        self.unchecked_labels: list[str] = self.settings.get("unchecked_labels", [])
        self.sample, self.guessed = folder / "sample", folder / "guessed"
        self.is_nested: bool = self.settings.get("nested", False)
        self.nested = folder / "nested"
        self._completed = self.guessed if self.unchecked_labels else self._input

    def options(self, engine: str) -> dict[str, Any]:
        return self._frozen.get(engine, {})

    @property
    def slow_engines(self) -> list[str]:
        return [engine for engine in self.settings["engines"] if engine in SLOW]

    @property
    def is_bootstrap(self) -> bool:
        return self.settings["method"] == "bootstrap"

    @property
    def set_count(self) -> int:
        """The bootstrap has one set, which is empty."""
        return len(self.settings["seed_sets"])

    @cached_property
    def classes(self) -> Classes:
        return Classes(Lexicon.load(self._input / "lexicon"), self.settings["labels"])

    @cached_property
    def dev(self) -> list[Record]:
        return _read_records(self._input / "dev.json")

    def dev_with_guesses(self) -> list[Record]:
        return _read_records(self._completed / "dev.json")

    def seeds(self, seed_set: int) -> list[Record]:
        return read_seeds(self._completed, seed_set)

    def seeds_as_corrected(self) -> list[Record]:
        return read_seeds(self._input, self.set_count - 1)

    def nested_seeds(self, seed_set: int) -> list[Record]:
        """With their inner spans. In a run that refits, the largest set has the held-out share."""
        names = [f"seeds-{part}.json" for part in range(seed_set + 1)]
        if self.settings["refit"] and seed_set == self.set_count - 1:
            names = ["refit.json"]
        return [record for name in names for record in _read_whole(self._input / name)]

    def corrected_files(self) -> Iterator[tuple[str, list[Record]]]:
        for pattern in ("seeds-*.json", "dev.json", "refit.json"):
            yield from ((path.name, _read_records(path)) for path in self._input.glob(pattern))

    def seeds_with_held_out(self) -> list[Record]:
        """All corrected text in its first order. Only a run that refits has it."""
        return _read_records(self._completed / "refit.json")

    def taught(self) -> list[Record]:
        """What a strong model has labelled, before this run or in it."""
        files = [self._input / "taught.json", *sorted(self.folder.glob("labelled-*/taught.json"))]
        return _usable(chain(*map(_read_records, files)), self.settings["labels"], set())

    def never_learnt(self) -> list[int]:
        """Fingerprints of the dev and test text, less a held-out share that the run refits on."""
        return storage.read_array(self._input, "never-learnt").tolist()

    def raw_shard(self, index: int) -> tuple[list[str], NDArray[np.int64]]:
        """The sentences that may be learnt from, with their fingerprints."""
        texts = self.raw.shard(index)
        prints = np.array(fingerprints(texts), np.int64)
        _, excluded = find_keys(storage.read_array(self._input, "excluded"), prints)
        return [texts[row] for row in np.flatnonzero(~excluded)], prints[~excluded]

    def raw_readers(self) -> list[Callable[[], list[str]]]:
        """For each shard, a function that reads the sentences that may be learnt from."""

        def read(index: int) -> list[str]:
            return self.raw_shard(index)[0]

        return [partial(read, index) for index in range(self.raw.shard_count)]

    def are_seeds(self, prints: NDArray[np.int64], seed_set: int) -> NDArray[np.bool_]:
        return find_keys(storage.read_array(self._input, f"seed-prints-{seed_set}"), prints)[1]

    def seed_model(self, seed_set: int) -> Path:
        return self.folder / f"seed-{seed_set}"

    def annotated(self, round_number: int, shard: int) -> Path:
        return self.folder / f"annotated-{round_number}" / str(shard)

    def retrained_model(self, round_number: int, seed_set: int) -> Path:
        return self.folder / f"retrained-{round_number}-{seed_set}"

    def labelled_part(self, part: int) -> Path:
        return self.folder / f"labelled-{part}"

    def final_model(self, engine: str) -> Path:
        return self.folder / engine


@contextmanager
def step_output(folder: Path) -> Iterator[Path]:
    """Two workers may run one step. They get the same result, and the first to finish is kept."""
    with suppress(FileExistsError), storage.atomic_folder(folder) as draft:
        yield draft


def write_notes(folder: Path, **notes: Any) -> None:
    storage.write_manifest(folder, "step", notes=notes)


def read_notes(folder: Path) -> dict[str, Any]:
    return storage.read_manifest(folder)["notes"]


def check_input(given: TrainingInput) -> None:
    """Refuses as `freeze_input` would, and writes nothing."""
    _divided(given)


def _divided(
    given: TrainingInput,
) -> tuple[list[Record], list[Record], list[list[Record]], set[int]]:
    """All usable corrections, the dev text, the seed parts, and the fingerprints never learnt."""
    batches = [_usable(batch, given.labels, given.excluded) for batch in given.seed_batches]
    corrected = list(chain(*batches))
    if given.dev is None:
        dev = [record for record in corrected if is_held_out(record.text)]
    else:
        dev = _usable(given.dev, given.labels, set())
    excluded = given.excluded | {fingerprint(record.text) for record in dev}
    parts: list[list[Record]] = [[]]
    if given.method == "seed":
        parts = _seed_parts([_usable(batch, given.labels, excluded) for batch in batches])
        check_enough([*chain(*parts), *dev])
        check_enough([*chain(*parts)], share=0.5)
    return corrected, dev, parts, excluded


def freeze_input(folder: Path, given: TrainingInput) -> None:
    corrected, dev, parts, excluded = _divided(given)
    learns = given.method == "seed"
    refit = given.refit and given.dev is None and learns
    known = excluded | {fingerprint(record.text) for record in corrected if given.taught}
    taught = _usable(given.taught, given.labels, known) if learns else []
    taught = [record for record in taught if not record.unchecked_labels]

    lexicon = build_lexicon(given.word_lists)
    with step_output(folder / "input") as draft:
        lexicon.save(draft / "lexicon")
        write_records(draft / "dev.json", dev)
        if refit:
            write_records(draft / "refit.json", corrected)
        write_records(draft / "taught.json", taught)
        prints = {"excluded": excluded, "never-learnt": given.excluded if refit else excluded}
        seed_sets, so_far = [], []
        for number, part in enumerate(parts):
            write_records(draft / f"seeds-{number}.json", part)
            so_far += part
            seed_sets.append(_size(so_far))
            earlier = prints.get(f"seed-prints-{number - 1}", set())
            prints[f"seed-prints-{number}"] = earlier | {fingerprint(r.text) for r in part}
        storage.write_arrays(draft, {k: np.array(sorted(v), np.int64) for k, v in prints.items()})
        settings = {
            "labels": list(given.labels),
            "unchecked_labels": unchecked_among(chain(*parts, dev), given.labels) if learns else [],
            "engines": list(given.engines) if learns else ["trigram"],
            "method": given.method,
            "iterate": given.iterate or given.method == "bootstrap",
            "refit": refit,
            "seed_sets": seed_sets,
            "dev": _size(dev) | {"held_out": given.dev is None},
            "taught": _size(taught),
            "word_lists": [word_list.name for word_list in given.word_lists],
            "lexicon_words": len(lexicon),
        }
        if learns and any(is_nested(record.spans) for record in corrected):
            settings["nested"] = True
        options = {k: asdict(v) for k, v in {**given.options, "teaching": given.teaching}.items()}
        storage.write_manifest(draft, "training input", settings=settings, **options)


def _usable(records: Iterable[Record], labels: Sequence[str], excluded: set[int]) -> list[Record]:
    """With the checked spans of these labels only."""
    usable = []
    for record in records:
        if record.text.strip() and not (excluded and fingerprint(record.text) in excluded):
            unchecked = record.unchecked_labels.intersection(labels)
            spans = checked_spans((s for s in record.spans if s.label in labels), record.unchecked)
            usable.append(
                Record(
                    record.text,
                    in_text_order(spans),
                    unchecked_labels=unchecked,
                    unchecked_inner=record.unchecked_inner,
                )
            )
    return usable


def _seed_parts(batches: list[list[Record]]) -> list[list[Record]]:
    """Joins batches into at most three parts, cut as near to the thirds as the batches allow."""
    batches = [batch for batch in batches if batch]
    cuts = set(range(1, len(batches) + 1))
    if len(batches) > MOST_SEED_SETS:
        sizes = np.cumsum([_size(batch)["characters"] for batch in batches])
        shares = np.arange(1, MOST_SEED_SETS + 1) / MOST_SEED_SETS
        cuts = {1 + int(np.abs(sizes - share * sizes[-1]).argmin()) for share in shares}
    parts: list[list[Record]] = [[]]
    for number, batch in enumerate(batches, 1):
        parts[-1] += batch
        # A first set with no entity would have nothing to teach.
        if number in cuts and number < len(batches) and _size(parts[0])["entities"]:
            parts.append([])
    return parts


def _size(records: Sequence[Record]) -> dict[str, int]:
    return {
        "sentences": len(records),
        "characters": sum(len(record.text) for record in records),
        "entities": sum(len(record.spans) for record in records),
    }


def write_records(path: Path, records: Iterable[Record]) -> None:
    """A row holds the text, the spans, and then whatever it is silent about."""
    rows = [(r.text, [span.key for span in r.spans], *sorted(r.unchecked)) for r in records]
    storage.write_json(path, rows)


def _read_records(path: Path) -> list[Record]:
    records = _read_whole(path)
    for record in records:
        record.spans = outer_spans(record.spans)
    return records


def _read_whole(path: Path) -> list[Record]:
    return [
        Record(
            text,
            [Span(*key) for key in keys],
            unchecked_labels=frozenset(unchecked) - {INNER},
            unchecked_inner=INNER in unchecked,
        )
        for text, keys, *unchecked in json.loads(path.read_bytes())
    ]


def read_seeds(folder: Path, seed_set: int) -> list[Record]:
    parts = (folder / f"seeds-{part}.json" for part in range(seed_set + 1))
    return list(chain.from_iterable(map(_read_records, parts)))
