"""Real processes: a worker killed in mid-job, a server stopped, and the demo."""

import subprocess
import time

import psutil

from tests.support.api import ProjectApi
from tests.support.server import ROOT, Zhuanming


def have_ended(processes):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes):
                return True
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    return False


def test_jobs_outlive_their_worker_and_their_server_and_workers_do_not(tmp_path):
    lines = [f"第{n}天，林晓岚从杭州去了南京。" for n in range(30_000)]
    with Zhuanming(tmp_path, "--workers", "1", env={"ZHUANMING_STEP_LEASE_SECONDS": "5"}) as server:
        project = server.create_supervisor().new_project()
        job = project.upload("\n".join(lines).encode(), "long.txt")
        while not project.api.get(f"jobs/{job['id']}/")["progress"]:
            time.sleep(0.02)
        [worker] = server.workers()
        worker.kill()
        assert project.api.get(f"jobs/{job['id']}/")["state"] == "running"
        assert project.api.finish(job)["sentences"] == len(lines)
        assert "lost their worker" in server.log.read_text("utf-8")

        [worker] = server.workers()
        worker.suspend()
        job = project.post("exports/", format="jsonl")
        server.kill()
        worker.resume()
        assert have_ended([worker])
        server.start()
        assert project.api.finish(job)["sentences"] == len(lines)
        assert [row["text"] for row in project.export()] == lines
        workers = server.workers()
    assert have_ended(workers)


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
