from functools import partial
from typing import Any

from django.urls import path
from rest_framework.response import Response

from annotator.annotation.document_list import describe_documents
from annotator.common.api import operation
from annotator.corpus import serializers as shapes
from annotator.corpus.finding import find_documents
from annotator.corpus.selectors import documents_of
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role
from annotator.projects.serializers import member_of
from annotator.workflows import documents


class Documents(ProjectEndpoint):
    role = Role.REVIEWER

    @operation(query=shapes.DocumentQuerySerializer, gives=shapes.DocumentSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> Response:
        """The documents in order, with their size, the share checked and who has each."""
        member = member_of(self.project, data.pop("member"))
        found = find_documents(self.project, holder=member.user_id if member else None, **data)
        return self.page_of(found, partial(describe_documents, self.project))


class OneDocument(ProjectEndpoint):
    reading_role = Role.REVIEWER

    @operation(gives=shapes.DocumentSerializer)
    def get(self, document_id: int) -> dict[str, Any]:
        """One row of the list."""
        return self._described(document_id)

    @operation(takes=shapes.DocumentChangeSerializer, gives=shapes.DocumentSerializer)
    def patch(self, document_id: int, data: dict[str, Any]) -> dict[str, Any]:
        """Change its name or metadata, or withdraw or restore it."""
        document = documents_of(self.project).get(pk=document_id)
        documents.change_document(document=document, user=self.user, changes=data)
        return self._described(document_id)

    def _described(self, document_id: int) -> dict[str, Any]:
        return describe_documents(self.project, [documents_of(self.project).get(pk=document_id)])[0]


class Withdrawals(ProjectEndpoint):
    @operation(takes=shapes.WithdrawalSerializer)
    def post(self, data: dict[str, Any]) -> dict[str, int]:
        """Take documents out of draws, queues, training and exports, or restore them."""
        return {"changed": documents.withdraw(project=self.project, user=self.user, **data)}


project_urlpatterns = [
    path("documents/", Documents.as_view()),
    path("documents/withdrawals/", Withdrawals.as_view()),
    path("documents/<id:document_id>/", OneDocument.as_view()),
]
