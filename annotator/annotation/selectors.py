"""Reading human work."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotator.annotation import counting, tallies
from annotator.annotation.fields import having
from annotator.annotation.models import Batch, Item, Mention, Purpose, Vacancy
from annotator.annotation.splits import in_use, items_in
from annotator.annotation.tags import as_record
from annotator.projects.models import Membership, Project
from models_engine.text.records import Record
from models_engine.text.spans import spans_from_json


class Labelled(NamedTuple):
    """A sentence with the tags that count."""

    sentence_id: int
    revision_id: int
    batch: int
    fingerprint: int
    domain: str
    document_id: int
    start: int
    strategy: str
    record: Record

    @property
    def place(self) -> tuple[int, int]:
        return self.document_id, self.start

    @property
    def drawn_with(self) -> tuple[int, ...]:
        """The same for all sentences that chance has picked together."""
        return (self.document_id,) if self.strategy == Batch.RANDOM_DOCUMENTS else self.place


def queue_of(project: Project) -> QuerySet[Vacancy]:
    """Of the published batches, for counting. Mostly these are all, and no item is read."""
    unpublished = list(project.batches.filter(number=None))
    vacancies = in_use(project, project.vacancies.all(), "item__sentence")
    return vacancies.exclude(item__batch__in=unpublished) if unpublished else vacancies


def labelled_sentences(project: Project, purpose: str) -> list[Labelled]:
    """The corrected and adjudicated sentences of a set, whether or not they are barred."""
    items = in_use(project, items_in(project, purpose), "sentence")
    return labelled(project, items.filter(status__in=Item.SETTLED))


def labelled(project: Project, items: QuerySet[Item]) -> list[Labelled]:
    """Items that have tags, read in one query."""
    labels = project.in_force()
    rows: Iterable[tuple[Any, ...]] = items.order_by("batch__number", "id").values_list(
        "sentence_id", "current_id", "batch__number", "sentence__fingerprint",
        "sentence__document__domain", "sentence__document_id", "sentence__start", "batch__strategy",
        "sentence__text", "current__spans", "current__labels",
    )  # fmt: skip
    return [
        Labelled._make([*facts, as_record(text, spans_from_json(spans), read, labels)])
        for *facts, text, spans, read in rows
    ]


def silence_about(labels: Iterable[str]) -> Q:
    """Finds the items whose tags were made while one of the labels was not in force."""
    return Q(current__isnull=False) & ~Q(*(having("current__labels", label) for label in labels))


def work_of(membership: Membership) -> Counter[str]:
    """What the member has finished."""
    user = str(membership.user_id)
    return tallies.read(membership.project_id, counting.MEMBER, [user])[user]


def team_tags(
    project: Project, texts: Collection[str], hidden_items: Collection[int] = ()
) -> dict[str, dict[str, int]]:
    """How often each string carries each label in the seed set."""
    counts = tallies.read(project.pk, counting.NAME, texts)
    if hidden_items:
        hidden = Mention.objects.filter(item__in=hidden_items, item__batch__purpose=Purpose.SEED)
        for text, label in hidden.values_list("text", "label"):
            counts[text][label] -= 1
    return {text: dict(+counts[text]) for text in texts}
