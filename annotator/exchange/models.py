from typing import Any

from django.db import models
from django.utils import timezone

from annotator.common.messages import json_with_messages
from annotator.jobs.models import Job
from annotator.projects.models import Project


class ExportFile(models.Model):
    """A finished export. Its address and its folder carry the id of its job."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    job = models.OneToOneField(Job, models.CASCADE, related_name="export")
    format = models.CharField(max_length=30)
    bytes = models.PositiveBigIntegerField()
    by_person = models.PositiveIntegerField()
    by_model = models.PositiveIntegerField()
    notes = json_with_messages(default=list)
    estimate = models.JSONField(null=True, help_text="Of its F, with the range.")
    title = models.CharField(max_length=100, blank=True, help_text="What a person has named it.")
    kept = models.BooleanField(default=False, help_text="A person has named or downloaded it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-job_id"]

    @property
    def filters(self) -> dict[str, Any]:
        return self.job.params.get("filters", {})

    @property
    def url(self) -> str:
        # Not by `reverse`, which would load every page's code into the worker.
        return f"/api/v1/projects/{self.project_id}/exports/{self.job_id}/file/"
