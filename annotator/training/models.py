from django.db import models

from annotator.common.messages import json_with_messages
from annotator.jobs.models import Job
from annotator.projects.label_fields import LabelChoicesField, ScoresField
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion


class FrozenSeeds(models.Model):
    """What a training run learnt from, so that its models can be made again.

    The sets of ids hold what was `added` and `removed` since the `base`; `frozen` reads them.
    Seeds are learnt in the order of their items' batches and ids.
    """

    job = models.OneToOneField(Job, models.CASCADE, related_name="frozen_seeds")
    base = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    seed_revisions = models.JSONField()
    dev_revisions = models.JSONField()
    learnt = models.JSONField(help_text="The fingerprints of the seeds that were not held out.")
    blocks = models.JSONField()
    word_lists = models.JSONField()
    labels = models.JSONField()
    sentences = models.PositiveIntegerField()
    characters = models.PositiveBigIntegerField()


class System(models.Model):
    """A row of the comparison table."""

    class Kind(models.TextChoices):
        BASELINE = "baseline"
        VERSION = "version"
        COMPONENT = "component"
        OUTSIDE = "outside"
        SHARE = "share"  # A point of the learning curve: scored, but in no table.

    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100)
    title = json_with_messages(null=True)
    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="systems")
    path = models.CharField(max_length=200, blank=True)
    weight = models.FloatField(null=True, help_text="A component's share in the interpolation.")
    predictions = models.JSONField(
        default=dict, help_text="Its spans by sentence id, so that it tags each sentence once."
    )
    label_map = LabelChoicesField(
        default=dict, help_text="What an outside system's own labels become."
    )
    scores = ScoresField(default=dict, help_text="By set: `dev`, `held-out` and `test`.")

    class Meta:
        ordering = ["id"]

    @property
    def is_slow(self) -> bool:
        """Only its own queue adds to its `predictions`, so they may lag behind the sets."""
        return self.version is not None and self.version.is_slow

    @property
    def is_brought(self) -> bool:
        return self.version is not None and self.version.is_brought


class TrainingTrigger(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="training_trigger")
    characters = models.PositiveBigIntegerField(
        default=0, help_text="What people had corrected when a run was last asked for."
    )
