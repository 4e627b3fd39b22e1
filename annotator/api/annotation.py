from typing import Any

from django.http import JsonResponse
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation import alone, presenting, progress, services
from annotator.annotation import serializers as shapes
from annotator.annotation.highlighting import highlight_status
from annotator.annotation.models import Assignment
from annotator.annotation.selectors import team_tags
from annotator.common.api import Endpoint, operation
from annotator.corpus.selectors import corpus_size
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint, require_access
from annotator.projects.models import Role
from annotator.projects.serializers import member_of
from annotator.workflows import desk


class SeedSets(ProjectEndpoint):
    @operation(takes=shapes.SeedDrawSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Draw a further batch for correction, or queue whole documents as one.

        Seed set k is the batches 1 to k.
        """
        member = member_of(self.project, data.pop("member"))
        if "documents" in data:
            return services.give_documents(
                project=self.project,
                user=self.user,
                document_ids=data["documents"],
                member=member,
                overlap_share=data.get("overlap_share"),
            )
        return services.draw_seed_batch(project=self.project, user=self.user, **data)


class NextSeedSet(ProjectEndpoint):
    @operation(gives=shapes.NextBatchSerializer)
    def post(self) -> alone.Supply:
        """For one who works alone: draw a batch unless sentences are waiting or none is left."""
        return alone.draw_if_needed(membership=self.membership)


class Progress(ProjectEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """The corpus's size, and progress by batch and by member."""
        return {
            "corpus": corpus_size(self.project),
            "batches": progress.batch_progress(self.project),
            "members": progress.member_progress(self.project),
        }


class Highlights(ProjectEndpoint):
    @operation(gives=shapes.HighlightStatusSerializer)
    def get(self) -> dict[str, Any]:
        """Whose highlights the desk shows, and for which labels they are switched off."""
        return highlight_status(self.project)


class Assignments(ProjectEndpoint):
    role = Role.STUDENT

    @operation(takes=shapes.WorkRequestSerializer, gives=shapes.AssignmentSerializer, many=True)
    def post(self, data: dict[str, Any]) -> Response:
        """The caller's open work, topped up to `count`. Asking renews its leases."""
        work = desk.take_work(membership=self.membership, **data)
        return Response(presenting.present(self.project, work))


class MyWork(ProjectEndpoint):
    role = Role.STUDENT

    @operation(gives=shapes.AssignmentSerializer, paged=True)
    def get(self) -> Response:
        """The caller's submitted and skipped sentences, newest first."""
        finished = progress.finished_work(self.membership)
        return self.page_of(finished, lambda page: presenting.present(self.project, page))


class MyProgress(ProjectEndpoint):
    role = Role.STUDENT

    @operation()
    def get(self) -> dict[str, Any]:
        """The caller's progress and pace."""
        return progress.own_progress(self.membership)


class AssignmentEndpoint(Endpoint):
    subject = "assignment_id"
    assignment: Assignment

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        found = presenting.own_assignment(self.user, kwargs[self.subject])
        project = require_access(self, found.project_id, Role.STUDENT).project
        if project.label_changes:  # It was read before the names of its labels were known.
            found = presenting.own_assignment(self.user, found.pk)
        found.project, self.assignment = project, found


class OneAssignment(AssignmentEndpoint):
    @operation(gives=shapes.AssignmentSerializer)
    def get(self) -> Response:
        """One of the caller's sentences, with their latest spans."""
        assignment = self.assignment
        return Response(presenting.present(assignment.project, [assignment])[0])


class Submission(AssignmentEndpoint):
    @operation(takes=shapes.SubmissionSerializer, gives=shapes.ReceiptSerializer)
    def put(self, data: dict[str, Any]) -> object:
        """Store the corrected spans. From a stale base they are kept, and overwrite nothing."""
        return desk.submit(assignment=self.assignment, **data)


class Skip(AssignmentEndpoint):
    @operation(takes=shapes.SkipSerializer, gives=None)
    def put(self, data: dict[str, Any]) -> None:
        """Pass over a sentence, or flag one that is answered. A new reason replaces the old."""
        desk.skip(assignment=self.assignment, **data)


class TeamTags(AssignmentEndpoint):
    @operation(query=shapes.StringSerializer)
    def get(self, data: dict[str, Any]) -> JsonResponse:
        """How the team has tagged a string of this sentence; null on blind and shared ones."""
        assignment, text = self.assignment, data["text"]
        visible = presenting.may_see_team_tags(assignment) and text in assignment.item.sentence.text
        hidden = presenting.check_items([assignment])
        counts = team_tags(assignment.project, [text], hidden)[text] if visible else None
        return JsonResponse(counts, safe=False)


urlpatterns = [
    path("assignments/<id:assignment_id>/", OneAssignment.as_view()),
    path("assignments/<id:assignment_id>/submission/", Submission.as_view()),
    path("assignments/<id:assignment_id>/skip/", Skip.as_view()),
    path("assignments/<id:assignment_id>/team-tags/", TeamTags.as_view()),
]
project_urlpatterns = [
    path("seed-sets/", SeedSets.as_view()),
    path("seed-sets/next/", NextSeedSet.as_view()),
    path("progress/", Progress.as_view()),
    path("highlights/", Highlights.as_view()),
    path("assignments/", Assignments.as_view()),
    path("my-work/", MyWork.as_view()),
    path("my-progress/", MyProgress.as_view()),
]
