"""tests/upkeep/test_deleting.py searches a whole installation for what is left."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F

from annotator.brought.models import Allowance, Answer
from annotator.jobs.models import Job
from annotator.lifecycle import deleting, erasing
from tests.platform.lifecycle.support import row_counts
from tests.platform.support import run_steps
from tests.support.project_files import delete

SHELL = {"projects_project": 1, "jobs_job": 1}


@pytest.fixture
def filled(project):
    project.add(["我去南京"])
    return project


def ask(project, name="试验"):
    return project.api.call("DELETE", project.path, {"name": name})


def test_only_an_archived_project_is_deleted_and_only_by_its_name(filled):
    assert "Archive it first" in ask(filled).json()["error"]["message"]
    filled.api.patch(filled.path, archived=True)
    assert [ask(filled, name).status_code for name in ("", "试", "其他")] == [400] * 3
    assert len(filled.export()) == 1
    assert ask(filled, " 试验 ").status_code == 202


def test_it_is_out_of_reach_at_once_and_its_jobs_end(filled, first):
    filled.api.patch(filled.path, archived=True)
    export = filled.post("exports/")
    job = ask(filled).json()
    for api in (filled.api, first.api):
        assert api.get("projects/")["count"] == 0
        assert api.call("GET", filled.path).status_code == 404
    assert ask(filled).status_code == first.api.call("GET", f"jobs/{job['id']}/").status_code == 404
    assert filled.api.call("POST", f"jobs/{job['id']}/cancel/").status_code == 400
    assert Job.objects.get(pk=export["id"]).state == "cancelled"
    assert filled.api.finish(job) == {"backups": []}
    assert row_counts(filled.id) == SHELL


def test_no_table_holds_its_text_afterwards(project):
    def tables_holding_it():
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {table}")
                stored = str(cursor.fetchall())
                yield from [table] * ("夔龘" in stored or "u5914" in stored)

    project.api.patch(project.path, name="夔龘")
    project.add(
        [{"text": "我去夔龘", "spans": [{"start": 2, "end": 4, "label": "LOC"}]}],
        "夔龘.jsonl",
        role="seed",
    )
    project.post("entities/", name="夔龘", label="LOC")
    project.get("names/")
    assert len(list(tables_holding_it())) >= 10
    delete(project)
    assert not list(tables_holding_it())


def test_its_students_keep_their_accounts_and_gain_no_right(filled, first):
    delete(filled)
    assert first.api.get("me/")["username"] == "first"
    assert first.api.call("POST", "projects/", {"name": "我的"}).status_code == 403


def test_a_language_models_answers_go_and_what_they_cost_still_counts(filled):
    Answer.objects.create(project_id=filled.id, fingerprint=1, examples=[], content="南京")
    Allowance.objects.create(project_id=filled.id, endpoint="lab", tokens=7, own_labels=["南京"])
    delete(filled)
    assert not Answer.objects.exists()
    assert list(Allowance.objects.values_list("project", "tokens", "own_labels")) == [(None, 7, [])]


def test_it_does_not_end_while_a_file_cannot_be_removed(filled, settings, monkeypatch):
    def refuse(path):
        raise PermissionError

    filled.api.patch(filled.path, archived=True)
    job = ask(filled).json()
    with monkeypatch.context() as windows:
        windows.setattr(erasing, "remove", refuse)
        run_steps(12)
    assert "in use" in filled.api.get(f"jobs/{job['id']}/")["stage"]
    filled.api.finish(job)
    assert not any(settings.HOME.glob("uploads/*"))


def test_a_deletion_that_has_failed_is_taken_up_again(filled, monkeypatch):
    filled.api.patch(filled.path, archived=True)
    with monkeypatch.context() as broken:
        broken.setattr(deleting, "erase_rows", None)
        assert filled.api.wait(ask(filled).json())["state"] == "failed"

    def an_hour_later():
        Job.objects.update(finished_at=F("finished_at") - timedelta(hours=1))
        deleting.resume_deletions()
        run_steps()
        return Job.objects.get().pk

    assert an_hour_later() == an_hour_later()
    assert row_counts(filled.id) == SHELL
