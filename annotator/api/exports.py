from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

from annotator.annotation.models import Purpose
from annotator.annotation.splits import IN_NO_SET
from annotator.annotation.tags import PERSON
from annotator.common.api import operation
from annotator.common.files import download
from annotator.common.serializers import KeepingSerializer
from annotator.exchange import export_files
from annotator.exchange.exporting import start_export
from annotator.exchange.models import ExportFile
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.lifecycle.exporting import start_project_export
from annotator.lifecycle.project_file import PROJECT_FORMAT, SUFFIX
from annotator.projects.access import ProjectEndpoint
from models_engine.formats.links import MODEL
from models_engine.formats.nesting import COLUMNS, LAYERS
from models_engine.formats.writing import OUTPUTS
from models_engine.text.records import HELD_BACK


class ExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField([*OUTPUTS, PROJECT_FORMAT], default="jsonl")
    words = serializers.BooleanField(default=False, help_text="Add words with their types.")
    nesting = serializers.ChoiceField(
        [*LAYERS, COLUMNS],
        required=False,
        allow_blank=True,
        help_text="Only one layer of nested spans, or a column of tags for each depth.",
    )
    by_document = serializers.BooleanField(
        default=False,
        help_text="For formats with no place for documents: a zip with a file for each, and a list "
        "of their names, sources and metadata.",
    )
    tagged_by = serializers.ChoiceField([PERSON, MODEL], required=False, allow_blank=True)
    sets = serializers.ListField(
        child=serializers.ChoiceField([*Purpose.values, IN_NO_SET, HELD_BACK]),
        required=False,
        max_length=5,
    )
    domains = serializers.ListField(
        child=serializers.CharField(max_length=100, allow_blank=True),
        required=False,
        max_length=200,
    )
    min_confidence = serializers.FloatField(
        min_value=0,
        max_value=1,
        required=False,
        help_text="Leave out a model's sentences in which it is less sure of a span, or of a gap.",
    )


class FinishedExportSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(source="job_id", help_text="That of its job.")
    url = serializers.CharField()
    filters = serializers.DictField()

    class Meta:
        model = ExportFile
        fields = [
            "id", "url", "format", "title", "kept", "filters", "estimate", "by_person", "by_model",
            "bytes", "created_at",
        ]  # fmt: skip


class Exports(ProjectEndpoint):
    open_when_archived = True

    @operation(gives=FinishedExportSerializer, paged=True)
    def get(self) -> list[ExportFile]:
        """The exports that can be downloaded, the newest first, with filters and estimated F."""
        return export_files.available_exports(self.project)

    @operation(takes=ExportSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Export one snapshot of the corpus. The job's `result.url` downloads it."""
        if data["format"] == PROJECT_FORMAT:
            return start_project_export(project=self.project, user=self.user)
        return start_export(project=self.project, user=self.user, **data)


class OneExport(ProjectEndpoint):
    open_when_archived = True

    @operation(takes=KeepingSerializer, gives=FinishedExportSerializer)
    def patch(self, job_id: int, data: dict[str, Any]) -> ExportFile:
        """Name an export, keep it, or let it be pruned again."""
        export = self.project.exports.get(job=job_id)
        return export_files.describe_export(export=export, user=self.user, changes=data)

    @operation(gives=None)
    def delete(self, job_id: int) -> None:
        """Delete its file."""
        export_files.delete_export(export=self.project.exports.get(job=job_id), user=self.user)


class ExportDownload(ProjectEndpoint):
    @operation(gives=OpenApiTypes.BINARY)
    def get(self, job_id: int) -> FileResponse:
        """Download a finished export. It is then kept."""
        export = self.project.exports.get(job=job_id)
        suffix = SUFFIX if export.format == PROJECT_FORMAT else OUTPUTS[export.format].suffix
        if export.job.params.get("by_document"):
            suffix = ".zip"
        return download(export_files.kept_path(export), export_files.file_stem(export) + suffix)


project_urlpatterns = [
    path("exports/", Exports.as_view()),
    path("exports/<id:job_id>/", OneExport.as_view()),
    path("exports/<id:job_id>/file/", ExportDownload.as_view()),
]
