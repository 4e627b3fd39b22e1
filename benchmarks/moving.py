"""Moves a project from SQLite to PostgreSQL and back, then deletes it while someone saves.

    python -m benchmarks.moving [--characters 80000000]

The project holds the raw corpora as text, and MSRA's test set with its labels.
"""

import io
import json
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import click

from benchmarks import corpora
from benchmarks.scale.corpus import corpus_file
from benchmarks.scale.deployment import deployment
from benchmarks.scale.memory import peak_memory
from models_engine.formats.jsonl import record_to_json
from tests.support.api import ProjectApi
from tests.support.project_files import start_import

_PATIENCE = 3600
_GROWING = ("auth_user", "projects_membership", "projects_auditevent", "jobs_job")
"""An import adds its importer and its own jobs."""


@contextmanager
def timed(what: str, server: Any) -> Iterator[None]:
    def used() -> float:
        return sum(sum(worker.cpu_times()[:2]) for worker in server.workers())

    started, before = time.monotonic(), used()
    yield
    click.echo(f"{what}: {time.monotonic() - started:.0f} s, {used() - before:.0f} processor s")


def exported(project: Any, format: str) -> bytes:
    result = project.api.finish(project.post("exports/", format=format), _PATIENCE)
    return project.api.download(result["url"])


def packed(project: Any, server: Any) -> tuple[bytes, dict[str, int]]:
    with timed("  export", server):
        file = exported(project, "project")
    with zipfile.ZipFile(io.BytesIO(file)) as members:
        rows = json.loads(members.read("project.json"))["rows"]
    rows = {table: count for table, count in rows.items() if table not in _GROWING}
    click.echo(f"  file: {len(file) / 1e6:.0f} MB, {sum(rows.values()):,} rows")
    return file, rows


def delete_while_saving(project: Any, server: Any, needle: bytes) -> None:
    def files_with_text() -> int:
        files = (path for path in server.home.rglob("*") if path.is_file())
        return sum(needle in path.read_bytes() for path in files)

    api, other = project.api, project.api.new_project(auto_train_characters=0)
    other.add(["我去南京"])
    other.draw()
    [work], waits, before = other.take(1), [], files_with_text()
    name = api.patch(project.path, archived=True)["name"]
    with timed("  deletion", server):
        job = api.ok("DELETE", project.path, {"name": name})
        while (job := api.get(f"jobs/{job['id']}/"))["progress"] < 0.9 and not job["finished_at"]:
            started = time.monotonic()
            other.submit(work, [])
            waits.append(time.monotonic() - started)
            time.sleep(0.2)
        api.finish(job, _PATIENCE)
    click.echo(f"  slowest of {len(waits)} saves: {1000 * max(waits, default=0):.0f} ms")
    click.echo(f"  files that hold its first words: {before} before, {files_with_text()} after")


@click.command()
@click.option("--characters", default=80_000_000)
def main(characters: int) -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(embedded=True, workers=1) as server:
        click.echo("SQLite")
        project = server.create_supervisor().new_project(auto_train_characters=0)
        labelled = list(map(record_to_json, corpora.load("msra/test.bio")))
        project.api.finish(project.upload(labelled, role="test"), _PATIENCE)
        text = corpus_file(Path(folder), characters).read_bytes()
        project.api.finish(project.upload(text), _PATIENCE)
        file, rows = packed(project, server)
        digest = sha256(exported(project, "jsonl")).digest()
    for embedded in (False, True):
        with deployment(embedded=embedded, workers=1) as server, peak_memory() as peaks:
            click.echo("SQLite" if embedded else "PostgreSQL")
            api = server.create_supervisor()
            with timed("  import", server):
                project = ProjectApi(api, api.finish(start_import(api, file), _PATIENCE)["project"])
            file, now = packed(project, server)
            click.echo(f"  the worker's memory at most: {peaks['worker'] / 1e6:.0f} MB")
            differing = {table: (rows[table], n) for table, n in now.items() if n != rows[table]}
            click.echo(f"  tables with other counts: {differing or 'none'}")
            click.echo(f"  same export: {sha256(exported(project, 'jsonl')).digest() == digest}")
            if embedded:
                delete_while_saving(project, server, labelled[0]["text"][:12].encode())


if __name__ == "__main__":
    main()
