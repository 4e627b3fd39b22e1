"""What items and assignments add to the tallies. Items count while their batch is published.

A migration uses this too, so it reads nothing of a row but its fields.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from annotator.annotation.models import Assignment, Item, Mention, Purpose
from annotator.annotation.tallies import Tallies

SENTENCES = "sentences"
"""By batch: its sentences of each status."""
CHARACTERS = "characters"
"""By batch: its characters of each status."""
DOMAIN = "domain"
"""By domain: the settled `characters`."""
DOCUMENT = "document"
"""By part of a document: the settled `characters`."""
ENTITIES = "entities"
"""By purpose: the settled entities of each label."""
NAME = "name"
"""By string: how often it has each label in the seed set."""
MEMBER = "member"
"""By user: what they have finished."""
DAY = "day"
"""The same by `day_key`."""
EFFORT = "effort"
"""By batch: the time spent on it."""


def day_key(user_id: int, day: date) -> str:
    return f"{user_id} {day}"


def of_item(item: Item, mentions: Iterable[Mention] = ()) -> Tallies:
    tallies = Tallies()
    if item.batch.number is not None:
        _count_items(tallies, item.batch_id, item.status, 1, item.characters)
        if item.status in Item.SETTLED:
            tallies.count(DOMAIN, item.domain, {"characters": item.characters})
            tallies.count(DOCUMENT, item.sentence.document_id, {"characters": item.characters})
        for mention in mentions:
            _count_mentions(tallies, item.batch.purpose, mention.text, mention.label, 1)
    return tallies


def of_items(items: QuerySet[Any]) -> Tallies:
    """Whether their batches are published or not."""
    tallies, size = Tallies(), Sum("characters")
    for row in items.values_list("batch", "status").annotate(count=Count("*"), size=size):
        _count_items(tallies, *row)
    settled = items.filter(status__in=Item.SETTLED)
    for domain, characters in settled.values_list("sentence__document__domain").annotate(size):
        tallies.count(DOMAIN, domain, {"characters": characters})
    for part_id, characters in settled.values_list("sentence__document").annotate(size):
        tallies.count(DOCUMENT, part_id, {"characters": characters})
    names = settled.values_list("batch__purpose", "mentions__text", "mentions__label")
    for purpose, text, label, count in names.annotate(Count("mentions")):
        if count:
            _count_mentions(tallies, purpose, text, label, count)
    return tallies


def _count_items(tallies: Tallies, batch_id: int, status: str, count: int, size: int) -> None:
    tallies.count(SENTENCES, batch_id, {status: count})
    tallies.count(CHARACTERS, batch_id, {status: size})


def _count_mentions(tallies: Tallies, purpose: str, text: str, label: str, count: int) -> None:
    tallies.count(ENTITIES, purpose, {label: count})
    if purpose == Purpose.SEED:
        tallies.count(NAME, text, {label: count})


def of_assignments(assignments: Iterable[Assignment]) -> Tallies:
    tallies = Tallies()
    for assignment in assignments:
        if assignment.finished_at is None:
            continue
        item, ms = assignment.item, assignment.active_ms
        timed = item.characters if ms else 0
        work, effort = {"skipped": 1, "skipping_ms": ms}, {"all_ms": ms}
        if assignment.state == Assignment.State.SUBMITTED:
            work = {"sentences": 1, "characters": item.characters, "timed": timed, "ms": ms}
            if not assignment.is_check:
                effort |= {"answer_ms": ms, "submitted": item.characters}
                effort |= {"timed": timed, "timed_answers": int(ms > 0)}
        day = timezone.localdate(assignment.finished_at)
        tallies.count(MEMBER, assignment.user_id, work)
        tallies.count(DAY, day_key(assignment.user_id, day), work)
        tallies.count(EFFORT, item.batch_id, effort)
    return tallies


def recount(items: QuerySet[Any], assignments: QuerySet[Any]) -> Tallies:
    """All of a project's tallies of the kinds above, from all its items and assignments."""
    work = assignments.select_related("item").defer("shown", "hints").iterator()
    return of_items(items.filter(batch__number__isnull=False)) + of_assignments(work)
