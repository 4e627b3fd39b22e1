"""What people are told while the database is away or the disk is full."""

import errno
import sqlite3

import psycopg2
import pytest
from django.db import connection

from annotator.common.outages import DISK_FULL, NO_DATABASE, outage_behind
from tests.support.services import HOST, free_port


def error_of(action, *arguments):
    with pytest.raises((sqlite3.Error, psycopg2.Error)) as caught:
        action(*arguments)
    return caught.value


def test_outages_are_told_from_faults_in_a_query(tmp_path):
    first, second = (sqlite3.connect(tmp_path / "db", timeout=0) for _ in range(2))
    first.executescript("CREATE TABLE t (x); PRAGMA max_page_count = 2")
    too_much = error_of(first.execute, "INSERT INTO t VALUES (zeroblob(100000))")
    assert outage_behind(too_much) is DISK_FULL
    assert outage_behind(error_of(first.execute, "SELECT * FROM missing")) is None
    first.rollback()
    first.execute("BEGIN IMMEDIATE")
    assert outage_behind(error_of(second.execute, "BEGIN IMMEDIATE")) is NO_DATABASE
    nobody = f"postgresql://{HOST}:{free_port()}/none"
    assert outage_behind(error_of(psycopg2.connect, nobody)) is NO_DATABASE


def test_the_api_and_the_pages_say_that_the_database_is_away(supervisor, project):
    def away(*_):
        raise psycopg2.OperationalError("gone")

    supervisor.client.raise_request_exception = False
    with connection.execute_wrapper(away):
        answer, page = supervisor.call("GET", project.path), supervisor.call("GET", "/")
    assert (answer.status_code, page.status_code) == (503, 503)
    assert answer.json()["error"]["code"] == "database_unavailable"
    assert "The database does not answer" in page.content.decode()


def test_an_upload_without_room_is_answered_and_leaves_no_file(project, settings, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", no_room)
    answer = project.api.call("POST", project.path + "imports/", {}, ("a.txt", "南京".encode()))
    assert (answer.status_code, answer.json()["error"]["code"]) == (507, "disk_full")
    assert list(settings.HOME.glob("uploads/*")) == []
    assert project.get("imports/")["count"] == 0
