"""What waits for a reviewer, and what reviewers have changed."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotation.assigning import unreachable_items
from annotator.annotation.models import Flag, Item, Purpose
from annotator.annotation.sizes import in_review, sizes_in_use
from annotator.annotation.splits import in_use, items_of
from annotator.projects.models import Project
from annotator.quality.models import Feedback


def disputes(project: Project, purpose: str = "") -> QuerySet[Item]:
    items = in_use(project, items_of(project), "sentence")
    disputed = items.filter(status__in=Item.IN_REVIEW).order_by("id")
    return disputed.filter(batch__purpose=purpose) if purpose else disputed


def next_dispute(project: Project, purpose: str, *, after: int) -> int | None:
    """The sentence of the dispute that follows an item, starting over at the end."""
    others = disputes(project, purpose).exclude(pk=after).values_list("sentence_id", flat=True)
    return others.filter(pk__gt=after).first() or others.first()


def all_flags(project: Project) -> QuerySet[Flag]:
    return project.flags.order_by("-id")


def open_flags(project: Project) -> QuerySet[Flag]:
    """Those that report a fault, carry a note, doubt an answer or leave their sentence without."""
    unanswered = Q(assignment__item__status=Item.Status.SKIPPED)
    return in_use(project, all_flags(project), "assignment__item__sentence").filter(
        unanswered | Q(reason__in=Flag.FAULTS) | ~Q(note="") | Q(assignment__latest__isnull=False),
        assignment__item__sentence__retired=False,
        closed=False,
    )


def dispute_counts(project: Project) -> dict[str, int]:
    by_set = dict.fromkeys(Purpose.values, 0)
    for batch, sentences, _ in sizes_in_use(project):
        by_set[batch.purpose] += in_review(sentences)
    return by_set


def own_flags(project: Project, user: User) -> QuerySet[Flag]:
    """With `is_waiting`, while it is on the reviewers' list."""
    waiting = open_flags(project).filter(pk=OuterRef("pk"))
    own = all_flags(project).filter(assignment__user=user).annotate(is_waiting=Exists(waiting))
    return own.select_related("assignment__item__sentence", "answered_by")


def review_counts(project: Project) -> dict[str, Any]:
    by_set = dispute_counts(project)
    return {
        "disputed": sum(by_set.values()),
        "disputed_by_set": by_set,
        "flagged": open_flags(project).count(),
        "unreachable": unreachable_items(project).count(),
    }


def feedback_for(project: Project, user: User) -> QuerySet[Feedback]:
    own = project.feedback.filter(user=user)
    return own.select_related("item__sentence", "answer", "final", "reviewer")
