from django.contrib.auth.models import User
from django.db import models

from annotator.annotation.models import Assignment
from annotator.common import phrases
from annotator.corpus.models import Sentence
from annotator.guideline.starter import own_lines
from annotator.jobs.models import Job
from annotator.projects.label_fields import LabelField
from annotator.projects.models import Project


class GuidelineVersion(models.Model):
    """Never changed once stored: revisions name the version that they were made under."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guideline_versions")
    number = models.PositiveIntegerField()
    markdown = models.TextField()
    summary = models.CharField(max_length=300, blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="guideline_version_once")
        ]

    @property
    def text(self) -> str:
        """The Markdown, with the product's own lines in the reader's language."""
        return own_lines().for_reader(self.markdown)

    @property
    def shown_summary(self) -> str:
        return phrases.notes().for_reader(self.summary)


class Ruling(models.Model):
    """A version that adds one rule, with what is needed to find the work that it touches."""

    version = models.OneToOneField(GuidelineVersion, models.CASCADE, related_name="ruling")
    rule = models.TextField()
    text = models.CharField(max_length=200, blank=True, help_text="The string that it is about.")
    example = models.TextField(blank=True, help_text="In brackets.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")


class RulingChoice(models.Model):
    """A sentence, or a kind of difference, that was ticked or unticked for queuing."""

    ruling = models.ForeignKey(Ruling, models.CASCADE, related_name="choices")
    sentence = models.ForeignKey(Sentence, models.CASCADE, null=True, related_name="+")
    kind = models.TextField(blank=True, help_text="Its key, where no sentence is meant.")
    ticked = models.BooleanField()


class Question(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="questions")
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="questions")
    question_id = models.CharField(max_length=64, blank=True, help_text="Chosen by the client.")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    label = LabelField(max_length=40, blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    answer = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)
    ruling = models.ForeignKey(Ruling, models.PROTECT, null=True, related_name="questions")
    answer_seen = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    @property
    def sentence(self) -> str:
        return self.assignment.item.sentence.text

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]
