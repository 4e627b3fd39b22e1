import re

from django.test import Client

from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.training.services import refresh_highlights
from tests.platform.support import run_steps
from tests.platform.test_access import routes

ONLY_READ = (
    r"(POST|PUT) .*/(exports|tag|cancel|guideline/news|guideline/preview|fixes/preview"
    r"|pattern-previews)/|PATCH /api/v1/projects/<project_id>/|DELETE .*/<project_id>/"
    r"|(PATCH|DELETE) .*/exports/<job_id>/"
)


def archive(project, archived=True):
    assert project.api.patch(project.path, archived=archived)["archived"] is archived


def test_every_route_that_could_change_an_archived_project_is_refused(project):
    project.add(["我去南京"])
    project.draw()
    [assignment] = project.take()
    archive(project)
    ids = {"project_id": project.id, "assignment_id": assignment["id"]}
    wrong, refused = [], 0
    for method, route in routes():
        if not re.search("<(project|assignment)_id>", route):
            continue
        url = re.sub(r"<(\w+)>", lambda name: str(ids.get(name[1], 999)), route)
        answer = project.api.call(method, url, {})
        is_refused = answer.status_code == 409 and answer.json()["error"]["code"] == "archived"
        refused += is_refused
        may_pass = method == "GET" or bool(re.fullmatch(ONLY_READ, f"{method} {route}"))
        if answer.status_code >= 500 or is_refused == may_pass:
            wrong.append(f"{method} {route}: {answer.status_code}")
    assert not wrong, "\n".join(wrong)
    assert refused > 50


def test_settings_stay_until_the_project_is_brought_back(project):
    archive(project)
    for changes in ({"name": "新"}, {"name": "新", "archived": True}):
        assert project.api.call("PATCH", project.path, changes).status_code == 409
    changed = project.api.patch(project.path, name="新", archived=False)
    assert (changed["name"], changed["archived"]) == ("新", False)


def test_work_that_was_refused_counts_once_the_project_is_back(project, first):
    project.add(["我去南京"])
    project.draw()
    [assignment] = first.take()
    work = {"spans": [{"start": 2, "end": 4, "label": "ORG"}], "submission_id": "unsent"}
    archive(project)
    path = f"assignments/{assignment['id']}/submission/"
    assert first.api.call("PUT", path, work).status_code == 409
    assert project.export()[0]["provenance"]["tagged_by"] == "model"
    archive(project, False)
    assert not first.api.put(path, **work)["conflict"]
    assert project.export()[0]["spans"] == work["spans"]


def test_jobs_stop_and_those_that_nobody_asked_for_start_again(project):
    project.add(["我去南京"])
    run_steps()
    row = Project.objects.get(pk=project.id)
    waiting = refresh_highlights(project=row, user=None)
    upload, export = project.upload(["他去北京"]), project.post("exports/")
    archive(project)
    late = refresh_highlights(project=row, user=None)
    run_steps()
    ids = [waiting.pk, upload["id"], late.pk, export["id"]]
    assert [Job.objects.get(pk=pk).state for pk in ids] == ["cancelled"] * 3 + ["succeeded"]
    archive(project, False)
    run_steps()
    assert row.jobs.filter(kind="highlight").first().state == "succeeded"
    assert len(project.export()) == 1


def test_nobody_joins_an_archived_project(project):
    link = project.post("invitations/")["url"]
    assert b"password" in Client().get(link).content
    archive(project)
    assert b"password" not in Client().get(link).content
