"""Every route, with every method and every role. A route that is not listed is for supervisors."""

import re

import pytest
from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from rest_framework.test import APIClient

from tests.platform.support import LocalApi

API, PAGES = "/api/v1/projects/<project_id>/", "/projects/<project_id>/"
ANYONE, LOGGED_IN, STUDENT, REVIEWER, SUPERVISOR = range(5)

LEAST_ROLE = {
    r"GET /api/v1/(health|schema|docs)/": ANYONE,
    r"\w+ /(login/|password/|logout/|language/|translations.js|(setup|join|manual)/.*)": ANYONE,
    r"\w+ /(account/)?": LOGGED_IN,
    r"\w+ /api/v1/me/.*": LOGGED_IN,
    r"GET /api/v1/(projects|label-schemes)/": LOGGED_IN,
    rf"GET {API}(labels/|guideline/(versions/.*)?|questions/|my-\w+/)?": STUDENT,
    rf"\w+ {API}(assignments|guideline/news)/": STUDENT,
    rf"GET {PAGES}(desk/|my-work/.*|guideline/(<number>/)?|questions/)?": STUDENT,
    rf"\w+ {API}(review/.*|search/.*|fixes/.*|tag/|questions/.*/answer/)": REVIEWER,
    rf"\w+ {API}(entities/.*|names/.*|(documents|sentences)/<\w+>/links?/.*)": REVIEWER,
    rf"GET {API}members/": REVIEWER,
    rf"GET ({API}documents/(<document_id>/)?|{PAGES}documents/)": REVIEWER,
    rf"\w+ {API}(documents/<document_id>/text|sentences/<sentence_id>/reading)/": REVIEWER,
    rf"GET {PAGES}(documents/<document_id>|sentences/<sentence_id>)/": REVIEWER,
    rf"GET {PAGES}(review|search|names)/.*": REVIEWER,
}


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif view := getattr(pattern.callback, "cls", None):
            methods = ("get", "post", "put", "patch", "delete")
            yield from ((method.upper(), route) for method in methods if hasattr(view, method))
        else:
            yield "GET", route


def least_role(method, route):
    listed = (role for rule, role in LEAST_ROLE.items() if re.fullmatch(rule, f"{method} {route}"))
    return next(listed, SUPERVISOR)


class Visitor(LocalApi):
    def __init__(self):
        self.client = APIClient()


def test_every_route_admits_exactly_the_roles_that_it_is_for(project, add_member):
    project.add(["我去南京"])
    job = project.post("seed-sets/", characters=10)
    project.api.finish(job)
    [assignment] = project.take()
    elsewhere = LocalApi(User.objects.create_user("colleague")).new_project()
    leaver = add_member("leaver", "supervisor")
    project.api.patch(f"{project.path}members/{leaver.member_id}/", active=False)
    callers = [
        ("visitor", ANYONE, Visitor()),
        ("student of another project", LOGGED_IN, add_member("stranger", to=elsewhere).api),
        ("leaver", LOGGED_IN, leaver.api),
        ("student", STUDENT, add_member("student").api),
        ("reviewer", REVIEWER, add_member("reviewer", "reviewer").api),
        ("supervisor", SUPERVISOR, project.api),
    ]
    ids = {"project_id": project.id, "job_id": job["id"], "assignment_id": assignment["id"]}

    wrong, walked = [], list(routes())
    for method, route in walked:
        if (needed := least_role(method, route)) == ANYONE:
            continue
        # Other ids name nothing, so 404 for these means that the role was let through.
        url = re.sub(r"<(\w+)>", lambda name: str(ids.get(name[1], 999)), route)
        missing = "999" in url or "/exports/<job_id>/" in route or "/queued/" in url
        for name, role, api in callers:
            answer = api.call(method, url, {})
            status = answer.status_code
            sent_to_login = status == 302 and answer.url.startswith("/login/")
            hidden = status == 404 and not (missing and role >= STUDENT)
            refused = status in (401, 403) or sent_to_login or hidden
            if status >= 500 or refused == (role >= needed):
                wrong.append(f"{method} {route}: {status} for the {name}")
    assert not wrong, "\n".join(wrong)
    assert len(walked) > 100


def test_supervisors_cannot_reach_into_other_projects_by_id(project, add_member):
    upload = project.add(["我去南京"])["import"]
    export = project.post("exports/")
    project.api.finish(export)
    member, label = add_member("student").member_id, project.get("labels/")[0]["id"]
    other = LocalApi(User.objects.create_user("colleague")).new_project()
    calls = [
        ("DELETE", f"imports/{upload}/"),
        ("GET", f"exports/{export['id']}/file/"),
        ("DELETE", f"exports/{export['id']}/"),
        ("POST", f"members/{member}/password/"),
        ("PATCH", f"labels/{label}/"),
        ("DELETE", f"labels/{label}/"),
        ("GET", f"labels/{label}/usage/"),
        ("GET", "review/sentences/1/"),
    ]
    assert {
        other.api.call(method, other.path + path, {}).status_code for method, path in calls
    } == {404}


@pytest.mark.parametrize("path", ["nothing/", "projects/99999999999999999999/", "jobs/1/"])
def test_errors_have_one_shape_in_the_readers_language(supervisor, path):
    error = supervisor.client.get(f"/api/v1/{path}", headers={"Accept-Language": "zh-CN"}).json()[
        "error"
    ]
    assert (error["code"], error["fields"]) == ("not_found", {})
    assert not error["message"].isascii()


def test_a_failed_job_speaks_the_language_of_whoever_reads_it(project):
    job = project.api.wait(project.post("curve-runs/"))
    chinese = project.api.client.get(
        f"/api/v1/jobs/{job['id']}/", headers={"Accept-Language": "zh-TW"}
    )
    assert "at least 80 sentences" in job["error"]
    assert "80 句" in chinese.json()["error"]


def test_the_schema_is_valid_and_describes_every_operation(capsys):
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    described = {
        (method.upper(), path.replace("{", "<").replace("}", ">"))
        for path, operations in schema["paths"].items()
        for method, operation in operations.items()
        if operation["description"]
    }
    served = {call for call in routes() if re.match(r"/api/v1/(?!schema|docs)", call[1])}
    assert described == served
    assert capsys.readouterr().err == ""
