"""How much each batch and each set holds, from the tallies."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Count, QuerySet, Sum

from annotator.annotation import counting, tallies
from annotator.annotation.models import Batch, Item, Purpose
from annotator.corpus.models import Sentence
from annotator.corpus.selectors import withdrawn_parts
from annotator.projects.models import Project


class BatchSize(NamedTuple):
    """The counts are by status."""

    batch: Batch
    sentences: Counter[str]
    characters: Counter[str]


def settled(by_status: Counter[str]) -> int:
    return sum(by_status[status] for status in Item.SETTLED)


def in_review(by_status: Counter[str]) -> int:
    return sum(by_status[status] for status in Item.IN_REVIEW)


def batch_sizes(project: Project) -> list[BatchSize]:
    """Of the published batches that hold anything, by number."""
    sentences = tallies.read(project.pk, counting.SENTENCES)
    characters = tallies.read(project.pk, counting.CHARACTERS)
    return [
        BatchSize(batch, sentences[str(batch.pk)], characters[str(batch.pk)])
        for batch in project.batches.exclude(number=None).order_by("number", "pk")
        if sentences[str(batch.pk)].total()
    ]


def withdrawn_items(project: Project) -> QuerySet[Item]:
    sentences = Sentence.objects.filter(document__in=withdrawn_parts(project).values("pk"))
    return Item.objects.filter(sentence__in=sentences.values("pk"))


def sizes_in_use(project: Project) -> list[BatchSize]:
    """Without withdrawn documents, whose work the tallies go on counting."""
    sizes = {size.batch.pk: size for size in batch_sizes(project)}
    rows = withdrawn_items(project).values_list("batch", "status")
    for batch_id, status, count, characters in rows.annotate(Count("pk"), Sum("characters")):
        if size := sizes.get(batch_id):
            size.sentences[status] -= count
            size.characters[status] -= characters
    return list(sizes.values())


def of_set(sizes: Iterable[BatchSize], purpose: str) -> list[BatchSize]:
    return [size for size in sizes if size.batch.purpose == purpose]


def entity_counts(project: Project, purposes: Collection[str] = Purpose.values) -> Counter[str]:
    """The entities in settled sentences, by label."""
    total: Counter[str] = Counter()
    for by_label in tallies.read(project.pk, counting.ENTITIES, purposes).values():
        total.update(by_label)
    return total


def seed_sentences(project: Project) -> int:
    return sum(settled(size.sentences) for size in of_set(batch_sizes(project), Purpose.SEED))


def corrected_characters(project: Project) -> int:
    """Of the seeds, without those that came in files."""
    seeds = of_set(batch_sizes(project), Purpose.SEED)
    return sum(settled(size.characters) for size in seeds if size.batch.upload_id is None)
