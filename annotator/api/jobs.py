from typing import Any

from django.db import Error as DatabaseError
from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from annotator.common.api import Endpoint, operation
from annotator.jobs import services
from annotator.jobs.kinds import DEFAULT_QUEUE
from annotator.jobs.models import Job
from annotator.jobs.selectors import live_workers
from annotator.jobs.serializers import JobSerializer
from annotator.projects.access import ProjectEndpoint, require_role
from annotator.projects.models import Role


class Health(Endpoint):
    authentication_classes = ()
    permission_classes = ()

    @operation()
    def get(self) -> Response:
        """200 when the database and a worker answer, otherwise 503."""
        try:
            workers = live_workers().filter(queue=DEFAULT_QUEUE).count()
        except DatabaseError:
            return Response({"database": False, "workers": 0}, status=503)
        return Response({"database": True, "workers": workers}, status=200 if workers else 503)


class JobFilterSerializer(serializers.Serializer):
    kind = serializers.CharField(required=False, max_length=30)
    unfinished = serializers.BooleanField(default=False)


class Jobs(ProjectEndpoint):
    @operation(query=JobFilterSerializer, gives=JobSerializer, paged=True)
    def get(self, data: dict[str, Any]) -> QuerySet[Job]:
        """The project's jobs, newest first."""
        jobs = self.project.jobs.prefetch_related("steps")
        if data.pop("unfinished"):
            jobs = jobs.filter(state__in=Job.UNFINISHED)
        return jobs.filter(**data)


class JobEndpoint(Endpoint):
    def job(self, job_id: int) -> Job:
        """Supervisors see all of a project's jobs, reviewers those that they started."""
        job = Job.objects.get(pk=job_id)
        if job.project.hidden and job.created_by_id == self.user.pk:
            return job  # It imports or deletes the project, which has no members meanwhile.
        role = Role.REVIEWER if job.created_by_id == self.user.pk else Role.SUPERVISOR
        require_role(self.user, job.project_id, role)
        return job


class OneJob(JobEndpoint):
    @operation(gives=JobSerializer)
    def get(self, job_id: int) -> Job:
        """Poll this until `state` is `succeeded`, `failed` or `cancelled`."""
        return self.job(job_id)


class Cancellation(JobEndpoint):
    @operation(gives=JobSerializer)
    def post(self, job_id: int) -> Job:
        """Cancel the job. Nothing that it has done so far becomes visible."""
        return services.cancel(job=self.job(job_id), user=self.user)


urlpatterns = [
    path("health/", Health.as_view()),
    path("jobs/<id:job_id>/", OneJob.as_view()),
    path("jobs/<id:job_id>/cancel/", Cancellation.as_view()),
]
project_urlpatterns = [path("jobs/", Jobs.as_view())]
