from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotator.annotation import counting, tallies
from annotator.annotation.assigning import release_work
from annotator.annotation.batches import batch_changed
from annotator.annotation.jobs import Resettle, select_again
from annotator.annotation.models import Batch, Item, deleting_items
from annotator.annotation.settling import item_settled
from annotator.jobs.services import enqueue
from annotator.projects.models import Membership, Project
from annotator.projects.people import member_changed
from annotator.tagging.services import model_went_live
from models_engine.messages import Message
from models_engine.method.selection import SELECTED

_SENTENCES_BETWEEN_ROUNDS = 1_000


@receiver(post_save, sender=Item)
def count_new_item(instance: Item, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        tallies.add(instance.batch.project_id, counting.of_item(instance))


@receiver(deleting_items)
def discount_deleted_items(items: QuerySet[Item], **_: Any) -> None:
    counted = items.filter(batch__number__isnull=False)
    for project_id in counted.values_list("batch__project", flat=True).distinct():
        tallies.add(project_id, -counting.of_items(counted.filter(batch__project=project_id)))


@receiver(batch_changed)
def discount_withdrawn_batch(batch: Batch, **_: Any) -> None:
    if batch.number is None:
        tallies.add(batch.project_id, -counting.of_items(batch.items.all()))


@receiver(member_changed)
def follow_member(membership: Membership, before: dict[str, Any], **_: Any) -> None:
    project = membership.project
    if not membership.active:
        release_work(project=project, user=membership.user)
    if before.get("left_out", membership.left_out) != membership.left_out:
        title = Message("Recount the work of %(login)s", login=membership.user.username)
        params = {"member": membership.pk}
        enqueue(Resettle, project=project, user=None, title=title, params=params, merge=True)


@receiver(model_went_live)
def follow_live_model(project: Project, **_: Any) -> None:
    select_again(project=project)


@receiver(item_settled)
def select_ahead_of_the_students(project: Project, item: Item, newly: bool, **_: Any) -> None:
    """Else, with no better model, a large batch would run on into its random part."""
    if newly and item.batch.strategy == SELECTED and item.pk % _SENTENCES_BETWEEN_ROUNDS == 0:
        transaction.on_commit(lambda: select_again(project=project), robust=True)
