"""Lets the models and their scores follow people's work."""

from collections.abc import Collection

from django.db import transaction

from annotator.annotation.models import Purpose
from annotator.projects.models import Project
from annotator.training import services as training
from annotator.training.desk_training import train_desk_model_if_due


def follow_changed_tags(project: Project, purposes: Collection[str] = Purpose.values) -> None:
    """After the commit, and robustly: nothing here may cost anyone their work."""

    def follow() -> None:
        if Purpose.SEED in purposes:
            train_desk_model_if_due(project=project)
            training.train_if_due(project=project)
        if set(purposes) - {Purpose.SEED}:
            training.rescore(project=project)

    transaction.on_commit(follow, robust=True)
