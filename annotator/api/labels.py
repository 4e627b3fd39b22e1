from typing import Any

from django.db.models import QuerySet
from django.urls import path

from annotator.common.api import Endpoint, operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects import label_serializers as shapes
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Label, Role
from annotator.projects.schemes import described_schemes
from annotator.relabelling import usage
from annotator.workflows import labels as workflows
from models_engine.messages import Refusal


class Schemes(Endpoint):
    @operation(gives=shapes.SchemeSerializer, many=True)
    def get(self) -> list[dict[str, Any]]:
        """The sets of labels that a new project can start with."""
        return described_schemes()


class Labels(ProjectEndpoint):
    reading_role = Role.STUDENT

    @operation(gives=shapes.LabelSerializer, many=True)
    def get(self) -> QuerySet[Label]:
        """All labels, archived ones included."""
        return self.project.labels.all()

    @operation(takes=shapes.NewLabelSerializer, gives=shapes.LabelSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Label:
        """Add a label."""
        return workflows.add_label(project=self.project, user=self.user, **data)


class OneLabel(ProjectEndpoint):
    @operation(takes=shapes.LabelSerializer, gives=shapes.LabelSerializer)
    def patch(self, label_id: int, data: dict[str, Any]) -> Label:
        """Rename, change or archive a label. Work that uses an archived label is kept."""
        label = self.project.labels.get(pk=label_id)
        return workflows.change_label(label=label, user=self.user, changes=data)

    @operation(gives=None)
    def delete(self, label_id: int) -> None:
        """Delete a label that nothing uses."""
        workflows.delete_label(label=self.project.labels.get(pk=label_id), user=self.user)


class LabelUsage(ProjectEndpoint):
    @operation(gives=shapes.LabelUsageSerializer)
    def get(self, label_id: int) -> dict[str, Any]:
        """The sentences in which people have used the label, and its commonest names there."""
        return usage.described(self.project.labels.get(pk=label_id))


class LabelMerge(ProjectEndpoint):
    @operation(takes=shapes.LabelMergeSerializer, gives=JobSerializer, status=202)
    def post(self, label_id: int, data: dict[str, Any]) -> Job:
        """Make this label part of another, at once and for good.

        The job then settles disputes that were only about the two.
        """
        label = self.project.labels.get(pk=label_id)
        if not (into := self.project.labels.filter(pk=data["into"]).first()):
            raise Refusal("The project has no label with the id %(id)s.", id=data["into"])
        return workflows.merge_labels(
            label=label, into=into, user=self.user, synonyms=data["synonyms"]
        )


class LabelSplit(ProjectEndpoint):
    @operation(takes=shapes.LabelSplitSerializer, gives=JobSerializer, status=202)
    def post(self, label_id: int, data: dict[str, Any]) -> Job:
        """Add a label for some of this one's names.

        The result counts the `sentences` that had it: `sorted` by the names given, `queued` for
        students or a reviewer, and `left` unchecked for both labels.
        """
        label = self.project.labels.get(pk=label_id)
        return workflows.split_label(label=label, user=self.user, **data)


urlpatterns = [path("label-schemes/", Schemes.as_view())]
project_urlpatterns = [
    path("labels/", Labels.as_view()),
    path("labels/<id:label_id>/", OneLabel.as_view()),
    path("labels/<id:label_id>/usage/", LabelUsage.as_view()),
    path("labels/<id:label_id>/merge/", LabelMerge.as_view()),
    path("labels/<id:label_id>/split/", LabelSplit.as_view()),
]
