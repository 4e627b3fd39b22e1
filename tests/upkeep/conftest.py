"""These tests need databases that they may replace, so each has installations of its own."""

import os
import shutil
import uuid
from contextlib import closing

import environ
import psycopg2
import pytest
from django.db import connections

from annotator.serving.database import prepare_database
from annotator.tagging import taggers
from tests.support.services import postgresql
from tests.upkeep.support import FILES, unpack


@pytest.fixture(scope="session")
def postgresql_url():
    with postgresql() as url:
        yield url


@pytest.fixture
def move_to(request, settings, monkeypatch, django_db_blocker):
    """``move_to(home)`` makes this process the installation in that folder, which it gives."""
    original = connections["default"]

    def move(home, database="sqlite"):
        if database == "sqlite":
            chosen = {"NAME": str(home / "zhuanming.sqlite3")}
        else:
            url, name = request.getfixturevalue("postgresql_url"), f"test_{uuid.uuid4().hex}"
            with closing(psycopg2.connect(url)) as server:
                server.autocommit = True
                server.cursor().execute(f"CREATE DATABASE {name}")
            chosen = environ.Env.db_url_config(url) | {"NAME": name, "OPTIONS": {}}
        leave()
        with monkeypatch.context() as patch:
            patch.setitem(connections.settings, "default", original.settings_dict | chosen)
            connections["default"] = connections.create_connection("default")
        home.mkdir(exist_ok=True)
        settings.HOME = home
        taggers._trained.cache_clear()
        return home

    def leave():
        if connections["default"] is not original:
            connections["default"].close()
            connections["default"] = original

    monkeypatch.setattr("annotator.jobs.services.wake", lambda *_: None)
    with django_db_blocker.unblock():
        yield move
        leave()


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    return folder, unpack(FILES / "format-1.tar.xz", folder)


@pytest.fixture
def expected(template):
    return template[1]


@pytest.fixture
def home(template, move_to, tmp_path, settings):
    """An installation with something in every app, migrated."""
    folder, _ = template
    move_to(folder)
    settings.AUTOMATIC_BACKUPS = False
    prepare_database()
    settings.AUTOMATIC_BACKUPS = True
    home = move_to(tmp_path / "home")
    shutil.copy(folder / "zhuanming.sqlite3", home)
    shutil.copy(folder / "database-id", home)
    for name in ("uploads", "models", "exports"):
        shutil.copytree(folder / name, home / name, copy_function=os.link)
    return home
