import math
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from rest_framework.response import Response

from annotator.common.api import operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.names import proposing, selectors
from annotator.names import serializers as shapes
from annotator.names.following import bring_up_to_date
from annotator.names.models import Proposal
from annotator.projects.access import ProjectEndpoint
from annotator.projects.models import Role


class NamesEndpoint(ProjectEndpoint):
    role = Role.REVIEWER

    def count(self) -> None:
        """A script is better served by waiting than by yesterday's counts."""
        bring_up_to_date(self.project, math.inf)


class Names(NamesEndpoint):
    @operation(query=shapes.NameQuerySerializer, gives=shapes.NameSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> Response:
        """Every tagged string with its label, as the export has them; the commonest first."""
        self.count()

        def present(page: list[Any]) -> Any:
            return shapes.NameSerializer(
                selectors.with_entities(self.project, page), many=True
            ).data

        return self.page_of(selectors.listed(self.project, **data), present)


class NameDocuments(NamesEndpoint):
    @operation(gives=shapes.AppearanceSerializer, paged=True)
    def get(self, name_id: int) -> Response:
        """The documents in which a name is tagged."""
        self.count()
        name = self.project.names.get(pk=name_id)

        def present(page: list[Any]) -> Any:
            return shapes.AppearanceSerializer(selectors.with_documents(name, page), many=True).data

        return self.page_of(selectors.appearances_of(name), present)


class Proposals(NamesEndpoint):
    @operation(gives=shapes.ProposedNameSerializer, paged=True)
    def get(self) -> QuerySet[Proposal]:
        """Likely names that nothing has tagged, from the last look through the text."""
        self.count()
        return proposing.open_proposals(self.project)

    @operation(gives=JobSerializer, status=202)
    def post(self) -> Job:
        """Look through the text for likely names."""
        return proposing.propose(project=self.project, user=self.user)


class OneProposal(NamesEndpoint):
    @operation(takes=shapes.ProposedNameSerializer, gives=shapes.ProposedNameSerializer)
    def patch(self, proposal_id: int, data: dict[str, Any]) -> Proposal:
        """Dismiss a proposal, so that its string is not proposed again."""
        proposal = self.project.proposals.get(pk=proposal_id)
        proposal.dismissed = data.get("dismissed", proposal.dismissed)
        proposal.save(update_fields=["dismissed"])
        return proposal


project_urlpatterns = [
    path("names/", Names.as_view()),
    path("names/<id:name_id>/documents/", NameDocuments.as_view()),
    path("names/proposals/", Proposals.as_view()),
    path("names/proposals/<id:proposal_id>/", OneProposal.as_view()),
]
