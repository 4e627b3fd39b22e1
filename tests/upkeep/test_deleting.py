"""After a deletion, nothing in the installation holds the project's text."""

import sqlite3
from contextlib import closing

from django.db import connection

from annotator.lifecycle import compacting
from annotator.upkeep.backup_folder import DAILY, add_backup
from tests.platform.lifecycle.support import all_shown, row_counts
from tests.platform.support import run_steps
from tests.support.project_files import delete, export_of
from tests.upkeep.history import SENTENCES
from tests.upkeep.support import project_of

SECRET = "夔龘麤"
SPELLINGS = [SECRET.encode(), ascii(SECRET).strip("'").encode(), SECRET.encode("utf-32-le")]


def files_in(home):
    lasting = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path for path in lasting if not path.name.startswith("zhuanming.sqlite3")}


def holding_it(home):
    files = (path for path in home.rglob("*") if path.is_file())
    found = (path for path in files if any(map(path.read_bytes().__contains__, SPELLINGS)))
    return {path.relative_to(home).parts[0] for path in found}


def secret_project(api):
    project = api.new_project(name=SECRET)
    words = ("words.txt", f"{SECRET}\n经理".encode())
    api.ok("POST", project.path + "word-lists/", {"label": "PER", "replaces_default": True}, words)
    name = [{"start": 0, "end": 3, "label": "PER"}]
    seeds = [{"text": f"{SECRET}第{n}次到了。", "spans": name} for n in range(40)]
    project.add([*seeds, *SENTENCES[:60]], f"{SECRET}.jsonl", role="seed")
    project.add(f"{SECRET}走了{n}里。" for n in range(300))
    project.draw(200)
    project.submit(project.take(1)[0], name)
    project.post("entities/", name=SECRET, label="PER")
    project.get("names/")
    project.run("training-runs/", engines=["trigram"])
    project.export()
    export_of(project)
    run_steps()
    return project


def test_nothing_is_left_and_other_projects_are_untouched(home, expected):
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete = OFF")  # As most builds have it.
    other = project_of("supervisor", expected["project"])
    run_steps()
    before = all_shown(other, ["jsonl"])
    rows, files = row_counts(other.id), files_in(home)
    project = secret_project(other.api)
    assert holding_it(home) >= {"uploads", "exports", "zhuanming.sqlite3-wal"}
    assert {"models", "desk"} <= {
        path.relative_to(home).parts[0] for path in files_in(home) - files
    }

    assert delete(project) == {"backups": []}
    run_steps()
    assert holding_it(home) == set()
    assert (row_counts(other.id), files_in(home)) == (rows, files)
    assert all_shown(other, ["jsonl"]) == before
    assert other.post("tag/", texts=["我去南京"])["results"]


def test_the_backups_that_hold_it_are_named(home, expected):
    api = project_of("supervisor", expected["project"]).api
    add_backup(DAILY)
    project = api.new_project()
    holding = [add_backup(DAILY).name]
    api.patch(project.path, archived=True)
    assert holding[0] in api.call("GET", f"/{project.path}life/").content.decode()
    assert project.get("backups/") == delete(project) == {"backups": holding}
    assert holding[0] in api.call("GET", "/").content.decode()


def test_a_large_database_is_rewritten_only_when_nobody_saves(home, expected, monkeypatch):
    monkeypatch.setattr(compacting, "_QUICK_BYTES", 0)
    student = project_of(expected["student"]["username"], expected["project"])
    api = project_of("supervisor", expected["project"]).api
    project = api.new_project(archived=True)
    student.submit(student.take(1)[0], [])
    monkeypatch.setattr(compacting, "_QUIET", compacting._QUIET * 60)
    job = api.ok("DELETE", project.path, {"name": "试验"})
    while "nobody works" not in (api.get(f"jobs/{job['id']}/")["stage"] or ""):
        assert api.get(f"jobs/{job['id']}/")["finished_at"] is None
        run_steps(1)
    monkeypatch.setattr(compacting, "_QUIET", compacting._QUIET * 0)
    with closing(sqlite3.connect(home / "zhuanming.sqlite3")) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM jobs_job")
        run_steps(8)
        assert "finish reading" in api.get(f"jobs/{job['id']}/")["stage"]
    api.finish(job)
