"""Real processes: the demo, a second server, and a server stopped."""

import subprocess
import time

from tests.support.api import ProjectApi
from tests.support.server import ROOT, Zhuanming


def test_the_demo_is_ready_for_the_first_account_and_a_second_server_is_refused(tmp_path):
    with Zhuanming(tmp_path, "--demo", "--workers", "1") as server:
        api = server.create_supervisor()
        [demo] = api.get("projects/")["results"]
        project = ProjectApi(api, demo["id"])
        api.finish(project.get("jobs/?kind=draw")["results"][0])
        assert project.get("progress/")["corpus"]["documents"] == 60
        assert any(assignment["spans"] for assignment in project.take())

        second = subprocess.run(
            [*server.command, "serve"], env=server.env, cwd=ROOT, capture_output=True, text=True
        )
        assert second.returncode == 1
        assert second.stderr.startswith("Error: Zhuanming is running already")
        [worker] = server.workers()
    assert not worker.is_running()


def test_a_home_with_url_characters_in_its_name_is_served_opened_and_checkpointed(tmp_path):
    home, opened = tmp_path / "专名 100%41 #1?", tmp_path / "opened"
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"', encoding="utf-8")
    browser.chmod(0o700)
    with Zhuanming(home, "--open", "--workers", "1", env={"BROWSER": str(browser)}) as server:
        link = server.setup_link()
        project = server.create_supervisor().new_project()
        project.add([f"{number:040}，张三到了北京。" for number in range(30_000)])
        assert opened.read_text("utf-8").strip() == link
        assert (home / "broker.sqlite3").stat().st_size
        # The work has left SQLite's log while the server still runs.
        database, deadline = home / "zhuanming.sqlite3", time.monotonic() + 60
        while database.stat().st_size < 2_000_000:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert {path.name for path in tmp_path.iterdir()} == {home.name, "browser", "opened"}
    assert "broker cannot be reached" not in server.log.read_text("utf-8")
