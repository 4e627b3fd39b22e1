"""The API in this process. Waiting for a job runs its steps here, through the real runner."""

import itertools
import json
from collections import defaultdict

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models.functions import Now
from django.test import TestCase
from rest_framework.test import APIClient

from annotator.jobs import runner
from annotator.jobs.kinds import DEFAULT_QUEUE
from annotator.jobs.models import Step
from annotator.projects.models import Project
from annotator.upkeep.recounting import shortfall
from models_engine.registry import QUEUES
from tests.support.api import Api


def run_steps(most=None, slow=False):
    """Runs waiting steps, delayed ones included, until none is left."""
    for _ in itertools.islice(itertools.count(), most):
        Step.objects.update(not_before=Now())
        queues = [DEFAULT_QUEUE, *(QUEUES if slow else ())]
        if not (step := next(filter(None, map(runner.claim, queues)), None)):
            return
        with TestCase.captureOnCommitCallbacks(execute=True):
            runner.run(step)


def assert_tallies_equal_a_recount():
    for project in Project.objects.filter(hidden=False):
        assert shortfall(project).nonzero() == {}


def names_in(rows):
    """Counted from an export: by string and label, its mentions, people's, and its documents."""
    found = defaultdict(list)
    for row in rows:
        for span in row["spans"]:
            tagger = span.get("tagged_by", row["provenance"]["tagged_by"])
            name = row["text"][span["start"] : span["end"]], span["label"]
            found[name].append((tagger == "person", row["document_id"]))
    return {
        name: (len(each), sum(checked for checked, _ in each), len({pk for _, pk in each}))
        for name, each in found.items()
    }


def listed_names(project):
    page = project.get("names/?page_size=500")
    assert page["count"] == len(page["results"])
    assert all(abs(n["share_checked"] - n["checked"] / n["count"]) < 1e-9 for n in page["results"])
    return {
        (n["text"], n["label"]): (n["count"], n["checked"], n["documents"]) for n in page["results"]
    }


class LocalApi(Api):
    def __init__(self, user):
        self.user, self.client = user, APIClient()
        self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def call(self, method, path, body=None, file=None):
        url = path if path.startswith(("http", "/")) else f"/api/v1/{path}"
        with TestCase.captureOnCommitCallbacks(execute=True):
            if file:
                return self.client.post(
                    url, body | {"file": SimpleUploadedFile(*file)}, "multipart"
                )
            content = "" if body is None else json.dumps(body)
            return self.client.generic(method, url, content, "application/json")

    def download(self, url):
        response = self.call("GET", url)
        assert response.status_code == 200
        return b"".join(response)

    def let_workers_work(self):
        run_steps()
