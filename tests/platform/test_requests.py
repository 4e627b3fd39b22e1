"""What every request and answer is held to."""

import json
import os
import re
import subprocess
import sys

import pytest
from django.test import Client

from tests.platform.test_access import routes
from tests.support.server import ROOT


def test_the_deployment_check_is_clean_in_server_mode_behind_https():
    server_mode = {
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
        "ZHUANMING_PUBLIC_URL": "https://corpus.example.org",
        "DATABASE_URL": "postgresql://zhuanming@127.0.0.1/zhuanming",
        "REDIS_URL": "redis://127.0.0.1/0",
    }
    check = ["manage", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(
        [sys.executable, "-m", "annotator", *check],
        cwd=ROOT,
        env=os.environ | server_mode,
        capture_output=True,
        encoding="utf-8",
    )
    assert "no issues (2 silenced)" in done.stdout, done.stderr


def test_every_answer_carries_the_strict_policy(project):
    project.add(["我去南京"])
    urls = [project.run("exports/")["url"], "/static/frontend/icon.svg", "/nothing/", "/login"]
    urls += [
        re.sub(r"<\w+>", str(project.id), route)
        for method, route in routes()
        if method == "GET" and not re.search("schema|outlook|models|next-step", route)
    ]
    for url in urls:
        answer = project.api.client.get(url)
        assert answer["X-Content-Type-Options"] == "nosniff", url
        assert set(answer["Content-Security-Policy"].split("; ")) == {
            *("default-src 'self'", "img-src 'self' data:", "object-src 'none'"),
            *("base-uri 'none'", "form-action 'self'", "frame-ancestors 'none'"),
        }, url


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("[" * 21 + "]" * 21, "nested 20 levels"),
        ("[" * 100_000, "nested 20 levels"),
        (json.dumps({"name": "a", "labels": [{}] * 30_000}), "30,000 JSON values"),
        (json.dumps({"name": "a", "labels": "a," * 1_000_000}), "no more than 50"),
        (json.dumps({"name": "a" * 3_000_000}), "may hold 2.5 MB"),
    ],
    ids=range(5),
)
def test_json_past_a_limit_is_refused_with_the_limit(supervisor, body, reason):
    answer = supervisor.client.post("/api/v1/projects/", body, content_type="application/json")
    assert reason in answer.json()["error"]["message"]


def test_json_in_a_form_has_the_same_limit(project):
    answer = project.api.call(
        "POST", project.path + "imports/", {"label_map": "[" * 100_000}, ("a.txt", b"a")
    )
    assert "nested 20 levels" in answer.json()["error"]["message"]


@pytest.mark.parametrize("codec", ["bz2", "punycode"])
def test_a_body_is_not_run_through_whichever_codec_it_names(codec):
    answer = Client().generic("POST", "/login/", b"a", f"multipart/form-data; charset={codec}")
    assert answer.status_code == 415


def test_a_label_spelled_like_a_stored_message_stays_a_label(project):
    project.api.wait(
        project.upload([{"text": "南京", "label": [[0, 2, "$message"]]}], preview=True)
    )
    assert "$message" in json.dumps(project.get("jobs/"))


def test_a_table_of_more_cells_than_characters_stays_text(project):
    def html(width):
        table = "|a" * width + "\n" + "|-" * width + "\n" + "|b\n" * width
        return project.post("guideline/preview/", markdown=table)["html"]

    assert html(3).count("<td>") == 9
    assert "<td>" not in html(100)


def test_a_very_long_guideline_still_shows_what_changed(project):
    lines = [f"line {number}" for number in range(1_100)]
    for last in ("old", "new"):
        version = project.api.put(project.path + "guideline/", markdown="\n".join([*lines, last]))
    changes = [(change["added"], change["html"]) for change in version["changes"]]
    assert changes == [(False, "<p>old</p>\n"), (True, "<p>new</p>\n")]


def test_an_error_that_quotes_half_a_character_is_still_an_answer(project):
    answer = project.api.call("POST", project.path + "exports/", {"format": "\ud800"})
    assert list(answer.json()["error"]["fields"]) == ["format"]


def test_one_account_cannot_fill_the_workers_queue(project, add_member, monkeypatch):
    monkeypatch.setattr("annotator.jobs.throttling.MOST_UNFINISHED", 2)
    project.add(["我去南京"])
    for text in ("甲", "乙", "丙"):
        project.upload([text])  # Imports take turns, and do not count.
    exports = [project.post("exports/") for _ in range(2)]
    refused = project.api.call("POST", project.path + "exports/", {})
    assert (refused.status_code, refused["Retry-After"]) == (429, "10")
    assert refused.json()["error"]["code"] == "throttled"
    add_member("colleague", "supervisor").post("exports/")
    project.api.post(f"jobs/{exports[0]['id']}/cancel/")
    project.post("exports/")
