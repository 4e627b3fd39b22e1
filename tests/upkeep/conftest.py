"""These tests need databases that they may replace, so each has installations of its own."""

import uuid
from contextlib import closing

import environ
import psycopg2
import pytest
from django.db import connections

from annotator.tagging import taggers
from tests.support.services import postgresql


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
