"""What Zhuanming needs of the machine, and says at once when it is missing."""

import os
import sqlite3
import threading
from contextlib import closing

import pytest

from annotator.common.checkpoints import checkpoint
from annotator.home import home_folder
from annotator.upkeep import versions
from models_engine.messages import Refusal
from scripts.support import platforms
from tests.support.services import redis


def test_an_old_sqlite_is_refused(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Refusal, match=r"needs 3\.35"):
        versions.refuse_old_services()


def test_an_old_redis_is_refused_and_an_absent_one_is_not(settings, monkeypatch):
    with redis() as settings.REDIS_URL:
        versions.refuse_old_services()
        monkeypatch.setattr(versions, "_OLDEST_REDIS", 100)
        with pytest.raises(Refusal, match="needs 100"):
            versions.refuse_old_services()
    versions.refuse_old_services()


def test_a_checkpoint_waits_until_nobody_writes(tmp_path):
    database = tmp_path / "database"
    with closing(sqlite3.connect(database, isolation_level=None)) as writer:
        writer.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0;"
            "CREATE TABLE work AS SELECT zeroblob(100000); BEGIN IMMEDIATE"
        )
        thread = threading.Thread(target=checkpoint, args=[database])
        thread.start()
        thread.join(0.3)
        assert database.stat().st_size < 100_000
        writer.execute("COMMIT")
        thread.join()
        assert database.stat().st_size > 100_000


def test_a_folder_that_leaves_no_room_for_its_paths_is_refused(tmp_path, monkeypatch):
    folder, longest = tmp_path, os.pathconf(tmp_path, "PC_PATH_MAX")
    while len(str(folder)) < longest - 100:
        folder /= "x" * 40
    monkeypatch.setenv("ZHUANMING_HOME", str(folder))
    with pytest.raises(Refusal, match="too long"):
        home_folder()
    with pytest.raises(SystemExit, match="too long"):
        platforms.require_room_for_paths(folder, 140)
    platforms.require_room_for_paths(tmp_path, 140)


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [("PYTHONS", ["3.99"], "Install Python 3.99"), ("MACHINES", {}, "Docker")],
)
def test_where_a_package_is_not_built_the_script_says_what_to_do(monkeypatch, name, value, advice):
    assert platforms.fitting_python()
    monkeypatch.setattr(platforms, name, value)
    with pytest.raises(SystemExit, match=advice):
        platforms.fitting_python()
