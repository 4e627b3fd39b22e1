from django.contrib.auth.models import User
from django.db import models

from annotator.common.messages import json_with_messages
from annotator.corpus.models import Document
from annotator.projects.label_fields import LabelField, SpansField
from annotator.projects.models import Project

LONGEST_NAME = 200
LONGEST_REF = 500
OPENING = 2


class Entity(models.Model):
    """Removed, never deleted, so that every change can be undone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="entities", db_index=False)
    name = models.CharField(max_length=LONGEST_NAME)
    label = LabelField(max_length=40)
    homonym = models.PositiveIntegerField(help_text="Counts those of one name and label, from 1.")
    ref = models.CharField(max_length=LONGEST_REF, blank=True)
    ref_key = models.CharField(max_length=LONGEST_REF, blank=True, help_text="As it is compared.")
    note = models.TextField(blank=True)
    removed = models.BooleanField(default=False)
    merged_into = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="absorbed",
        help_text="What pointed to this one now means that one.",
    )

    class Meta:
        indexes = [
            models.Index(fields=["project", "removed", "name"]),
            models.Index(fields=["project", "ref_key"]),
        ]


class Alias(models.Model):
    """A string that may name the entity. Its own name is one too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="aliases", db_index=False)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="aliases")
    text = models.CharField(max_length=LONGEST_NAME)
    folded = models.CharField(max_length=LONGEST_NAME)
    opening = models.CharField(max_length=OPENING, help_text="The start of `folded`.")
    highlights = models.BooleanField(
        default=True, help_text="False if it is known from dev and test answers alone."
    )

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["project", "folded"]),
            models.Index(fields=["project", "opening"]),
        ]


class Link(models.Model):
    """A person's word on whom a name means, in one place or throughout a document."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="links")
    document = models.ForeignKey(
        Document, models.CASCADE, related_name="links", help_text="With a start, the part."
    )
    start = models.PositiveIntegerField(
        null=True, help_text="In the part, so that it outlasts a mended split. None: everywhere."
    )
    text = models.CharField(max_length=LONGEST_NAME)
    label = LabelField(max_length=40)
    entity = models.ForeignKey(
        Entity, models.CASCADE, null=True, related_name="links", help_text="None: none that fits."
    )
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    by_reviewer = models.BooleanField()
    withdrawn = models.BooleanField(default=False, help_text="Replaced, or taken back.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]


class Change(models.Model):
    """One act on the register, kept so that it can be undone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="entity_changes")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    title = json_with_messages()
    path = models.CharField(max_length=100, blank=True, help_text="The register that it imports.")
    moved_links = models.JSONField(
        default=list, help_text="Each link's id, and its former entity's."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]


class FormerState(models.Model):
    change = models.ForeignKey(Change, models.CASCADE, related_name="states")
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="+")
    state = SpansField(null=True, help_text="None if the change created it.")
