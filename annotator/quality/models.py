from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotator.annotation.models import Item, Revision
from annotator.jobs.models import Job
from annotator.projects.label_fields import LabelField, SpanKeyField, SpansField
from annotator.projects.models import Project


class PairTally(models.Model):
    """Two people's answers to a sentence, compared for one label. `grading` keeps it current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pair_tallies")
    item = models.ForeignKey(Item, models.CASCADE, related_name="pair_tallies")
    purpose = models.CharField(max_length=10)
    first = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    second = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    label = LabelField(max_length=40, blank=True, help_text="Empty: outside entities.")
    spans = models.PositiveIntegerField()
    shared_spans = models.PositiveIntegerField()
    characters = models.PositiveIntegerField()
    shared_characters = models.PositiveIntegerField()


class Grade(models.Model):
    """An answer measured against an adjudication. `grading` keeps it current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="grades")
    item = models.ForeignKey(Item, models.CASCADE, related_name="grades")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    is_check = models.BooleanField()
    correct = models.PositiveIntegerField()
    predicted = models.PositiveIntegerField()
    gold = models.PositiveIntegerField()
    misread = models.BooleanField(help_text="An entity is missed, spurious or of the wrong type.")
    left_wrong = models.BooleanField(
        null=True, help_text="Wrong highlights were submitted unchanged. None if they were right."
    )
    passed_planted = models.BooleanField(null=True, help_text="None if no error was planted.")


class BoundarySlip(models.Model):
    """A boundary that the student put, of their own accord, elsewhere than the reviewer."""

    class Kind(models.TextChoices):
        STARTS_EARLY = "starts_early"
        STARTS_LATE = "starts_late"
        ENDS_EARLY = "ends_early"
        ENDS_LATE = "ends_late"

    grade = models.ForeignKey(Grade, models.CASCADE, related_name="slips")
    kind = models.CharField(max_length=12, choices=Kind)
    label = LabelField(max_length=40)
    text = models.CharField(max_length=200, help_text="What was taken in or left out.")
    given = models.CharField(max_length=200)
    right = models.CharField(max_length=200)


class PlantedError(models.Model):
    """The highlight that was spoilt in a student's check item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="planted_errors")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    right = SpanKeyField(help_text="Start, end and label.")
    wrong = SpanKeyField(null=True, help_text="What was shown for it; None for nothing.")


class Feedback(models.Model):
    """What a reviewer changed in a student's answer. `grading` keeps it current."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="feedback", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="feedback")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    answer = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    final = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["-final_id"]
        indexes = [models.Index(fields=["project", "user"], name="feedback_by_user")]


class Report(models.Model):
    """A finished consistency report. Its job has written its variations and doubts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    job = models.OneToOneField(Job, models.CASCADE, related_name="report")
    sentences = models.PositiveIntegerField()
    folds = models.PositiveSmallIntegerField(help_text="0 if no model has judged the seeds.")
    created_at = models.DateTimeField(default=timezone.now)


class Variation(models.Model):
    """A string that a consistency report found tagged in several ways."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="variations")
    text = models.TextField()
    ways = SpansField()

    class Meta:
        ordering = ["id"]


class Doubt(models.Model):
    """A stretch of a correction that a model, trained without it, reads otherwise."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="doubts")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="doubts")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    preferred = SpansField()
    strength = models.FloatField()
    left_as_shown = models.BooleanField(help_text="Likelier an oversight than a deliberate change.")

    class Meta:
        ordering = ["-left_as_shown", "-strength", "id"]
