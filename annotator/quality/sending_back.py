"""Has finished work read again: one student's, or all that is silent about something newer."""

from collections.abc import Collection
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.annotation.assigning import unreachable_items
from annotator.annotation.life import require_annotator
from annotator.annotation.models import Item, Mention, Purpose, Revision
from annotator.annotation.opinions import lineage
from annotator.annotation.requeuing import queue_again
from annotator.annotation.selectors import silence_about
from annotator.annotation.settling import History, histories, history_of
from annotator.annotation.splits import EVALUATION, items_in, items_of
from annotator.common.bulk import chunks
from annotator.common.messages import localised
from annotator.jobs.models import Job
from annotator.jobs.services import enqueue
from annotator.projects import naming
from annotator.projects.models import Label, Membership, Project
from annotator.quality.resettling import ItemsJob, ids_of
from models_engine.messages import Message, Refusal
from models_engine.text.spans import INNER


class Work(NamedTuple):
    """One student's answers, as far as the `reader` may be asked to read them again."""

    author: Membership
    reader: Membership
    since: date | None
    until: datetime

    def candidates(self) -> QuerySet[Item]:
        answered = self.author.user.revisions.filter(kind=Revision.Kind.ANSWER).values("item")
        items = items_of(self.author.project).filter(pk__in=answered, status=Item.Status.CORRECTED)
        if self.reader != self.author and not self.reader.reviews:
            items = items.exclude(batch__purpose__in=EVALUATION)
        return items

    def is_unconfirmed(self, history: History) -> bool:
        """It rests on the author's word alone. A bulk fix or an added label confirms nothing."""
        given = [lineage(opinion, history.revisions)[0] for opinion in history.opinions.all]
        own = [
            r
            for r in given
            if r.kind == Revision.Kind.ANSWER and r.author_id == self.author.user_id
        ]
        if not own or any(
            r not in own and not r.adds_labels and not own[0].adds_labels for r in given
        ):
            return False
        at = own[0].created_at
        return at <= self.until and timezone.localdate(at) >= (self.since or date.min)


def _check(work: Work) -> None:
    if work.author.left_out:
        raise Refusal(
            "%(name)s is left out, so that work is queued already.", name=work.author.name
        )
    require_annotator(work.reader)


def count_to_send_back(work: Work) -> int:
    _check(work)
    count = sum(
        work.is_unconfirmed(history)
        for chunk in chunks(work.candidates())
        for history in histories(work.author.project, chunk).values()
    )
    if not count:
        raise Refusal(
            "There is nothing to send back: of that time, no sentence rests on the answer of "
            "%(name)s alone.",
            name=work.author.name,
        )
    return count


def send_back(work: Work, *, user: User, note: str) -> Job:
    _check(work)
    params = {
        "author": work.author.pk,
        "reader": work.reader.pk,
        "note": note,
        "since": work.since and work.since.isoformat(),
    }
    title = Message("Send back the work of %(name)s", name=work.author.name)
    return enqueue(SendBack, project=work.author.project, user=user, title=title, params=params)


class SendBack(ItemsJob):
    name = "send-back"

    @cached_property
    def _work(self) -> Work:
        params, members = self.job.params, self.project.memberships
        since = date.fromisoformat(params["since"]) if params["since"] else None
        author, reader = members.get(pk=params["author"]), members.get(pk=params["reader"])
        return Work(author, reader, since, until=self.job.created_at)

    def item_ids(self) -> list[int]:
        return ids_of(self._work.candidates())

    def treat(self, item: Item) -> bool:
        work, note = self._work, self.job.params["note"]
        return (
            item.status == Item.Status.CORRECTED
            and work.is_unconfirmed(history_of(self.project, item))
            and queue_again(project=self.project, item_id=item.pk, note=note, reader=work.reader)
        )


def unasked_about(project: Project, label: str, purposes: Collection[str]) -> QuerySet[Item]:
    """Finished work that is silent about the label. A coming answer or adjudication will not be."""
    wanted = project.vacancies.filter(item=OuterRef("pk")).exclude(assignment__is_check=True)
    is_finished = ~Exists(wanted) | Q(pk__in=unreachable_items(project).values("pk"))
    unchecked = items_in(project, *purposes).filter(silence_about([label]))
    if label == INNER:  # Where there is no span, there is none to look inside.
        unchecked = unchecked.filter(Exists(Mention.objects.filter(item=OuterRef("pk"))))
    return unchecked.filter(is_finished, ~Q(status__in=Item.IN_REVIEW))


def unasked_by_set(project: Project, label: str) -> dict[str, int]:
    items = unasked_about(project, label, Purpose.values)
    return dict(items.values_list("batch__purpose").annotate(Count("pk")))


def late_labels(project: Project) -> dict[Label, dict[str, int]]:
    """For each label that has any, the sentences of each set that are `unasked_about`."""
    labels = list(project.labels.filter(archived=False))
    silent = items_of(project).filter(silence_about(label.name for label in labels))
    in_all = frozenset(label.name for label in labels).intersection(
        *silent.values_list("current__labels", flat=True).distinct()
    )
    found = {}
    for label in labels:
        if label.name not in in_all and (counts := unasked_by_set(project, label.name)):
            found[label] = counts
    return found


def ask_about_label(*, label: Label, user: User, sets: Collection[str]) -> Job:
    project = label.project
    if label.archived:
        raise Refusal("The label %(label)s is archived.", label=label.name)
    if not unasked_about(project, label.name, sets).exists():
        raise Refusal("No sentence is waiting to be checked for %(label)s.", label=label.name)
    now, shown = naming.active(), label.shown_title or label.name
    if now.never_reshaped([label.name]):
        note = Message(
            "The label %(label)s is new. Add it where it is missing; the other tags are checked.",
            label=shown,
        )
    else:
        note = Message(
            "What the label %(label)s covers has changed. Check it; the other tags are checked.",
            label=shown,
        )
    params = {"label": now.code(label.name), "sets": sorted(sets), "note": localised(note)}
    title = Message("Queue earlier work for the label %(label)s", label=label.name)
    return enqueue(AskAboutLabel, project=project, user=user, title=title, params=params)


def ask_about_inner_spans(*, project: Project, user: User, sets: Collection[str]) -> Job:
    if not (project.nested and unasked_about(project, INNER, sets).exists()):
        raise Refusal("No sentence is waiting to be checked for nested names.")
    note = Message(
        "Names may now nest. Add those inside or around the tagged ones, which are checked."
    )
    params = {"label": INNER, "sets": sorted(sets), "note": localised(note)}
    title = Message("Queue earlier work for nested names")
    return enqueue(AskAboutLabel, project=project, user=user, title=title, params=params)


class AskAboutLabel(ItemsJob):
    name = "ask-about-label"

    def item_ids(self) -> list[int]:
        params = self.job.params
        return ids_of(
            unasked_about(self.project, naming.active().name(params["label"]), params["sets"])
        )

    def treat(self, item: Item) -> bool:
        return queue_again(
            project=self.project, item_id=item.pk, note=self.job.params["note"], adds_labels=True
        )
