from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from rest_framework.response import Response

from annotator.common.api import operation
from annotator.jobs.models import Job
from annotator.jobs.serializers import JobSerializer
from annotator.planning import serializers as shapes
from annotator.planning import services
from annotator.planning.error_lists import error_list
from annotator.planning.next_steps import next_steps
from annotator.planning.outlook import Outlook
from annotator.planning.proposal import proposals
from annotator.planning.work_sheet import CONTENT_TYPES, Days, work_sheet
from annotator.projects.access import ProjectEndpoint


class EvaluationSets(ProjectEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """The `characters` and `annotators` that are proposed for a `test` and a `dev` set."""
        return {purpose: terms._asdict() for purpose, terms in proposals(self.project).items()}

    @operation(takes=shapes.EvaluationDrawSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Draw sentences for the dev or test set, balanced over domains."""
        return services.draw_evaluation_set(project=self.project, user=self.user, **data)


class OutlookView(ProjectEndpoint):
    @operation(query=shapes.OutlookQuerySerializer)
    def get(self, data: dict[str, Any]) -> dict[str, Any]:
        """The learning curves, their forecast, the corpus's accuracy and the labour saved."""
        return Outlook(self.project, **data).to_json()


class CurveRuns(ProjectEndpoint):
    @operation(takes=shapes.CurveRunSerializer, gives=JobSerializer, status=202)
    def post(self, data: dict[str, Any]) -> Job:
        """Train on all, half, a quarter… of the corrections, to give the curve its points."""
        return services.measure_curve(project=self.project, user=self.user, **data)


class NextSteps(ProjectEndpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """The next useful `step` with its `text`, and what else could be done."""
        first, *others = (step._asdict() for step in next_steps(self.project))
        return first | {"also": others}


class Errors(ProjectEndpoint):
    @operation(query=shapes.ErrorQuerySerializer, paged=True)
    def get(self, data: dict[str, Any]) -> Response:
        """A model's errors on the dev set, or on held-out corrections; never on the test set."""
        found = error_list(self.project, **data)
        page = self.page_of(found.errors, lambda errors: [error.to_json() for error in errors])
        page.data |= {"model": found.model, "on": found.on, "counts": found.counts}
        return page


class WorkSheet(ProjectEndpoint):
    @operation(query=shapes.WorkSheetQuerySerializer, gives=OpenApiTypes.BINARY)
    def get(self, data: dict[str, Any]) -> HttpResponse:
        """Work, hours and quality by person, as CSV or xlsx."""
        days, file_format = Days(data["from"], data["to"]), data["format"]
        dates = filter(None, [days.first, days.last or timezone.localdate()])
        name = f"work-{'-to-'.join(map(str, dates))}.{file_format}"
        return HttpResponse(
            work_sheet(self.project, days, file_format),
            content_type=CONTENT_TYPES[file_format],
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


project_urlpatterns = [
    path("evaluation-sets/", EvaluationSets.as_view()),
    path("outlook/", OutlookView.as_view()),
    path("curve-runs/", CurveRuns.as_view()),
    path("next-step/", NextSteps.as_view()),
    path("errors/", Errors.as_view()),
    path("work-sheet/", WorkSheet.as_view(), name="work-sheet"),
]
