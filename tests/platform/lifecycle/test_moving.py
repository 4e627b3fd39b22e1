"""tests/upkeep/test_moving.py has the moves between installations."""

import io
import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User

from annotator.jobs.models import Job
from annotator.lifecycle.loading import Loader
from annotator.projects.models import Project
from tests.platform.lifecycle.support import row_counts
from tests.platform.support import LocalApi, run_steps
from tests.support.project_files import (
    Forgery,
    delete,
    export_of,
    imported,
    members_of,
    start_import,
    zipped,
)

LOC = [{"start": 2, "end": 4, "label": "LOC"}]


@pytest.fixture
def worked(project, first):
    project.add(["我去南京", "他去北京"])
    project.draw()
    first.submit(first.take(1)[0], LOC, active_ms=60_000)
    return project


@pytest.fixture
def colleague():
    return LocalApi(User.objects.create_user("colleague"))


def sources(project):
    return sorted(row["provenance"]["source"] for row in project.export())


def test_the_file_holds_no_password_token_or_invitation(worked):
    token, link = worked.api.post("me/token/")["token"], worked.post("invitations/")["url"]
    everything = b"".join(members_of(export_of(worked)).values()).decode()
    assert "我去南京" in everything
    hashed = User.objects.get(username="first").password
    for secret in (token, link.rstrip("/").rpartition("/")[2], hashed):
        assert secret not in everything


def test_people_keep_their_credit_and_get_no_rights(worked, first, colleague):
    copy = imported(colleague, export_of(worked))
    assert sources(copy) == sources(worked) == ["first", "rules"]
    members = copy.get("members/")["results"]
    assert [(m["username"], m["active"]) for m in members] == [
        ("colleague", True), ("supervisor", False), ("first", False),
    ]  # fmt: skip
    for namesake in (first.api, worked.api):
        assert namesake.call("GET", copy.path).status_code == 404
    stand_in = f"{copy.path}members/{members[2]['id']}/"
    User.objects.filter(username="colleague").update(is_superuser=True)
    assert colleague.call("PATCH", stand_in, {"active": True}).status_code == 400
    assert colleague.call("POST", stand_in + "password/").status_code == 400
    account = Project.objects.get(pk=copy.id).memberships.last().user
    assert not account.is_active and not account.has_usable_password()


def test_a_match_gives_the_work_but_not_the_role_in_the_file(worked, add_member, colleague):
    forgery = Forgery(export_of(worked))
    forgery.set("projects_membership", role="supervisor", active=True)
    copy = imported(colleague, forgery.content())
    heir = add_member("heir", to=copy)
    arrival = copy.get("arrivals/")["results"][1]
    assert copy.post(f"arrivals/{arrival['id']}/match/", member=heir.member_id)["role"] == "student"
    assert sources(copy) == ["heir", "rules"]
    assert len(heir.get("my-work/")["results"]) == len(heir.take()) == 1
    assert [row["username"] for row in copy.get("arrivals/")["results"]] == ["supervisor"]


def test_two_who_answered_one_sentence_are_not_made_one(project, first, add_member, colleague):
    project.add(["我去南京"])
    project.draw(overlap_share=1)
    first.submit(first.take()[0], LOC)
    copy = imported(colleague, export_of(project))
    heir = add_member("heir", to=copy)
    heir.submit(heir.take()[0], [])
    supervisor, arrival = (row["id"] for row in copy.get("arrivals/")["results"])
    for one, other in [(arrival, heir.member_id), (arrival, supervisor), (heir.member_id,) * 2]:
        answer = colleague.call("POST", f"{copy.path}arrivals/{one}/match/", {"member": other})
        assert answer.status_code == 400


def test_later_documents_follow_the_moved_ones_in_exports(worked):
    copy = imported(worked.api, export_of(imported(worked.api, export_of(worked))))
    copy.add(["又到上海"])
    *moved, later = (row["document_id"] for row in copy.export())
    assert moved == [row["document_id"] for row in worked.export()]
    assert later > max(moved)


def test_releases_and_named_exports_move_byte_for_byte(worked):
    for role, place in {"seed": "上海", "dev": "苏州", "test": "杭州"}.items():
        worked.add([{"text": f"我去{place}", "spans": LOC}], f"{role}.jsonl", role=role)
    worked.run("releases/", name="1.0")
    worked.export()
    named = worked.post("exports/", format="bio")
    worked.api.finish(named)
    worked.api.patch(f"{worked.path}exports/{named['id']}/", title="投稿")

    def files(project, path):
        return [project.api.download(row["url"]) for row in project.get(path)["results"]]

    exports, releases = files(worked, "exports/"), files(worked, "releases/")
    copy = imported(worked.api, export_of(worked))
    delete(worked)
    assert (files(copy, "exports/"), files(copy, "releases/")) == (exports[:1], releases)


def test_the_export_waits_for_a_job_that_is_half_done(project):
    export, upload = project.post("exports/", format="project"), project.upload(["我去南京"])
    Job.objects.get(pk=export["id"]).steps.update(priority=-1)
    run_steps(1)
    assert "other jobs" in project.api.get(f"jobs/{export['id']}/")["stage"]
    project.api.finish(upload)
    content = project.api.download(project.api.finish(export)["url"])
    assert len(imported(project.api, content).export()) == 1


def test_a_file_starts_no_job_and_brings_no_address(worked):
    worked.export()
    forgery = Forgery(export_of(worked))
    forgery.set("jobs_job", state="queued", result=json.dumps({"url": "javascript:alert(1)"}))
    jobs = imported(worked.api, forgery.content()).get("jobs/?kind=export")["results"]
    assert [(job["state"], job["result"]) for job in jobs] == [("cancelled", {})]


def forged(change):
    def make(content):
        forgery = Forgery(content)
        change(forgery)
        return forgery.content()

    return make


def setting(table, **values):
    return forged(lambda forgery: forgery.set(table, **values))


def flipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as members:
        member = members.getinfo("tables/corpus_sentence.jsonl")
    at = member.header_offset + 90
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def adding_file(path):
    return forged(lambda f: f.manifest["files"].update({path: min(f.manifest["files"].values())}))


def spoiling_upload(forgery):
    forgery.members[f"files/{min(forgery.manifest['files'].values())}"] += b"!"


def bomb(forgery):
    forgery.members["tables/corpus_sentence.jsonl"] = b" " * 20_000_000


def pointing_at_another_project(forgery):
    """It names a sentence that is here, and no longer in the file."""
    first, _ = forgery.rows("corpus_sentence")
    forgery.store("corpus_sentence", [first])


DAMAGED, FOREIGN = "damaged or incomplete", "not a project file"
BAD_FILES = {
    "text": (lambda _: b"text", FOREIGN),
    "cut off": (lambda content: content[:-100], FOREIGN),
    "a backup": (lambda _: zipped({"manifest.json": "{}"}), FOREIGN),
    "no manifest to speak of": (lambda _: zipped({"project.json": "[]"}), DAMAGED),
    "a flipped bit": (flipped, DAMAGED),
    "a changed upload": (forged(spoiling_upload), DAMAGED),
    "a lost table": (forged(lambda f: f.members.pop("tables/corpus_block.jsonl")), DAMAGED),
    "a lost row": (forged(lambda f: f.manifest["rows"].update(corpus_sentence=3)), DAMAGED),
    "a newer format": (forged(lambda f: f.manifest.update(format=2, more=1)), "newer version"),
    "a newer table": (
        forged(lambda f: f.manifest["migrations"].append(["corpus", "9999_later"])),
        "newer version",
    ),
    "a bomb": (forged(bomb), "far more than"),
    "another packing": (lambda content: Forgery(content).content(zipfile.ZIP_BZIP2), DAMAGED),
    "a file that escapes": (adding_file("uploads/../../outside"), DAMAGED),
    "a file of no row": (adding_file("models/1/crf-0/manifest.json"), DAMAGED),
    "a row's path that escapes": (setting("corpus_upload", path="../secret-key"), DAMAGED),
    "another project's row": (forged(pointing_at_another_project), DAMAGED),
    "another project": (setting("annotation_batch", project_id=10**9), DAMAGED),
    "an account here": (forged(lambda f: f.store("auth_user", f.rows("auth_user")[:1])), DAMAGED),
    "an id twice": (setting("corpus_sentence", id=1), DAMAGED),
    "an endless id": (setting("annotation_revision", item_id=10**30), DAMAGED),
    "text for a number": (setting("corpus_sentence", start="one"), DAMAGED),
    "no such role": (setting("projects_membership", role="owner"), DAMAGED),
    "no colour": (setting("projects_label", colour="red;"), DAMAGED),
    "broken JSON": (setting("annotation_revision", spans="[{"), DAMAGED),
    "a span outside": (
        setting("annotation_revision", spans=json.dumps([LOC[0] | {"end": 99}])),
        DAMAGED,
    ),
    "no live layer": (forged(lambda f: f.store("tagging_highlighting", [])), DAMAGED),
}


def everything_stored(home):
    rows = {pk: row_counts(pk) for pk in Project.objects.values_list("pk", flat=True)}
    shell = {"projects_project": 1, "jobs_job": 1}
    files = {path for path in home.rglob("*") if path.is_file()}
    return {pk: n for pk, n in rows.items() if n != shell}, User.objects.count(), files


def test_a_bad_file_gets_a_clear_refusal_and_leaves_nothing(worked, settings, monkeypatch):
    monkeypatch.setattr("annotator.lifecycle.project_file._ANYWAY_BYTES", 10**6)
    content = export_of(worked)
    before, exported, wrong = everything_stored(settings.HOME), worked.api.get("projects/"), {}
    for name, (make, reason) in BAD_FILES.items():
        job = worked.api.wait(start_import(worked.api, make(content)))
        if reason not in (job["error"] or "") or everything_stored(settings.HOME) != before:
            wrong[name] = job["error"]
    assert not wrong
    assert worked.api.get("projects/") == exported


def test_a_row_cannot_claim_the_file_of_another_project(worked, settings):
    forgery = Forgery(export_of(worked))
    forgery.manifest["files"] = {}
    copy = imported(worked.api, forgery.content())
    paths = [Project.objects.get(pk=each.id).uploads.get().path for each in (worked, copy)]
    assert [(settings.HOME / path).exists() for path in paths] == [True, False]


def test_a_project_that_the_disk_cannot_hold_is_refused(worked, monkeypatch):
    content = export_of(worked)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50 * 2**20))
    assert "50 MB free" in worked.api.wait(start_import(worked.api, content))["error"]


def test_nobody_sees_a_project_before_it_is_whole(worked, colleague, monkeypatch):
    job, load = start_import(colleague, export_of(worked)), Loader.load
    seen = []

    def load_and_look(loader):
        load(loader)
        seen.append(colleague.get("projects/")["count"])
        seen.append(colleague.call("GET", f"projects/{job['project']}/").status_code)
        seen.append(worked.api.call("GET", f"jobs/{job['id']}/").status_code)
        colleague.post(f"jobs/{job['id']}/cancel/")

    monkeypatch.setattr(Loader, "load", load_and_look)
    assert colleague.wait(job)["state"] == "cancelled"
    assert seen == [0, 404, 404]
    assert row_counts(job["project"]) == {"projects_project": 1, "jobs_job": 1}
