from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework.utils.urls import replace_query_param

from annotator.annotation.life import require_annotator
from annotator.common.api import operation
from annotator.concordance import presenting, queuing
from annotator.concordance import serializers as shapes
from annotator.concordance.models import Fix
from annotator.concordance.planning import plan_fix
from annotator.concordance.searching import all_hits, page_of_hits
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role
from annotator.projects.serializers import member_of
from annotator.workflows import review


class ReviewersEndpoint(ProjectEndpoint):
    role = Role.REVIEWER


class Search(ReviewersEndpoint):
    @operation(query=shapes.SearchSerializer, gives=shapes.HitsSerializer)
    def get(self, data: dict[str, Any]) -> dict[str, Any]:
        """Occurrences of a string or a label: in sentences with human tags, then in the rest."""
        query, begin = shapes.query_from(self.project, data), shapes.position_from(data["cursor"])
        page = page_of_hits(self.project, query, begin=begin, size=data["page_size"])
        url = self.request.build_absolute_uri()
        return {
            "results": [presenting.describe(hit) for hit in page.hits],
            "next": page.next and replace_query_param(url, "cursor", str(page.next)),
            "searched": page.searched,
        }


class Queue(ReviewersEndpoint):
    @operation(takes=shapes.QueueSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Queue the matches' sentences for students. Dev and test text is held back."""
        member = member_of(self.project, data["member"])
        if member:
            require_annotator(member)
        hits = all_hits(self.project, shapes.query_from(self.project, data))
        ids = queuing.sentences_to_queue(hits)
        return queuing.queue_for_students(
            project=self.project,
            user=self.user,
            sentence_ids=ids,
            note=data["note"],
            member=member,
        )


class FixPreview(ReviewersEndpoint):
    open_when_archived = True

    @operation(takes=shapes.ChangeSerializer, gives=shapes.FixPreviewSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, Any]:
        """What a bulk fix would do. Changes nothing."""
        return presenting.preview(plan_fix(self.project, shapes.change_from(self.project, data)))


class Fixes(ReviewersEndpoint):
    @operation(gives=shapes.FixSerializer, paged=True)
    def get(self) -> QuerySet[Fix]:
        """The bulk fixes, newest first."""
        return self.project.fixes.select_related("author")

    @operation(takes=shapes.ChangeSerializer, gives=shapes.FixSerializer, status=201)
    def post(self, data: dict[str, Any]) -> Fix:
        """Fix the matches of a search, all or nothing. Scores follow a change to dev or test."""
        return review.apply_fix(
            project=self.project,
            user=self.user,
            change=shapes.change_from(self.project, data),
            note=data["note"],
            digest=data["digest"],
        )


class Undo(ReviewersEndpoint):
    @operation(gives=shapes.FixSerializer)
    def post(self, fix_id: int) -> Fix:
        """Undo a bulk fix. Work done since then stays."""
        return review.undo_fix(fix=self.project.fixes.get(pk=fix_id), user=self.user)


project_urlpatterns = [
    path("search/", Search.as_view()),
    path("search/queue/", Queue.as_view()),
    path("fixes/", Fixes.as_view()),
    path("fixes/preview/", FixPreview.as_view()),
    path("fixes/<id:fix_id>/undo/", Undo.as_view()),
]
