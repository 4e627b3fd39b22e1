from typing import Any

from django.db import transaction
from django.dispatch import receiver

from annotator.annotation.batches import batch_changed
from annotator.annotation.models import Batch, Item, Purpose
from annotator.annotation.settling import item_settled
from annotator.projects.models import Project
from annotator.projects.services import project_created, settings_changed
from annotator.training import services
from annotator.training.models import System, TrainingTrigger
from models_engine.loading import UNTRAINED


@receiver(project_created)
def add_baselines(project: Project, **_: Any) -> None:
    TrainingTrigger.objects.create(project=project)
    for name in UNTRAINED:
        project.systems.create(kind=System.Kind.BASELINE, name=name)


@receiver(settings_changed)
def follow_live_policy(project: Project, before: dict[str, Any], **_: Any) -> None:
    if before.get("live_policy", project.live_policy) != project.live_policy:
        services.refresh_highlights(project=project, user=None)


@receiver(item_settled)
def follow_correction(project: Project, item: Item, newly: bool, **_: Any) -> None:
    # After the commit, and robustly: nothing here may cost a student their submission.
    if item.batch.purpose != Purpose.SEED:
        transaction.on_commit(lambda: services.rescore(project=project), robust=True)
    elif newly:
        transaction.on_commit(
            lambda: services.count_corrections(project=project, characters=item.characters),
            robust=True,
        )


@receiver(batch_changed)
def follow_imported_labels(batch: Batch, **_: Any) -> None:
    if batch.number is None:
        # The learning curve's models have learnt from sets that no longer exist.
        batch.project.systems.filter(kind=System.Kind.SHARE).delete()
    services.rescore(project=batch.project)
