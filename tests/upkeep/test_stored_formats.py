"""What earlier versions stored opens in this one. See docs/contributing.md."""

import re
from importlib.util import find_spec

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client, override_settings
from lxml import html

from annotator.serving.database import prepare_database
from annotator.upkeep.archive import open_archive
from annotator.upkeep.schema import applied_migrations
from models_engine.loading import load_tagger
from tests.browser.english import english_in
from tests.platform.support import assert_tallies_equal_a_recount, run_steps
from tests.support.sentences import bare
from tests.upkeep.earlier_answers import changed_answers
from tests.upkeep.support import (
    FILES,
    expected_of,
    export_as_released,
    project_of,
    unpack,
    zhuanming,
)

RELEASES = sorted(path.name.split(".")[0].split("-")[1] for path in FILES.glob("format-*.tar.xz"))
PAGES = (
    "", "corpus/", "models/", "models/errors/", "outlook/", "review/", "review/agreement/",
    "review/students/", "review/flags/", "names/", "guideline/", "questions/",
    "search/?text=经理", "search/fixes/", "people/", "export/", "settings/", "labels/", "log/",
    "documents/",
)  # fmt: skip
_OWN_WORDS = (
    "PER",
    "LOC",
    "ORG",
    "TIME",
    "TITLE",
    "other",
    "google-bert/bert-base-chinese",
    "tiny-encoder",
)


@pytest.fixture(autouse=True)
def time_zone_of_the_fixtures(settings):
    settings.TIME_ZONE = "UTC"


RECOUNTED = {
    "revised after adjudication": "contested",
    "adjudicated, then queued by a ruling": "contested",
    "answered after a flag": "skipped",
    "answered while left out": "open",
    "answered while left out, too": "open",
}
"""What 0.2.0 had miscounted, and the status that each sentence rightly has."""


def assert_is_recounted(project, expected):
    run_steps()
    cases = expected.get("cases", {})
    now = {name: project.get(f"review/sentences/{pk}/") for name, pk in cases.items()}
    assert {name: now[name]["status"] for name in RECOUNTED if cases} == (cases and RECOUNTED)
    late, changed = 0, []
    for record, earlier in zip(export_as_released(project), expected["records"], strict=True):
        late += record.pop("unchecked_labels", None) == ["TIME"]
        if record["provenance"]["set"] == "held-back":  # It was never among the scored or learnt.
            record["provenance"]["set"] = earlier["provenance"]["set"]
        if record != earlier:
            changed.append(record["text"])
    restored = ("adjudicated, then queued by a ruling", "answered after a flag")
    assert sorted(changed) == sorted(now[name]["text"] for name in restored if cases)
    assert (late > 200) == bool(cases)  # Only the second fixture's project gained a label.
    for stored in expected.get("answers", []):
        if stored["path"] == "my-feedback/":
            feedback = project_of(stored["user"], project.id).get("my-feedback/")["results"]
            gone = {row["text"] for row in stored["answer"]["results"]}
            gone -= {row["text"] for row in feedback}
            # An answer given after the reviewer's change was never changed by them.
            assert gone <= {case["text"] for case in now.values() if case["status"] == "disputed"}


def assert_documents_are_named(project):
    counts = {"suggested.jsonl": 30, "seed.jsonl": 120, "dev.jsonl": 40, "test.jsonl": 30}
    wanted = [(f"{file}#{n}", file) for file, count in counts.items() for n in range(1, count + 1)]
    named = dict.fromkeys((r["document"], r["source_file"]) for r in project.export())
    assert list(named) == [("原文.txt", "原文.txt"), *wanted]


def assert_reads_in_chinese(project):
    for page in ("guideline/", "log/"):
        url = f"/projects/{project.id}/{page}"
        shown = project.api.client.get(url, headers={"Accept-Language": "zh"}).content.decode()
        text = " ".join(html.fromstring(shown).xpath("//main//text()[not(ancestor::code)]"))
        text = re.sub(r"\S+\.(txt|jsonl|csv)", "", text)
        logins = User.objects.values_list("username", flat=True)
        assert not english_in(text, [*_OWN_WORDS, *logins]), page


def assert_is_whole(expected, restored):
    assert_tallies_equal_a_recount()
    browser = Client()
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"]):
        assert browser.post("/login/", expected["student"]).url == "/password/"
    own = {"new_password1": "quiet-room", "new_password2": "quiet-room"}
    assert browser.post("/password/", own).status_code == 302
    assert browser.get(f"/projects/{expected['project']}/my-work/").status_code == 200

    project = project_of("supervisor", expected["project"])
    changes = changed_answers(project.id, expected.get("answers", []))
    assert not changes, "\n".join(changes)
    for url, text in expected.get("downloads", {}).items():
        assert project.api.download(url).decode() == text
    assert_is_recounted(project, expected)
    assert_documents_are_named(project)
    stored = expected["tagged"]["results"]
    tagged = project.post("tag/", texts=[row["text"] for row in stored])["results"]
    assert [bare(row["spans"]) for row in tagged] == [bare(row["spans"]) for row in stored]
    reviews = [f"review/sentences/{sentence}/" for sentence in expected.get("cases", {}).values()]
    for page in (*PAGES, *reviews):
        assert project.api.call("GET", f"/projects/{project.id}/{page}").status_code == 200, page

    for stored_job in expected.get("unfinished", {}).values():
        job = project.api.get(f"jobs/{stored_job['id']}/")
        if restored and stored_job["state"] == "running":
            assert "Start it again" in job["error"]
        else:
            assert job["state"] == "succeeded", job

    student = project_of(expected["student"]["username"], project.id)
    assert not student.submit(student.take(1)[0], [])["conflict"]
    assert project.run("training-runs/", engines=["trigram"])["models"][0]["f"]["dev"] > 0.5
    assert_tallies_equal_a_recount()


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_home_folder_is_migrated_and_work_goes_on(release, move_to, tmp_path):
    expected = unpack(FILES / f"format-{release}.tar.xz", move_to(tmp_path))
    with open_archive(FILES / f"backup-{release}.zip") as archive:
        stored_migrations = archive.migrations
    prepare_database()
    prepare_database()
    backups = list(tmp_path.glob("backups/before-upgrade-*.zip"))
    assert len(backups) == (stored_migrations < applied_migrations(connection))
    for before in backups:
        with open_archive(before) as archive:
            assert archive.migrations == stored_migrations
            archive.check()
    assert_reads_in_chinese(project_of("supervisor", expected["project"]))
    assert_is_whole(expected, restored=False)

    texts = [row["text"] for row in expected["tagged"]["results"]]
    for path, stored in expected["models"].items():
        if "neural" not in path or find_spec("transformers"):
            tagged = load_tagger(tmp_path / path).tag(texts)
            assert [[list(span.key) for span in spans] for spans in tagged] == stored, path


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_backup_is_restored_into_postgresql_and_migrated(release, move_to, tmp_path):
    move_to(tmp_path, "postgresql")
    zhuanming("restore", FILES / f"backup-{release}.zip")
    assert_is_whole(expected_of(FILES / f"format-{release}.tar.xz"), restored=True)
