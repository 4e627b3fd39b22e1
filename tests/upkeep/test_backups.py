import json
import os
import shutil
import zipfile
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.serving.database import prepare_database
from annotator.serving.schedule import Chores
from annotator.tagging.models import WordListFile
from annotator.upkeep import backing_up, backup_folder
from annotator.upkeep.archive import open_archive
from models_engine.messages import Refusal
from tests.upkeep.support import project_of, zhuanming


def front_page(username):
    return project_of(username).api.call("GET", "/").content.decode()


def while_files_are_copied(monkeypatch, interfere):
    add_files, waiting = backing_up.Writer.add_files, [interfere]

    def add_after_interfering(writer, source):
        while waiting:
            waiting.pop()()
        return add_files(writer, source)

    monkeypatch.setattr(backing_up.Writer, "add_files", add_after_interfering)


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(home, tmp_path, monkeypatch):
    before = User.objects.count()
    while_files_are_copied(monkeypatch, lambda: User.objects.create_user("later"))
    zhuanming("backup", tmp_path / "备份.zip")
    with open_archive(tmp_path / "备份.zip") as archive:
        assert archive.manifest.rows["auth_user"] == before
    assert os.name == "nt" or (tmp_path / "备份.zip").stat().st_mode & 0o077 == 0
    assert "exists already" in zhuanming("backup", tmp_path / "备份.zip", status=1)
    assert "备份.zip" in front_page("supervisor")
    assert "备份.zip" not in front_page("reviewer")


def test_a_file_that_leaves_with_its_row_meanwhile_is_missed_by_no_row(home, monkeypatch):
    word_list = WordListFile.objects.get()

    def remove():
        word_list.delete()
        (home / word_list.path).unlink()

    while_files_are_copied(monkeypatch, remove)
    manifest = backing_up.write_backup(home / "b.zip", pooled=True)
    assert (manifest.rows["tagging_wordlistfile"], manifest.missing) == (0, [])


def test_a_file_that_is_lost_already_is_named_and_the_rest_is_saved(home):
    path = WordListFile.objects.get().path
    (home / path).unlink()
    assert f"{path} is missing" in zhuanming("backup")
    assert "is whole" in zhuanming("restore", "--check", *home.glob("backups/*.zip"))


def test_a_full_disk_leaves_no_half_file_and_administrators_see_it(home, monkeypatch):
    free = iter([10**9] * 5 + [0])
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=next(free)))
        assert "too little space" in zhuanming("backup", "--daily", status=1)
    assert not [path for path in home.rglob("backups/**/*") if path.is_file()]
    assert "too little space" in front_page("supervisor")
    assert "backup failed" in zhuanming("doctor", status=1)
    zhuanming("backup", "--daily")
    assert "failed" not in front_page("supervisor")


def test_the_server_makes_one_backup_a_day_however_many_servers_look(home):
    Chores().look()
    Chores().look()
    [daily] = home.glob("backups/daily-*.zip")
    assert "is whole" in zhuanming("restore", "--check", daily)


def test_unchanged_files_are_stored_once_and_a_rotten_copy_is_replaced(home):
    first = backup_folder.make_daily_backup()
    first = first.rename(first.with_name("daily-2001-01-01-000000.zip"))
    rotten, *sound = home.glob("backups/files/*")
    rotten.write_bytes(b"rot")
    written = [file.stat().st_mtime_ns for file in sound]
    assert "damaged" in zhuanming("restore", "--check", first, status=1)
    second = backup_folder.make_daily_backup()
    assert [file.stat().st_mtime_ns for file in sound] == written
    zhuanming("restore", "--check", first)
    alone = shutil.copy(second, home)
    assert "whole backup folder" in zhuanming("restore", "--check", alone, status=1)


def test_rotation_keeps_days_weeks_and_months_and_the_files_that_they_need(move_to, tmp_path):
    pool = move_to(tmp_path) / "backups" / "files"
    pool.mkdir(parents=True)

    def add(name, number, migration="0001"):
        digest = f"{number:064x}"
        (pool / digest).touch()
        manifest = {
            "format": 1, "version": "", "created_at": "", "migrations": [["app", migration]],
            "columns": {}, "rows": {}, "files": {"uploads/a": digest}, "missing": [],
        }  # fmt: skip
        with zipfile.ZipFile(pool.parent / f"{name}.zip", "w") as members:
            members.writestr("manifest.json", json.dumps(manifest))

    add("before-upgrade-2020-01-01-000000", 1000)
    for retry in range(5):
        add(f"before-upgrade-2020-01-01-00010{retry}", 1000, "0002")
    add("to keep", 1001)
    for day in range(240):
        add(f"daily-{datetime(2020, 1, 1) + timedelta(day):%Y-%m-%d}-000000", day)
    backup_folder.rotate()
    assert [path.name[11:16] for path in backup_folder.backups_of("daily")] == [
        *("08-27", "08-26", "08-25", "08-24", "08-23", "08-22", "08-21", "08-16", "08-09"),
        *("07-31", "06-30", "05-31", "04-30", "03-31"),
    ]
    assert [path.stem[-3:] for path in backup_folder.backups_of("before-upgrade")] == ["104", "000"]
    assert len(list(pool.iterdir())) == 14 + 2


def test_no_upgrade_migrates_without_its_backup(home, settings):
    MigrationRecorder(connection).record_unapplied("tagging", "0002_last_scores")
    settings.BACKUP_FOLDER = home / "unplugged" / "backups"
    with pytest.raises(Refusal, match="was not upgraded"):
        prepare_database()


def test_a_database_that_newer_code_has_migrated_is_refused(home):
    MigrationRecorder(connection).record_applied("tagging", "9999_future")
    for command in (["worker"], ["manage", "migrate"], ["prune"], ["doctor"]):
        assert "newer version" in zhuanming(*command, status=1)
    zhuanming("backup", home / "newer.zip")
    assert "newer version" in zhuanming("restore", "--check", home / "newer.zip", status=1)
