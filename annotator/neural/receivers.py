from typing import Any

from django.db import transaction
from django.dispatch import receiver

from annotator.annotation.batches import queue_changed
from annotator.annotation.models import Item
from annotator.annotation.settling import item_settled
from annotator.neural import services
from annotator.neural.repeating import turn_ended
from annotator.projects.models import Project
from annotator.training.publishing import scores_changed

_SENTENCES_BETWEEN_LOOKS = 25


@receiver(scores_changed)
def follow_scores(project: Project, **_: Any) -> None:
    services.follow_scores(project=project)


@receiver(turn_ended)
def go_on_with_the_round(project: Project, **_: Any) -> None:
    services.read_ahead(project=project)
    services.advance(project=project)


@receiver(queue_changed)
def follow_queue(project: Project, **_: Any) -> None:
    transaction.on_commit(lambda: services.read_ahead(project=project), robust=True)


@receiver(item_settled)
def stay_ahead_of_the_students(project: Project, item: Item, **_: Any) -> None:
    if item.pk % _SENTENCES_BETWEEN_LOOKS == 0:
        follow_queue(project)
