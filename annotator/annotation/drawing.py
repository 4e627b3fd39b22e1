"""Chooses the sentences of a new batch."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.annotation.models import Purpose
from annotator.annotation.selectors import items_of
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import documents_of, sentences_of
from annotator.projects.models import Project
from models_engine.messages import Refusal
from models_engine.method.selection import shuffled

DOMAIN = "domain"


class Candidate(NamedTuple):
    id: int
    length: int
    fingerprint: int
    document_id: int


def drawn_fingerprints(project: Project, purposes: Collection[str]) -> set[int]:
    items = items_of(project).filter(batch__purpose__in=purposes)
    return set(items.values_list("sentence__fingerprint", flat=True))


def undrawn(project: Project) -> QuerySet[Sentence]:
    return sentences_of(project).filter(item__isnull=True)


def shuffled_candidates(project: Project, purpose: str, seed: int) -> list[Candidate]:
    """In random order, without the text of other sets, and with repeated text last."""
    barred = drawn_fingerprints(project, set(Purpose.values) - {purpose})
    rows = undrawn(project).order_by("id").values_list(*Candidate._fields)
    candidates = [Candidate._make(row) for row in rows.iterator(20_000) if row[2] not in barred]
    seen = drawn_fingerprints(project, [purpose])
    return shuffled(candidates, attrgetter("fingerprint"), seen, seed)


def balanced(
    candidates: Sequence[Candidate], strata: dict[int, str], *, proportional: bool
) -> list[Candidate]:
    """Reorders so that every beginning holds each stratum equally, or in its corpus share."""
    totals: dict[str, int] = defaultdict(int)
    placed = []
    for candidate in candidates:
        stratum = strata[candidate.document_id]
        placed.append((totals[stratum] + candidate.length / 2, stratum, candidate))
        totals[stratum] += candidate.length
    placed.sort(key=lambda place: place[0] / totals[place[1]] if proportional else place[0])
    return [candidate for _, _, candidate in placed]


def strata_of(project: Project, keys: Sequence[str]) -> dict[int, str]:
    """By document id: its values for the metadata keys."""
    strata = {}
    unseen = set(keys) - {DOMAIN}
    for pk, domain, meta in documents_of(project).values_list("pk", DOMAIN, "meta").iterator():
        unseen.difference_update(meta)
        strata[pk] = json.dumps([domain if key == DOMAIN else meta.get(key) for key in keys])
    if unseen:
        raise Refusal("No document has the metadata “%(key)s”.", key=min(unseen))
    return strata
