from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save
from django.dispatch import receiver

from annotator.projects.models import Project, Role


@receiver(post_save, sender=User)
def give_demo_to_new_administrator(instance: User, created: bool, **_: Any) -> None:
    if created and instance.is_superuser:
        for project in Project.objects.filter(is_demo=True):
            project.memberships.create(user=instance, role=Role.SUPERVISOR)
