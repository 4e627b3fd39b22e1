"""What an installation must be able to do, whichever way it was made."""

import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tests.support.api import Api, ProjectApi
from tests.support.server import ROOT, Zhuanming

_PATIENCE = 3_600
"""Seconds. The first start may install everything, and the first training compiles the engine."""
_TEXT = "顾明舟昨天到了合肥。\r\n他在苏州见到了朋友。\r\n"


def check(holds: object, what: str, otherwise: str = "") -> None:
    if not holds:
        raise click.ClickException(f"Not so: {what}\n{otherwise}")
    click.echo(f"ok  {what}")


def whole_loop(server: Zhuanming, stop: Callable[[], None]) -> None:
    server.start(seconds=_PATIENCE)
    try:
        api = server.create_supervisor()
        _look_at_a_page(api)
        project, exported = _work(api)
        _command(server, "it backs up while it serves", "backup", "备份 1.zip")
        _refuse_a_second_server(server)
        api.patch(project.path, name="备份之后")
    finally:
        stop()
    check(server.process.returncode == 0, "it stops cleanly", str(server.process.returncode))
    time.sleep(2)
    # A restore is refused while any server or worker is left.
    _command(server, "it restores", "restore", "--replace", "备份 1.zip")
    server.start(seconds=_PATIENCE)
    try:
        check(project.get()["name"] == "试验", "the later change is gone")
        check(project.export() == exported, "the export equals the one before the backup")
        _delete(project, server.home)
    finally:
        stop()
    log = server.log.read_text("utf-8", "replace")
    check("Traceback" not in log, "the log has no traceback", log)


def _command(server: Zhuanming, what: str, *arguments: str) -> None:
    command = [*server.command, *arguments]
    done = subprocess.run(command, env=server.env, cwd=server.home, capture_output=True)
    check(done.returncode == 0, what, done.stderr.decode(errors="replace"))


def _refuse_a_second_server(server: Zhuanming) -> None:
    command = [*server.command, "serve", "--port", str(server.port)]
    env = server.env | {"ZHUANMING_HOME": "another home"}
    done = subprocess.run(command, env=env, cwd=server.home, capture_output=True, timeout=600)
    check(done.returncode == 1 and b"--port" in done.stderr, "no other server can take its port")


def _look_at_a_page(api: Api) -> None:
    page = api.session.get(f"{api.url}/login/", headers={"Accept-Language": "zh"}, timeout=60).text
    check("登录" in page, "its pages are translated")
    files = re.findall(r'"(/static/[^"]+)"', page)
    served = [api.session.get(api.url + file, timeout=60).ok for file in files]
    check(served and all(served), "it serves their files")


def _work(api: Api) -> tuple[ProjectApi, list[dict[str, Any]]]:
    project = api.new_project(auto_train_characters=0)
    api.finish(project.upload(_TEXT.encode("gbk"), "新 文本.txt"), _PATIENCE)
    api.finish(project.post("seed-sets/", characters=100), _PATIENCE)
    first = next(work for work in project.take() if work["text"].startswith("顾"))
    project.submit(first, [{"start": 7, "end": 9, "label": "ORG"}])
    seeds = (ROOT / "annotator/demo/data/news.jsonl").read_bytes()
    api.finish(project.upload(seeds, role="seed"), _PATIENCE)
    api.finish(project.post("training-runs/"), _PATIENCE)
    check(project.get("models/")["results"], "it imports and trains")
    exported = project.export()
    check([span["label"] for span in exported[0]["spans"]] == ["ORG"], "it exports the correction")
    return project, exported


def _delete(project: ProjectApi, home: Path) -> None:
    project.api.finish(project.post("training-runs/"), _PATIENCE)  # So that models are loaded.
    project.api.patch(project.path, archived=True)
    project.api.finish(project.api.ok("DELETE", project.path, {"name": "试验"}), _PATIENCE)
    kept = [*home.glob("uploads/*"), *home.glob("models/**/manifest.json")]
    check(not kept, "a deleted project leaves no upload or model", str(kept))
