"""Tokens of earlier releases go on working, and no copy of the data holds one that does."""

import json
import zipfile

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from annotator.serving.database import prepare_database
from tests.upkeep.support import FILES, project_of, unpack, zhuanming


def login_of(token):
    return Client().get("/api/v1/me/", HTTP_AUTHORIZATION=f"Token {token}").json().get("username")


@pytest.mark.parametrize("way", ["upgraded", "restored into postgresql"])
def test_earlier_tokens_work_and_are_stored_only_as_hashes(way, move_to, tmp_path, settings):
    with zipfile.ZipFile(FILES / "backup-2.zip") as backup:
        lines = backup.read("tables/authtoken_token.jsonl").splitlines()
    tokens = [row[0] for line in lines for row in json.loads(line)]
    settings.AUTOMATIC_BACKUPS = False
    if way == "upgraded":
        unpack(FILES / "format-2.tar.xz", move_to(tmp_path))
        prepare_database()
    else:
        move_to(tmp_path, "postgresql")
        zhuanming("restore", FILES / "backup-2.zip")
    assert len({login_of(token) for token in tokens} - {None}) == len(tokens) == 6

    project_of("supervisor")
    sessions = list(Session.objects.values_list("pk", flat=True))
    zhuanming("backup", tmp_path / "new.zip")
    connection.close()
    with zipfile.ZipFile(tmp_path / "new.zip") as backup:
        saved = b"".join(backup.read(name) for name in backup.namelist() if "tables/" in name)
    assert sessions
    assert not [secret for secret in tokens + sessions if secret.encode() in saved]
    files = b"".join(file.read_bytes() for file in tmp_path.glob("zhuanming.sqlite3*"))
    assert not [token for token in tokens if token.encode() in files]
