"""Mixes sentences with a known answer into a student's work, some with a spoilt highlight."""

import random
from collections.abc import Sequence

from django.db.models import Exists, Max, Min, OuterRef, QuerySet

from annotator.annotation.assigning import Offers
from annotator.annotation.highlighting import Highlighters
from annotator.annotation.life import annotators
from annotator.annotation.models import Assignment, Item, Revision, Vacancy
from annotator.annotation.splits import teaching_items
from annotator.projects.models import Membership, Project, Role
from models_engine.text.spans import INNER, Span, fitting, in_text_order, spans_to_json

PLANTED_SHARE = 0.5

dice: random.Random = random.SystemRandom()


def known_answers(project: Project) -> QuerySet[Item]:
    """Seeds that a reviewer has decided, and that nobody has questioned or queued since."""
    decided = Revision.objects.filter(
        item=OuterRef("pk"), pass_number=OuterRef("pass_number"), kind=Revision.Kind.ADJUDICATION
    )
    seeds = teaching_items(project)
    return seeds.filter(Exists(decided), status=Item.Status.ADJUDICATED, blind=False)


def _unseen(membership: Membership) -> QuerySet[Item]:
    return known_answers(membership.project).filter(
        ~Exists(Assignment.objects.filter(item=OuterRef("pk"), user=membership.user_id)),
        ~Exists(Revision.objects.filter(item=OuterRef("pk"), author=membership.user_id)),
    )


def without_checks(project: Project) -> list[Membership]:
    """The students who are meant to get check items, and for whom none is left."""
    if not project.check_share:
        return []
    students = annotators(project).filter(role=Role.STUDENT).select_related("user")
    return [student for student in students if not _unseen(student).exists()]


def mix_in(membership: Membership, work: Offers) -> Offers:
    """Replaces some of the work; what is replaced stays in the queue.

    A check stands only where an ordinary sentence would. Among blind or returned ones, or once
    the queue is empty, it would give itself away.
    """
    project = membership.project
    places = [
        place
        for place, (vacancy, _) in enumerate(work)
        if vacancy.priority == Vacancy.Priority.SEED and dice.random() < project.check_share
    ]
    if not places or membership.reviews:
        return work
    items = _lock_unseen(membership, len(places), [vacancy.item_id for vacancy, _ in work])
    if not items:
        return work
    highlighters = Highlighters(project)
    highlights = highlighters.unread([item.sentence for item in items])
    dice.shuffle(places)
    for place, item, (spans, source) in zip(places, items, highlights, strict=False):
        if dice.random() < PLANTED_SHARE:
            spans = _plant_error(membership, item, spans, sorted(highlighters.in_force - {INNER}))
        vacancy = item.vacancies.create(
            project=project, priority=Vacancy.Priority.SEED, reserved_for=membership.user
        )
        work[place] = (
            vacancy,
            Assignment(
                project=project,
                item=item,
                user=membership.user,
                pass_number=item.pass_number,
                is_check=True,
                shown=spans_to_json(spans),
                shown_source=source,
                labels=highlighters.in_force,
            ),
        )
    return work


def _lock_unseen(membership: Membership, count: int, offered: Sequence[int]) -> list[Item]:
    unseen = _unseen(membership).exclude(pk__in=offered).order_by("pk")
    locked = unseen.select_for_update(skip_locked=True, of=["self"], no_key=True)
    detailed = locked.select_related("sentence", "current")
    # From a random place on, and round to it again, so that only a few rows are read.
    ruled = Item.objects.filter(status=Item.Status.ADJUDICATED)
    ids = ruled.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    place = dice.randint(ids["first"], ids["last"])
    items = list(detailed.filter(pk__gte=place)[:count])
    return items + list(detailed.filter(pk__lt=place)[: count - len(items)])


def _plant_error(
    membership: Membership, item: Item, spans: list[Span], labels: Sequence[str]
) -> list[Span]:
    """Spoils one of the highlights that are right. It keeps its confidence, so looks no odder."""
    assert item.current
    answer = {span.key for span in item.current.tags}
    if not (right := [span for span in spans if span.key in answer]):
        return spans
    victim = dice.choice(right)
    others = [span for span in spans if span != victim]
    retyped = [victim._replace(label=label) for label in labels if label != victim.label]
    nested = membership.project.nested
    kinds: list[Sequence[Span | None]] = [[None]]
    for options in (retyped, _shifted(victim, item)):
        # In a nested sentence, a spoilt span could be another right one.
        wrongs = (span for span in options if span.key not in answer)
        kinds.append(fitting(wrongs, others, nested=nested))
    wrong = dice.choice(dice.choice([options for options in kinds if options]))
    item.planted_errors.create(user=membership.user, right=victim.key, wrong=wrong and wrong.key)
    return in_text_order([*others, wrong]) if wrong else others


def _shifted(span: Span, item: Item) -> list[Span]:
    """With one boundary moved by a character, as a model might: never onto punctuation."""
    text = item.sentence.text
    moved = [
        span._replace(start=span.start + left, end=span.end + right)
        for left, right in ((-1, 0), (1, 0), (0, -1), (0, 1))
    ]
    return [
        option
        for option in moved
        if 0 <= option.start < option.end <= len(text)
        and (text[option.start] + text[option.end - 1]).isalnum()
    ]
