"""How right the corpus would be if it were exported now, and what labour that saves."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import F, QuerySet, Sum

from annotator.annotation import counting, tallies
from annotator.annotation.models import Item
from annotator.annotation.sizes import entity_counts, withdrawn_items
from annotator.annotation.splits import in_use, teaching_items
from annotator.annotation.tags import Place, TagReader
from annotator.corpus.models import Document, Sentence
from annotator.corpus.selectors import blocks_of
from annotator.planning.effort import Effort
from annotator.planning.judging import Sample
from annotator.projects.models import Project
from models_engine.scoring.counts import Counts, score
from models_engine.scoring.weighting import ByPeople, Tagged, estimate_corpus
from models_engine.text.spans import INNER, spans_from_json

_MOST_BLOCKS, MOST_SENTENCES = 50, 6_000
_MOST_UNJUDGED_SHARE = 0.02


def corpus_accuracy(project: Project) -> dict[str, Any] | None:
    """None while no corrected text can stand for the machine-tagged text, or there is none."""
    reader = TagReader(project)
    sample = Sample(project, reader.machine.layer)
    if not sample.sources:
        return None
    corpus = list(_machine_tagged(project, reader))
    by_people = corrections_by_people(project, sample.labels)
    return accuracy_of(project, sample, corpus, _machine_characters(project), by_people)


def accuracy_of(
    project: Project,
    sample: Sample,
    corpus: Sequence[Tagged],
    characters: Mapping[str, float],
    by_people: ByPeople,
) -> dict[str, Any] | None:
    """`corpus` stands for machine-tagged text that has so many `characters` in each domain."""
    judged = [
        sample.comparable(one._replace(spans=[s for s in one.spans if s.label in sample.labels]))
        for one in corpus
        if one.source in sample.sources
    ]
    if len(judged) < (1 - _MOST_UNJUDGED_SHARE) * len(corpus):
        return None  # As when the export would hold suggestions of which the sample has none.
    estimate = estimate_corpus(judged, characters, sample.checked, by_people)
    if estimate is None:
        return None
    return {
        **estimate.whole._asdict(),
        "machine_tagged": estimate.machine._asdict(),
        "sources": sorted({tagged.source for tagged in judged}),
        "on": max(sample.sentences, key=sample.sentences.__getitem__),
        "sentences": sample.sentences.total(),
        "imported": sample.has_imported,
        "labels_left_out": sorted(project.in_force() - sample.labels - {INNER}),
        "unsampled_share": estimate.unsampled_share,
    }


def labour(*, corpus: int, corrected: int, effort: Effort) -> dict[str, Any]:
    """`corrected` counts the dev and test sets too."""
    left, pace = max(corpus - corrected, 0), effort.pace
    return {
        "corpus_characters": corpus,
        "corrected_characters": corrected,
        "saved_share": left / corpus if corpus else None,
        "hours_spent": effort.hours,
        "hours_saved": left / pace if pace else None,
        "characters_per_hour": pace,
    }


def _machine_tagged(project: Project, reader: TagReader) -> Iterator[Tagged]:
    """Sentences that nobody has read, from all over the corpus, as an export would give them."""
    blocks = list(blocks_of(project).values_list("pk", "size"))
    blocks = blocks[:: math.ceil(len(blocks) / _MOST_BLOCKS)]
    one_in = math.ceil(sum(size for _, size in blocks) / MOST_SENTENCES)
    sentences = in_use(project, Sentence.objects.filter(retired=False, item__current=None))
    sentences = sentences.alias(lot=F("id") % one_in).filter(lot=0)
    for block_id, _ in blocks:
        rows = sentences.filter(block=block_id).values_list(
            "pk", "slot", "document__domain", "length"
        )
        places = [(Place(pk, block_id, slot), None) for pk, slot, _, _ in rows]
        for (*_, domain, length), tags in zip(rows, reader.read(places), strict=True):
            yield Tagged(tags.source, domain, length, tags.spans)


def corrections_by_people(project: Project, labels: frozenset[str]) -> ByPeople:
    """The corrections are those of sentences that one person alone has read, with highlights."""
    alone = teaching_items(project).filter(
        status=Item.Status.CORRECTED, copies=1, blind=False, current__assignment__isnull=False
    )
    count = alone.count()
    some = alone.alias(lot=F("id") % (count // MOST_SENTENCES + 1)).filter(lot=0)
    rows = list(some.values_list("current__spans", "current__assignment__shown"))
    by_label = score(*([spans_from_json(row[side]) for row in rows] for side in (0, 1))).by_label
    shown = sum((by_label[label] for label in labels & by_label.keys()), Counts())
    scale, entities = count / max(len(rows), 1), entity_counts(project)
    entities.subtract(_withdrawn_work(project).values_list("mentions__label", flat=True))
    return ByPeople(
        entities=sum(entities[label] for label in labels),
        removed=scale * (shown.predicted - shown.correct),
        added=scale * (shown.gold - shown.correct),
    )


def _machine_characters(project: Project) -> dict[str, float]:
    """By domain."""
    sizes: Counter[str] = Counter()
    for upload in project.uploads.filter(published=True):
        sizes.update(_domain_sizes(upload.pk, upload.created_at, upload.characters, upload.edits))
    for domain, settled in tallies.read(project.pk, counting.DOMAIN).items():
        sizes[domain] -= settled["characters"]
    sizes.update(
        dict(
            _withdrawn_work(project)
            .values_list("sentence__document__domain")
            .annotate(Sum("characters"))
        )
    )
    return {domain: size for domain, size in sizes.items() if size > 0}


def _withdrawn_work(project: Project) -> QuerySet[Item]:
    return withdrawn_items(project).filter(status__in=Item.SETTLED, batch__number__isnull=False)


@lru_cache(maxsize=4096)
def _domain_sizes(upload_id: int, *state: datetime | int) -> dict[str, int]:
    """This reads all the upload's rows, so once for each `state`. A date tells reused ids apart."""
    documents = Document.objects.filter(upload_id=upload_id, withdrawn=False)
    return dict(documents.values_list("domain").annotate(size=Sum("characters")))
