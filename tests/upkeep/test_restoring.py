import json
import os
import zipfile

from django.apps import apps
from django.contrib.auth.models import User

from annotator.annotation.models import Assignment
from annotator.jobs.models import Job
from annotator.releases.models import Release
from annotator.serving.database import prepare_database
from annotator.upkeep import locks, restoring
from annotator.upkeep.archive import FOLDERS, open_archive
from annotator.upkeep.backup_folder import make_daily_backup
from tests.platform.support import run_steps
from tests.support.releases import assert_sound, rows_of, unzipped
from tests.upkeep.support import export_as_released, project_of, zhuanming


def everything_in(home):
    models = [m for m in apps.get_models(True) if m._meta.app_label != "sessions"]
    plain = {memoryview: bytes}

    def rows(model):
        found = list(model._base_manager.order_by("pk").values_list())
        return json.dumps(found, default=lambda v: str(plain.get(type(v), str)(v)), sort_keys=True)

    files = (file for name in FOLDERS for file in (home / name).rglob("*") if file.is_file())
    return {model: rows(model) for model in models} | {
        file.relative_to(home): hash(file.read_bytes()) for file in files
    }


def altered(backup, change):
    """A copy in which `change` has had its way with the manifest and the members."""
    with zipfile.ZipFile(backup) as source:
        members = {name: source.read(name) for name in source.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(copy := backup.with_name("altered.zip"), "w") as target:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            target.writestr(name, content)
    return copy


def new_assignment_id():
    assignment = Assignment.objects.first()
    assignment.pk = None
    assignment.save()
    return assignment.pk


def test_models_share_their_lexicon_again_after_a_restore(home, move_to, tmp_path):
    before = everything_in(home)
    zhuanming("backup", tmp_path / "backup.zip")
    restored = move_to(tmp_path / "restored")
    zhuanming("restore", tmp_path / "backup.zip")
    assert everything_in(restored) == before
    tries = list(restored.glob("models/**/lexicon/trie.npy"))
    different = {trie.read_bytes() for trie in tries}
    assert len({trie.stat().st_ino for trie in tries}) == len(different) < len(tries)


def test_a_release_outlasts_pruning_and_comes_back_from_a_backup(home, move_to, tmp_path):
    url = project_of("supervisor").run("releases/", name="1.0")["url"]
    content = project_of("supervisor").api.download(url)
    os.utime(home / Release.objects.get().path, (0, 0))
    zhuanming("prune")
    zhuanming("backup", tmp_path / "backup.zip")
    move_to(tmp_path / "server", "postgresql")
    zhuanming("restore", tmp_path / "backup.zip")
    project = project_of("supervisor")
    assert project.api.download(url) == content
    again = project.api.download(project.run("releases/", name="1.1")["url"])
    assert rows_of(unzipped(again)) == assert_sound(unzipped(content))


def test_everything_moves_to_postgresql_and_back_unchanged(home, move_to, tmp_path):
    before = everything_in(home)
    zhuanming("backup", tmp_path / "embedded.zip")
    known_to_a_browser = new_assignment_id()
    server = move_to(tmp_path / "server", "postgresql")
    zhuanming("restore", tmp_path / "embedded.zip")
    assert everything_in(server) == before
    zhuanming("backup", tmp_path / "server.zip")
    assert User.objects.create_user("next").pk == 5
    assert new_assignment_id() > known_to_a_browser

    move_to(home)
    User.objects.create_user("later")
    assert "--replace" in zhuanming("restore", tmp_path / "server.zip", status=1)
    said = zhuanming("restore", tmp_path / "server.zip", "--replace")
    assert everything_in(home) == before
    [kept] = home.glob("backups/before-restore-*.zip")
    assert str(kept) in said
    with open_archive(kept) as archive:
        assert archive.manifest.rows["auth_user"] == 5
        archive.check()
    assert new_assignment_id() > known_to_a_browser


def test_a_daily_backup_replaces_a_ruined_database_and_jobs_end_or_go_on(home, expected):
    project = project_of("supervisor")
    run_steps()  # What the upgrade has queued.
    running = project.post("training-runs/")
    run_steps(1)
    waiting = project.post("exports/", format="jsonl")
    daily = make_daily_backup()
    restoring.connection.close()
    (home / "zhuanming.sqlite3").write_bytes(b"no database" * 1000)
    assert "damaged" in zhuanming("doctor", status=1)

    zhuanming("restore", daily, "--replace")
    assert [path.read_bytes()[:2] for path in home.glob("replaced-*/*.sqlite3")] == [b"no"]
    project = project_of("supervisor")
    assert project.api.finish(waiting)["sentences"] == len(expected["records"])
    assert "Start it again" in str(Job.objects.get(pk=running["id"], state="failed").error)
    assert export_as_released(project) == expected["records"]


def test_a_restore_that_fails_changes_nothing_and_a_killed_one_is_completed(home, monkeypatch):
    backup = make_daily_backup()
    saved = everything_in(home)
    User.objects.create_user("later")
    (home / "uploads" / "later").write_bytes(b"later")
    before = everything_in(home)

    def fail(*_):
        raise OSError("No space left")

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "unpack_files", fail)
        zhuanming("restore", backup, "--replace", status=1)
    assert everything_in(home) == before
    assert not (home / "restoring").exists()

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "_move_files_in", fail)
        zhuanming("restore", backup, "--replace", status=1)
    prepare_database()
    assert everything_in(home) == {k: v for k, v in saved.items() if "exports" not in str(k)}


def test_a_faulty_backup_or_a_running_worker_is_refused_before_anything_is_touched(home):
    backup = make_daily_backup()
    before = everything_in(home)

    def refusal(file):
        return zhuanming("restore", file, "--replace", status=1)

    for path in ("../out", "/out", "uploads/../../out", "uploads/a\\..\\b", "C:out", "secret-key"):

        def rename(manifest, _, path=path):
            manifest["files"][path] = manifest["files"].popitem()[1]

        assert "damaged" in refusal(altered(backup, rename))
    assert "newer version" in refusal(altered(backup, lambda it, _: it.update(format=2)))
    assert "damaged" in refusal(altered(backup, lambda _, it: it.pop("tables/auth_user.jsonl")))
    (home / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in refusal(home / "cut.zip")
    with locks.presence():
        assert "Stop them all" in refusal(backup)
    assert everything_in(home) == before
    assert not list(home.glob("backups/before-restore*"))
