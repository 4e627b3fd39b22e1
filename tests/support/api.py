"""The REST API as a script uses it, against a real server or Django's test client."""

import json
import time

import requests


class Api:
    """`get`, `post`, … give the answer's JSON and fail on an error; `call` gives the response."""

    def __init__(self, url, token=None, certificate=None):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False
        if certificate:
            self.session.verify = str(certificate)
        if token:
            self.session.headers["Authorization"] = f"Token {token}"

    def call(self, method, path, body=None, file=None):
        """`file` is a name and its bytes; the body then goes as form fields."""
        url = path if path.startswith("http") else f"{self.url}/api/v1/{path}"
        content = {"data": body, "files": {"file": file}} if file else {"json": body}
        return self.session.request(method, url, timeout=120, **content)

    def ok(self, method, path, body=None, file=None):
        response = self.call(method, path, body, file)
        assert response.status_code < 300, (response.status_code, response.content.decode())
        return response.json() if response.status_code != 204 else None

    def get(self, path):
        return self.ok("GET", path)

    def post(self, path, **body):
        return self.ok("POST", path, body)

    def put(self, path, **body):
        return self.ok("PUT", path, body)

    def patch(self, path, **body):
        return self.ok("PATCH", path, body)

    def delete(self, path):
        return self.ok("DELETE", path)

    def let_workers_work(self):
        time.sleep(0.1)

    def wait(self, job, seconds=300):
        """The job once it has ended, however."""
        deadline = time.monotonic() + seconds
        while job["state"] in ("queued", "running"):
            assert time.monotonic() < deadline, job
            self.let_workers_work()
            job = self.get(f"jobs/{job['id']}/")
        return job

    def finish(self, job, seconds=300):
        """The result of a job that must succeed."""
        job = self.wait(job, seconds)
        assert job["state"] == "succeeded", job
        return job["result"]

    def download(self, url):
        response = self.call("GET", url)
        assert response.status_code == 200
        return response.content

    def new_project(self, **settings):
        labels = {"labels": settings.pop("labels")} if "labels" in settings else {}
        created = self.post("projects/", name=settings.pop("name", "试验"), **labels)
        project = ProjectApi(self, created["id"])
        if settings:
            self.patch(project.path, **settings)
        return project


def jsonl(records):
    """Bytes to upload, from texts or from dictionaries."""
    rows = [{"text": record} if isinstance(record, str) else record for record in records]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


class ProjectApi:
    """The common steps of a project, taken by the user of `api`."""

    def __init__(self, api, project_id):
        self.api, self.id, self.path = api, project_id, f"projects/{project_id}/"

    def seen_by(self, api):
        return ProjectApi(api, self.id)

    def get(self, path=""):
        return self.api.get(self.path + path)

    def post(self, path, **body):
        return self.api.post(self.path + path, **body)

    def run(self, path, **body):
        """Starts a job and gives its result."""
        return self.api.finish(self.post(path, **body))

    def wait_until_idle(self):
        while self.get("jobs/?unfinished=true")["results"]:
            time.sleep(0.2)

    def upload(self, content, name="text.jsonl", **options):
        """Starts an import of bytes, or of records as `jsonl` takes them; gives the job."""
        data = content if isinstance(content, bytes) else jsonl(content)
        return self.api.ok("POST", self.path + "imports/", options, file=(name, data))

    def add(self, content, name="text.jsonl", **options):
        return self.api.finish(self.upload(content, name, **options))

    def draw(self, characters=10**9, **options):
        return self.run("seed-sets/", characters=characters, **options)

    def take(self, count=10):
        return self.post("assignments/", count=count)

    def submit(self, assignment, spans, **more):
        return self.api.put(f"assignments/{assignment['id']}/submission/", spans=spans, **more)

    def export(self, **options):
        """The records of a JSON lines export."""
        job = self.api.wait(self.post("exports/", format="jsonl", **options))
        if "nothing to export" in (job["error"] or ""):
            return []
        content = self.api.download(self.api.finish(job)["url"])
        return [json.loads(line) for line in content.decode().split("\n") if line]
