from contextlib import closing

import psycopg2
import pytest
from redis import Redis

from tests.support.services import PostgreSQLServer, RedisServer, require


def test_postgresql_keeps_committed_text_through_a_crash():
    with PostgreSQLServer() as server:
        with closing(psycopg2.connect(server.url)) as database, database.cursor() as cursor:
            cursor.execute("CREATE TABLE names AS SELECT '𠮷田' AS name")
            database.commit()
        server.kill()
        assert not server.answers()
        server.start()
        with closing(psycopg2.connect(server.url)) as database, database.cursor() as cursor:
            cursor.execute("SELECT name, length(name) FROM names")
            assert cursor.fetchall() == [("𠮷田", 2)]
    assert not server.running
    assert not server.folder.exists()


def test_redis_comes_back_empty_after_a_crash():
    with RedisServer() as server:
        Redis.from_url(server.url).set("message", "waiting")
        server.kill()
        assert not server.answers()
        server.start()
        assert Redis.from_url(server.url).get("message") is None


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_a_missing_program_skips_a_test_but_fails_it_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="absent") as raised:
        require("absent-program")
    assert raised.type is outcome
