"""Administrators get the demo, however their account is made: Django's commands make some."""

from typing import Any

from django.contrib.auth.models import User

from annotator.projects.models import Project, Role


def give_demo_to_new_administrator(instance: User, created: bool, **_: Any) -> None:
    if created and instance.is_superuser:
        for project in Project.objects.filter(is_demo=True):
            project.admit(instance, role=Role.SUPERVISOR)
