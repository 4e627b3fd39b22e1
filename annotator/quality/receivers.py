from collections.abc import Sequence
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from annotator.annotation.assigning import work_chosen
from annotator.annotation.models import Assignment, Item, Revision, Slot
from annotator.annotation.settling import item_revised
from annotator.projects.models import Membership, Project
from annotator.quality import carrying, checks, grading


@receiver(work_chosen)
def mix_in_checks(membership: Membership, work: list[tuple[Slot, Assignment]], **_: Any) -> None:
    checks.mix_in(membership, work)


@receiver(item_revised)
def keep_grades(project: Project, item: Item, revisions: Sequence[Revision], **_: Any) -> None:
    grading.regrade(project, item, revisions)


@receiver(post_save, sender=Revision)
def follow_late_answer(instance: Revision, created: bool, **_: Any) -> None:
    is_answer = created and instance.kind == Revision.Kind.ANSWER and not instance.conflict
    if is_answer and instance.item.status == Item.Status.RETIRED:
        carrying.forward_late_answer(instance)
