"""Real processes: the demo, a second server, and a server stopped."""

import subprocess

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
