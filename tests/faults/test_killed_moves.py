"""The server is killed outright while a project arrives, and again while it is deleted."""

import sqlite3
from contextlib import closing, suppress

from tests.faults import text
from tests.faults.deployment import wait_until
from tests.support.api import ProjectApi
from tests.support.project_files import export_of, start_import
from tests.support.server import Zhuanming

SECRET = "夔龘麤"


def content_of(path):
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""


def test_a_kill_leaves_a_move_and_a_deletion_done(tmp_path):
    env = {"ZHUANMING_STEP_LEASE_SECONDS": "4", "ZHUANMING_AUTOMATIC_BACKUPS": "no"}
    with Zhuanming(tmp_path, "--workers", "1", env=env) as server:
        api = server.create_supervisor()
        original = api.new_project(labels=text.LABELS, auto_train_characters=0)
        original.add([f"{SECRET}走了{n}里。" for n in range(20)])
        original.draw()
        original.submit(original.take(1)[0], [])
        records, file = original.export(), export_of(original)

        def rows(table, project_id):
            with closing(sqlite3.connect(tmp_path / "zhuanming.sqlite3")) as database:
                query = f"SELECT count(*) FROM {table} WHERE project_id = ?"
                return database.execute(query, [project_id]).fetchone()[0]

        def kill_when(is_half_done):
            """It looks only while the worker stands still, so the moment cannot slip by."""
            [worker] = server.workers()

            def caught():
                worker.suspend()
                return is_half_done() or worker.resume()

            assert wait_until(caught, 120, pause=0.02)
            worker.kill()
            server.kill()
            server.start()

        job = start_import(api, file)
        copy = ProjectApi(api, job["project"])
        kill_when(
            lambda: rows("corpus_document", copy.id) and not rows("annotation_tally", copy.id)
        )
        api.finish(job)
        assert copy.export() == records
        assert rows("corpus_document", copy.id) == rows("corpus_document", original.id)
        assert len(list(tmp_path.glob("uploads/*"))) == 2

        def start_deleting(project):
            return api.ok(
                "DELETE", project.path, {"name": api.patch(project.path, archived=True)["name"]}
            )

        job = start_deleting(copy)
        kill_when(
            lambda: rows("corpus_upload", copy.id) and not rows("annotation_assignment", copy.id)
        )
        assert api.call("GET", copy.path).status_code == 404
        api.finish(job)
        assert original.export() == records
        api.finish(start_deleting(original))
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        assert not [path for path in files if SECRET.encode() in content_of(path)]
