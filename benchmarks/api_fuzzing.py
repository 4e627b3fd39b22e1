"""Runs schemathesis on our own schema, against a throwaway server, and fails on any 500.

Needs ``pip install schemathesis``. The ids in the routes name rows of a small real project, so
that requests get past the lookups.
"""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from tests.support.sentences import demo_sentences, unlabelled
from tests.support.server import Zhuanming
from tests.support.services import postgresql

_IDS = {
    "project_id": 1, "assignment_id": 1, "job_id": 1, "import_id": 1, "label_id": 1,
    "member_id": 2, "sentence_id": 1, "number": 1, "question_id": 1, "fix_id": 1, "ruling_id": 1,
}  # fmt: skip


@click.command()
@click.option("--examples", default=25, help="For each operation.")
@click.option("--postgresql", "on_postgresql", is_flag=True, help="Instead of SQLite.")
def main(examples: int, on_postgresql: bool) -> None:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = {"DATABASE_URL": stack.enter_context(postgresql())} if on_postgresql else {}
        server = stack.enter_context(Zhuanming(home, "--workers", "1", env=env))
        api = server.create_supervisor()
        project = api.new_project()
        server.add_member(project, "student")
        project.add(unlabelled(demo_sentences()[:15]))
        project.draw()
        project.submit(project.take()[0], [])
        settings = "".join(f'"path.{name}" = {value}\n' for name, value in _IDS.items())
        (home / "schemathesis.toml").write_text(f"[parameters]\n{settings}", "utf-8")
        run = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/schema/"),
                *("--header", f"Authorization: {api.session.headers['Authorization']}"),
                *("--checks", "not_a_server_error", "--phases", "coverage,fuzzing"),
                *("--max-examples", str(examples), "--seed", "1"),
                *("--exclude-path", "/api/v1/me/token/"),  # It would revoke the token in use.
            ],
            cwd=home,
        )
        log = server.log.read_text("utf-8")
    tracebacks = log.count("Traceback")
    click.echo(f"{log if tracebacks else ''}Tracebacks in the server's log: {tracebacks}")
    sys.exit(run.returncode or tracebacks > 0)


if __name__ == "__main__":
    main()
