"""Chooses the sentences of a new batch."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotator.annotation.models import Item
from annotator.annotation.splits import closed_to, fingerprints_in
from annotator.common.bulk import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of, parts_in, sentences_of
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.method.selection import random_order

DOMAIN = "domain"
_BLOCKS_AT_ONCE = 20


class Candidate(NamedTuple):
    id: int
    length: int
    fingerprint: int
    document_id: int


Candidates = NDArray[np.void]
_ROW = np.dtype([(name, np.int64) for name in Candidate._fields])


def undrawn(project: Project) -> QuerySet[Sentence]:
    return sentences_of(project).filter(item__isnull=True)


def shuffled_candidates(project: Project, purpose: str, seed: int) -> Candidates:
    """In random order, without the text of other sets, and with repeated text last."""
    rows = _all_sentences(project)
    drawn = Item.objects.filter(batch__project=project).values_list("sentence", flat=True)
    barred = closed_to(project, purpose)
    rows = rows[~np.isin(rows["id"], list(drawn)) & ~np.isin(rows["fingerprint"], list(barred))]
    return rows[random_order(rows["fingerprint"], set(fingerprints_in(project, purpose)), seed)]


def _all_sentences(project: Project) -> Candidates:
    """By id. With a join, or as objects, a corpus of millions would take ten times as long."""
    parts = [np.empty(0, _ROW)]
    for block_ids in chunks(blocks_of(project).values_list("pk", flat=True), _BLOCKS_AT_ONCE):
        sentences = Sentence.objects.filter(block__in=block_ids, retired=False)
        parts.append(np.array(list(sentences.values_list(*Candidate._fields)), _ROW))
    rows = np.concatenate(parts)
    return rows[np.argsort(rows["id"])]


def balanced(rows: Candidates, strata: dict[int, str], *, proportional: bool) -> Candidates:
    """Reorders so that every beginning holds each stratum equally, or in its corpus share."""
    numbers = {name: number for number, name in enumerate(set(strata.values()))}
    own = np.array([numbers[strata[pk]] for pk in rows["document_id"].tolist()], np.int64)
    grouped = np.argsort(own, kind="stable")
    lengths, totals = rows["length"][grouped], np.bincount(own, rows["length"])
    places = np.empty(len(rows))
    places[grouped] = lengths.cumsum() - lengths / 2 - (totals.cumsum() - totals)[own[grouped]]
    return rows[np.argsort(places / totals[own] if proportional else places, kind="stable")]


def one_by_one(rows: Candidates) -> Iterator[Candidate]:
    return (Candidate._make(row.item()) for row in rows)


def strata_of(project: Project, keys: Sequence[str]) -> dict[int, str]:
    """By document id: its values for the metadata keys."""
    strata = {}
    unseen = set(keys) - {DOMAIN}
    for pk, domain, meta in parts_in(project).values_list("pk", DOMAIN, "meta").iterator():
        unseen.difference_update(meta)
        strata[pk] = json.dumps([domain if key == DOMAIN else meta.get(key) for key in keys])
    if unseen:
        raise Refusal("No document has the metadata “%(key)s”.", key=min(unseen))
    return strata
