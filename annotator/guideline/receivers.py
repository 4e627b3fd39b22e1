from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotator.guideline.models import Reading
from annotator.guideline.starter import starter_for
from annotator.guideline.versions import publish
from annotator.projects.models import Membership, Project
from annotator.projects.services import project_created


@receiver(project_created)
def start_the_guideline(project: Project, user: User | None, **_: Any) -> None:
    publish(project=project, user=user, markdown=starter_for(project.label_names()))


@receiver(post_save, sender=Membership)
def spare_newcomers_old_changes(instance: Membership, created: bool, **_: Any) -> None:
    if created:
        Reading.objects.create(membership=instance, version=instance.project.guideline_version)
