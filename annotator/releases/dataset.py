"""The data files of a release, and the counts of what went into them."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from annotator.annotation.models import Purpose
from annotator.annotation.tags import PERSON
from annotator.corpus.naming import domain_in
from annotator.releases import splitting
from annotator.releases.crediting import Credits
from models_engine.formats import dataset_card, huggingface
from models_engine.formats.export import Export, to_json
from models_engine.formats.links import TAGGED_BY
from models_engine.formats.nesting import with_depth
from models_engine.formats.writing import write_records
from models_engine.messages import Refusal
from models_engine.text.folding import fingerprint
from models_engine.text.records import HELD_BACK, Record
from models_engine.text.spans import in_text_order, spans_from_json

PEOPLE, PARTLY_CHECKED, MACHINE = PARTS = "people", "partly-checked", "machine"
SPLITS = {
    splitting.TRAIN: "train",
    splitting.VALIDATION: "validation",
    splitting.TEST: "test",
    splitting.HELD_BACK: HELD_BACK,
}
_OWN_SPLITS = {
    Purpose.TEST.value: splitting.TEST,
    Purpose.DEV.value: splitting.VALIDATION,
    HELD_BACK: splitting.HELD_BACK,
}
_SPAN_KEYS = ("label", TAGGED_BY, "entity", "ref")
_MOST_LISTED = 50

Report = Callable[[float], None]


def part_of(record: Record) -> str:
    if record.provenance["tagged_by"] == PERSON:
        return PARTLY_CHECKED if record.unchecked else PEOPLE
    return PARTLY_CHECKED if record.provenance["status"] == PARTLY_CHECKED else MACHINE


def _own_split(record: Record) -> int:
    return _OWN_SPLITS.get(record.provenance["set"], splitting.TRAIN)


@dataclass
class _File:
    stream: IO[bytes]
    sentences: int = 0
    characters: int = 0
    documents: set[int] = field(default_factory=set)
    labels: Counter[str] = field(default_factory=Counter)


class Dataset:
    """Writes `{part}/{split}.jsonl` into a folder, and the same as CoNLL under `conll/`."""

    def __init__(self, folder: Path, credits: Credits) -> None:
        self._folder, self._credits = folder, credits
        self._files: dict[tuple[str, str], _File] = {}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._depth = 1

    def write(self, records: Iterable[Record], *, by_document: bool, report: Report) -> None:
        columns = [array(code) for code in "qqbb"]
        with ExitStack() as stack:
            spooled, self._depth = stack.enter_context(with_depth(_surveyed(records, columns)))
            documents, prints, own, by_people = map(np.array, columns)
            sentences = splitting.Sentences(documents, prints, own, by_people.astype(np.bool_))
            splits = _dealt(sentences, by_document)
            for done, (record, split) in enumerate(zip(spooled, splits.tolist(), strict=True)):
                report(0.6 * done / len(splits))
                key = part_of(record), SPLITS[split]
                if key not in self._files:
                    path = self._path(*key, "{}/{}.jsonl")
                    self._files[key] = _File(stack.enter_context(path.open("wb")))
                self._add(replace(record, document_id=int(documents[done]) + 1), *key)
        self._write_conll(lambda at: report(0.6 + 0.4 * at))

    def _path(self, part: str, split: str, pattern: str) -> Path:
        path = self._folder / pattern.format(part, split)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _add(self, record: Record, part: str, split: str) -> None:
        origin, file = record.provenance, self._files[part, split]
        is_read = origin["tagged_by"] == PERSON
        source = self._credits.of(origin["source"]) if is_read else origin["source"]
        record.document, record.source_file, record.meta = self._credits.veiled(
            [record.document, record.source_file, record.meta]
        )
        spans = [
            {"start": span.start, "end": span.end, "label": span.label}
            | {TAGGED_BY: origin["tagged_by"], "entity": "", "ref": ""}
            | {key: str(span.extra[key]) for key in _SPAN_KEYS[1:] if span.extra.get(key)}
            for span in record.spans
        ]
        row = huggingface.row_of(record, Export(file.stream, depth=self._depth)) | {
            "spans": spans,
            "annotator": source,
            "status": origin["status"],
            "project_set": origin["set"],
            "unchecked_labels": sorted(record.unchecked_labels),
            "unchecked_inner": record.unchecked_inner,
        }
        file.stream.write(to_json(row).encode() + b"\n")
        file.sentences += 1
        file.characters += len(record.text)
        file.documents.add(record.document_id or 0)
        file.labels.update(span.label for span in record.spans)

        counts = self._counts
        counts["sources"][record.source_file.partition("/")[0]] += 1
        counts["domains"][domain_in(record.meta)] += 1
        counts["annotators" if is_read else "taggers"][source] += 1
        if part == PEOPLE:
            counts["statuses"][origin["status"]] += 1
            counts[split][origin["set"]] += 1

    def _write_conll(self, report: Report) -> None:
        """Two columns and the outer layer, which is what `spacy convert` reads."""
        done, total = 0, sum(file.sentences for file in self._files.values())

        def read_back(lines: Iterable[bytes]) -> Iterator[Record]:
            nonlocal done
            for row in map(json.loads, lines):
                report((done := done + 1) / total)
                yield Record(row["text"], in_text_order(spans_from_json(row["spans"])))

        for key in (key for key in self._files if key[1] != HELD_BACK):
            with (
                self._path(*key, "{}/{}.jsonl").open("rb") as lines,
                self._path(*key, "conll/{}/{}.conll").open("wb") as stream,
            ):
                write_records(read_back(lines), "bio", stream)

    def features(self, labels: Iterable[str]) -> list[dict[str, Any]]:
        """The columns, as a card's header declares them."""
        offsets = [{"name": name, "dtype": "int64"} for name in ("start", "end")]
        return [
            *dataset_card.features(labels, self._depth),
            {"name": "spans", "list": offsets + _strings(*_SPAN_KEYS)},
            *_strings("annotator", "status", "project_set"),
            {"name": "unchecked_labels", "sequence": "string"},
            {"name": "unchecked_inner", "dtype": "bool"},
        ]

    def counts(self) -> dict[str, Any]:
        keys = [(part, split) for part in PARTS for split in SPLITS.values()]
        files = {key: self._files[key] for key in keys if key in self._files}
        splits_of = defaultdict(set)
        for (_, split), file in files.items():
            for document in file.documents if split != HELD_BACK else ():
                splits_of[document].add(split)
        counts = self._counts
        return {
            "files": [
                {
                    "file": f"{part}/{split}.jsonl",
                    "part": part,
                    "split": split,
                    "documents": len(file.documents),
                    "sentences": file.sentences,
                    "characters": file.characters,
                    "entities": file.labels.total(),
                    "labels": dict(sorted(file.labels.items())),
                }
                for (part, split), file in files.items()
            ],
            "depth": self._depth,
            "cut_documents": sum(len(splits) > 1 for splits in splits_of.values()),
            "project_sets": {split: dict(counts[split]) for split in SPLITS.values()},
            "statuses": dict(counts["statuses"]),
            "annotators": _listed(counts["annotators"], len(counts["annotators"])),
            "taggers": _listed(counts["taggers"], len(counts["taggers"])),
            "sources": _listed(counts["sources"]),
            "domains": _listed(counts["domains"]) if any(counts["domains"]) else [],
        }


def _surveyed(records: Iterable[Record], columns: list["array[int]"]) -> Iterator[Record]:
    """Fills the columns of `splitting.Sentences`."""
    numbers: dict[int | None, int] = {}
    documents, prints, own_splits, by_people = columns
    for record in records:
        documents.append(numbers.setdefault(record.document_id, len(numbers)))
        prints.append(fingerprint(record.text))
        own_splits.append(_own_split(record))
        by_people.append(part_of(record) == PEOPLE)
        yield record


def _dealt(sentences: splitting.Sentences, by_document: bool) -> splitting.Numbers:
    if sentences.by_people.any():
        splits = splitting.deal(sentences, by_document=by_document)
        if {splitting.TRAIN, splitting.VALIDATION, splitting.TEST} <= {
            *splits[sentences.by_people]
        }:
            return splits
    seeds = sentences.by_people & (sentences.own_splits == splitting.TRAIN)
    raise Refusal(
        "There is too little to fill train, validation and test with different sentences. People "
        "have read %(count)s for every label, of which %(seeds)s may be trained on. Have more "
        "corrected, or read again for any label that was added since.",
        count=int(sentences.by_people.sum()),
        seeds=int(seeds.sum()),
    )


def _strings(*names: str) -> list[dict[str, str]]:
    return [{"name": name, "dtype": "string"} for name in names]


def _listed(sentences: Counter[str], most: int = _MOST_LISTED) -> list[dict[str, Any]]:
    """The largest first. A last row without a name stands for the rest."""
    rows: list[dict[str, Any]] = [
        {"name": name, "sentences": count} for name, count in sentences.most_common(most)
    ]
    rest = sentences.total() - sum(row["sentences"] for row in rows)
    return rows + [{"name": None, "sentences": rest}] * bool(rest)
