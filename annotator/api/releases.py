from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

from annotator.common.api import operation
from annotator.common.files import download
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.releases import services
from annotator.releases.jobs import BY_DOCUMENT, BY_SENTENCE
from annotator.releases.models import Release


def _optional(most: int, help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=most, allow_blank=True, default="", help_text=help_text)


class NewReleaseSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100, help_text="Such as `1.0`; once in a project.")
    title = _optional(200, "Of the dataset. By default the project's name.")
    description = _optional(5_000, "What it is for.")
    source_note = _optional(5_000, "Where the text is from, and on what terms.")
    authors = _optional(1_000, "Shown as typed, pseudonyms or not.")
    licence = _optional(1_000, "Such as `CC BY 4.0`.")
    citation = _optional(5_000, "By default made from the authors, the year and the title.")
    split_by = serializers.ChoiceField(
        [BY_DOCUMENT, BY_SENTENCE],
        default=BY_DOCUMENT,
        help_text="`sentence` keeps the project's dev and test sets whole, and may cut documents.",
    )
    with_machine = serializers.BooleanField(
        default=True, help_text="Also the sentences that nobody has read, in files of their own."
    )
    real_names = serializers.BooleanField(default=False, help_text="In place of pseudonyms.")


class ReleaseSerializer(serializers.ModelSerializer):
    url = serializers.CharField()

    class Meta:
        model = Release
        fields = ["id", "name", "url", "bytes", "sha256", "created_at", "facts"]


class Releases(ProjectEndpoint):
    @operation(gives=ReleaseSerializer, paged=True)
    def get(self) -> QuerySet[Release]:
        """The project's releases, the newest first, each with the facts of its card."""
        return self.project.releases.all()

    @operation(takes=NewReleaseSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Freeze the corpus as a dataset with splits and a card. `result.url` downloads it."""
        return services.start_release(project=self.project, user=self.user, **data)


class OneRelease(ProjectEndpoint):
    @operation(gives=ReleaseSerializer)
    def get(self, release_id: int) -> Release:
        """A release, with the facts of its card."""
        return self.project.releases.get(pk=release_id)

    @operation(gives=None)
    def delete(self, release_id: int) -> None:
        """Delete it for good. Nothing else ever removes or changes a release."""
        services.delete_release(release=self.project.releases.get(pk=release_id), user=self.user)


class ReleaseFile(ProjectEndpoint):
    @operation(gives=OpenApiTypes.BINARY)
    def get(self, release_id: int) -> FileResponse:
        """Download its zip: the same bytes each time."""
        release = self.project.releases.get(pk=release_id)
        return download(services.intact_file(release), f"{release.facts['title'][:80]}.zip")


project_urlpatterns = [
    path("releases/", Releases.as_view()),
    path("releases/<id:release_id>/", OneRelease.as_view()),
    path("releases/<id:release_id>/file/", ReleaseFile.as_view()),
]
