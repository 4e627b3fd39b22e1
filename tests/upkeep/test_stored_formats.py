"""What earlier versions stored opens in this one. See docs/development.md."""

from importlib.util import find_spec

import pytest
from django.db import connection
from django.test import Client, override_settings

from annotator.serving.database import prepare_database
from annotator.upkeep.archive import open_archive
from annotator.upkeep.schema import applied_migrations
from models_engine.loading import load_tagger
from tests.support.sentences import bare
from tests.upkeep.support import FILES, project_of, unpack, zhuanming

PAGES = (
    "", "corpus/", "models/", "models/errors/", "outlook/", "review/", "review/agreement/",
    "review/students/", "review/flags/", "review/consistency/", "guideline/", "questions/",
    "search/?text=经理", "search/fixes/", "people/", "export/", "settings/", "log/",
)  # fmt: skip


def assert_is_whole(expected):
    browser = Client()
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"]):
        assert browser.post("/login/", expected["student"]).status_code == 302
    assert browser.get(f"/projects/{expected['project']}/my-work/").status_code == 200

    project = project_of("supervisor", expected["project"])
    assert project.export() == expected["records"]
    stored = expected["tagged"]["results"]
    tagged = project.post("tag/", texts=[row["text"] for row in stored])["results"]
    assert [bare(row["spans"]) for row in tagged] == [bare(row["spans"]) for row in stored]
    for page in PAGES:
        assert project.api.call("GET", f"/projects/{project.id}/{page}").status_code == 200, page

    student = project_of(expected["student"]["username"], project.id)
    assert not student.submit(student.take(1)[0], [])["conflict"]
    assert project.run("training-runs/", engines=["trigram"])["models"][0]["f"]["dev"] > 0.5


@pytest.mark.parametrize("fixture", sorted(FILES.glob("format-*.tar.xz")), ids=lambda it: it.name)
def test_a_stored_home_folder_is_migrated_and_work_goes_on(fixture, move_to, tmp_path):
    expected = unpack(fixture, move_to(tmp_path))
    prepare_database()
    prepare_database()
    [before] = tmp_path.glob("backups/before-upgrade-*.zip")
    with open_archive(before) as archive:
        assert archive.migrations < applied_migrations(connection)
        archive.check()
    assert_is_whole(expected)

    texts = [row["text"] for row in expected["tagged"]["results"]]
    for path, stored in expected["models"].items():
        if "neural" not in path or find_spec("transformers"):
            tagged = load_tagger(tmp_path / path).tag(texts)
            assert [[list(span.key) for span in spans] for spans in tagged] == stored, path


def test_the_first_backup_format_is_restored_into_postgresql_and_migrated(
    expected, move_to, tmp_path
):
    move_to(tmp_path, "postgresql")
    zhuanming("restore", FILES / "backup-1.zip")
    assert_is_whole(expected)
