from django.contrib.auth.models import User
from django.db import models

from annotator.projects.models import Project


class Release(models.Model):
    """Never changed once stored. Its zip is written once, and served as it is."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=100)
    path = models.CharField(max_length=100, help_text="The zip, under the home folder.")
    bytes = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)
    facts = models.JSONField(help_text="All that its card says, as in its release.json.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="release_once")]

    @property
    def url(self) -> str:
        return f"/api/v1/projects/{self.project_id}/releases/{self.pk}/file/"
