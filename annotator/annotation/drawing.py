"""Chooses the sentences of a new batch."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotator.annotation.batches import merely_waiting
from annotator.annotation.models import Item
from annotator.annotation.splits import closed_to, fingerprints_in, in_use
from annotator.common.bulk import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of, parts_in, parts_of, sentences_of, whole_id
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.method.selection import random_order

DOMAIN = "domain"
_BLOCKS_AT_ONCE = 20
_DOCUMENTS_AT_ONCE = 200
_MOST_REPEATED = 0.2


class Candidate(NamedTuple):
    id: int
    length: int
    fingerprint: int
    document_id: int


Candidates = NDArray[np.void]
_ROW = np.dtype([(name, np.int64) for name in Candidate._fields])


def undrawn(project: Project) -> QuerySet[Sentence]:
    return in_use(project, sentences_of(project).filter(item__isnull=True))


def shuffled_candidates(project: Project, purpose: str, seed: int) -> Candidates:
    """In random order, without the text of other sets, and with repeated text last."""
    rows = _all_sentences(project)
    drawn = Item.objects.filter(batch__project=project).values_list("sentence", flat=True)
    barred = closed_to(project, purpose)
    rows = rows[~np.isin(rows["id"], list(drawn)) & ~np.isin(rows["fingerprint"], list(barred))]
    return rows[random_order(rows["fingerprint"], set(fingerprints_in(project, purpose)), seed)]


def shuffled_documents(project: Project, purpose: str, seed: int, most: int) -> Candidates:
    """One row, as long as its undrawn text, for each document that could go whole into this set.

    That is one of at most so many characters, with no sentence in another set, unless as a seed
    that merely waits. Nor may it repeat much of those sets' text.
    """
    rows, items = _all_sentences(project), Item.objects.filter(batch__project=project)
    further = dict(parts_in(project).exclude(part_of=None).values_list("pk", "part_of"))
    part_ids, part = np.unique(rows["document_id"], return_inverse=True)
    ids, whole = np.unique([further.get(pk, pk) for pk in part_ids.tolist()], return_inverse=True)

    def characters(among: NDArray[np.bool_]) -> NDArray[np.number]:
        return np.bincount(whole[part], rows["length"] * among, len(ids))

    def are_in(some: QuerySet[Item]) -> NDArray[np.bool_]:
        return np.isin(rows["id"], list(some.values_list("sentence", flat=True)))

    is_drawn = are_in(items) & ~are_in(merely_waiting(items))
    is_elsewhere = is_drawn & ~are_in(items.filter(batch__purpose=purpose))
    is_repeated = np.isin(rows["fingerprint"], rows["fingerprint"][is_elsewhere])
    free = characters(~is_drawn & ~is_repeated)
    fits = (characters(is_elsewhere) == 0) & (free > 0) & (free <= most)
    fits &= characters(is_repeated) <= _MOST_REPEATED * free
    documents = np.zeros(len(ids), _ROW)
    documents["id"], documents["document_id"], documents["length"] = ids, ids, free
    return np.random.default_rng(seed).permutation(documents[fits])


def sentences_in(document_ids: Sequence[int]) -> Iterator[Candidate]:
    """Document after document, each from its beginning."""
    for some in chunks(document_ids, _DOCUMENTS_AT_ONCE):
        place = {pk: index for index, pk in enumerate(some)}
        rows = parts_of(some).values_list("pk", whole_id())
        parts = {pk: (place[whole], index) for index, (pk, whole) in enumerate(rows)}
        live = Sentence.objects.filter(document__in=rows.order_by().values("pk"), retired=False)
        sentences = map(Candidate._make, live.order_by("start").values_list(*Candidate._fields))
        yield from sorted(sentences, key=lambda sentence: parts[sentence.document_id])


def _all_sentences(project: Project) -> Candidates:
    """By id. With a join, or as objects, a corpus of millions would take ten times as long."""
    parts, live = [np.empty(0, _ROW)], in_use(project, Sentence.objects.filter(retired=False))
    for block_ids in chunks(blocks_of(project).values_list("pk", flat=True), _BLOCKS_AT_ONCE):
        sentences = live.filter(block__in=block_ids)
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
