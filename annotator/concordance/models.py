from django.contrib.auth.models import User
from django.db import models

from annotator.annotation.models import Revision, SpanFix
from annotator.common.messages import json_with_messages
from annotator.projects.models import Project


class Fix(models.Model):
    """One change to many occurrences, kept so that it can be undone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="fixes")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    title = json_with_messages()
    note = models.TextField(blank=True)
    summary = models.JSONField()
    revisions = models.ManyToManyField(Revision, related_name="fixes")
    span_fixes = models.ManyToManyField(SpanFix, related_name="fixes")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)
    kept = models.PositiveIntegerField(
        default=0, help_text="Sentences in which later work stayed when it was undone."
    )

    class Meta:
        ordering = ["-id"]
