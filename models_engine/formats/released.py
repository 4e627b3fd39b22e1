"""Reads a released dataset back, so that the machine's sentences never pass for people's."""

import posixpath
from collections.abc import Collection
from typing import Any

from models_engine.formats import huggingface
from models_engine.formats.links import TAGGED_BY

FACTS = "release.json"
_PROVENANCE = {
    "tagged_by": "tagged_by",
    "annotator": "source",
    "status": "status",
    "project_set": "set",
}


def without_companions(names: Collection[str]) -> list[str]:
    """Of an archive's files. A release's CoNLL repeats its data, and its guideline is no corpus."""
    roots = tuple(
        name.removesuffix(FACTS)
        for name in names
        if posixpath.basename(name) == FACTS
        and name.removesuffix(FACTS) + "people/train.jsonl" in names
    )
    return [name for name in names if name.endswith(".jsonl") or not name.startswith(roots)]


def is_row(fields: dict[str, Any]) -> bool:
    if "project_set" not in fields or not fields.keys() >= {*_PROVENANCE, "ner_tags", "spans"}:
        return False
    return isinstance(fields["spans"], list) and all(type(s) is dict for s in fields["spans"])


def as_jsonl(row: dict[str, Any]) -> dict[str, Any]:
    """Without what only fills its columns."""
    provenance = {name: row.pop(column) for column, name in _PROVENANCE.items()}
    fillers = [("entity", ""), ("ref", ""), (TAGGED_BY, provenance["tagged_by"])]
    spans = [dict(pair for pair in span.items() if pair not in fillers) for span in row["spans"]]
    huggingface.unpack_document(row)
    kept = {key: value for key, value in row.items() if not key.startswith(("tokens", "ner_tags"))}
    return kept | {"spans": spans, "provenance": provenance, "is_sentence": True}
