"""Each download runs in a process of its own, because the hub's client reads its settings once."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.services import HOST

pytest.importorskip("huggingface_hub", reason="the neural extra is not installed")

NAME = "someone/model"
SAFE = {"config.json": b"{}", "vocab.txt": b"[UNK]", "model.safetensors": b"weights"}
UNSAFE = {"pytorch_model.bin": b"pickle", "modeling.py": b"code"}

_FETCH = """
import sys
from models_engine.hub import model_folder
from models_engine.messages import Refusal
try:
    print(model_folder(sys.argv[1], newest="newest" in sys.argv))
except Refusal as refusal:
    print(refusal)
"""


def digest(content):
    return hashlib.sha256(content).hexdigest()


class Mirror(ThreadingHTTPServer):
    """Like real ones, it passes on the hub's word that the weights are also in Xet's store."""

    def __init__(self, home):
        super().__init__((HOST, 0), Handler)
        self.home, self.files, self.paths = home, SAFE | UNSAFE, []
        self.is_silent, self.lacks, self.closing = False, None, threading.Event()

    def fetch(self, *arguments):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("HF_") and "proxy" not in name.lower()
        }
        settings = {
            "HF_ENDPOINT": f"http://{HOST}:{self.server_port}",
            "HF_HOME": str(self.home),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DOWNLOAD_TIMEOUT": "1" if self.is_silent else "60",
            "PYTHONUTF8": "1",
        }
        self.paths.clear()
        return subprocess.run(
            [sys.executable, "-c", _FETCH, *arguments], env=inherited | settings,
            stdout=subprocess.PIPE, encoding="utf-8", check=True, timeout=120,
        ).stdout.strip()  # fmt: skip


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, path = self.server, self.path.partition("?")[0]
        mirror.paths.append(path)
        commit, name = digest(repr(mirror.files).encode())[:40], path.rpartition("/")[2]
        if mirror.is_silent:
            mirror.closing.wait()
        elif "/revision/" in path:
            self.answer(json.dumps({"id": NAME, "sha": commit}).encode())
        elif "/tree/" in path:
            self.answer(json.dumps([listed(*file) for file in mirror.files.items()]).encode())
        elif name in mirror.files and name != mirror.lacks:
            content = mirror.files[name]
            self.answer(content, {"X-Repo-Commit": commit, "ETag": f'"{digest(content)}"'})
        else:
            self.send_error(403)

    do_HEAD = do_GET  # noqa: N815

    def answer(self, content, headers=()):
        self.send_response(200)
        for header in dict(headers, **{"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def listed(name, content):
    entry = {"type": "file", "path": name, "size": len(content), "oid": digest(content)[:40]}
    large = {"oid": digest(content), "size": len(content), "pointerSize": 130}
    return entry | ({"lfs": large, "xetHash": digest(content)} if "model" in name else {})


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.closing.set()
        server.shutdown()


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_every_safe_file_comes_from_the_mirror_and_none_from_xet(mirror):
    assert files_in(mirror.fetch(NAME)) == SAFE
    assert not [path for path in mirror.paths if "xet" in path]


def test_a_downloaded_model_and_a_folder_need_no_network(mirror, tmp_path):
    folder = mirror.fetch(NAME)
    mirror.is_silent = True
    assert (mirror.fetch(NAME), mirror.paths) == (folder, [])
    assert (mirror.fetch(str(tmp_path), "newest"), mirror.paths) == (str(tmp_path), [])


def test_a_hub_that_never_answers_is_given_up_with_advice(mirror):
    mirror.is_silent = True
    said = mirror.fetch(NAME)
    assert "could not be downloaded (ReadTimeout)" in said
    assert "HF_ENDPOINT" in said


def test_a_download_that_was_cut_off_is_completed(mirror):
    mirror.lacks = "model.safetensors"
    assert "could not be downloaded" in mirror.fetch(NAME)
    mirror.lacks = None
    assert files_in(mirror.fetch(NAME)) == SAFE


def test_the_newest_version_is_fetched_on_request_or_else_the_one_at_hand(mirror):
    mirror.fetch(NAME)
    mirror.files["model.safetensors"] = b"better weights"
    folder = mirror.fetch(NAME, "newest")
    assert files_in(folder)["model.safetensors"] == b"better weights"
    mirror.is_silent = True
    assert mirror.fetch(NAME, "newest") == folder
