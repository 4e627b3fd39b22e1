from typing import Any

from rest_framework import serializers

from annotator.jobs.models import Job
from annotator.jobs.selectors import waits_for_worker


class JobSerializer(serializers.ModelSerializer):
    title = serializers.CharField()
    stage = serializers.CharField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    result = serializers.SerializerMethodField()
    waiting_for_worker = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            "id", "project", "kind", "title", "params", "state", "stage", "progress",
            "waiting_for_worker", "result", "error", "created_at", "started_at", "finished_at",
        ]  # fmt: skip

    def get_result(self, job: Job) -> dict[str, Any] | None:
        if job.result and "url" in job.result:
            return job.result | {
                "url": self.context["request"].build_absolute_uri(job.result["url"])
            }
        return job.result

    def get_waiting_for_worker(self, job: Job) -> bool:
        return waits_for_worker(job)
