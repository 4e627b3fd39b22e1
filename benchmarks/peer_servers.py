"""Throwaway doccano and Label Studio servers on loopback, each from an environment of its own."""

import os
import secrets
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import requests

HOST = "127.0.0.1"
PATIENCE_SECONDS = 600


class Client:
    def __init__(self) -> None:
        with socket.socket() as probe:
            probe.bind((HOST, 0))
            self.port = probe.getsockname()[1]
        self.session = requests.Session()
        self.session.trust_env = False

    def __call__(self, method: str, path: str, **arguments: Any) -> requests.Response:
        url = f"http://{HOST}:{self.port}{path}"
        response = self.session.request(method, url, timeout=PATIENCE_SECONDS, **arguments)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response

    def log_in(self, token: str) -> None:
        self.session.cookies.clear()
        self.session.headers["Authorization"] = f"Token {token}"


def wait_for(attempt: Callable[[], Any]) -> Any:
    """The first true result. A server that does not answer yet counts as a false one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := attempt():
                return result
        time.sleep(1)
    raise TimeoutError("The server did not answer in time.")


@contextmanager
def _running(command: list[Any], settings: Mapping[str, str], folder: Path) -> Iterator[None]:
    with (folder / "log").open("ab") as log:
        process = psutil.Popen(command, env=settings, cwd=folder, stdout=log, stderr=log)
    try:
        yield
    finally:
        family = [process, *process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(family, timeout=10)


def _environment(**settings: str) -> dict[str, str]:
    """Without our own database or broker, which these Django programs would pick up too."""
    return {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ} | settings


@contextmanager
def doccano(environment: Path) -> Iterator[Client]:
    """`doccano webserver` listens on every address, so this starts its gunicorn directly."""
    client, password, programs = Client(), secrets.token_hex(12), environment / "bin"
    backend = next(environment.glob("lib/*/site-packages/backend"))
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        settings = _environment(
            HOME=str(home),
            DOCCANO_HOME=str(home),
            MEDIA_ROOT=str(home / "media"),
            DATABASE_URL=f"sqlite:///{home / 'db.sqlite3'}",
            DJANGO_SETTINGS_MODULE="config.settings.production",
            STANDALONE="True",
            C_FORCE_ROOT="1",
        )
        for arguments in (["init"], ["createuser", "--username", "admin", "--password", password]):
            command = [str(programs / "doccano"), *arguments]
            subprocess.run(command, env=settings, check=True, capture_output=True)
        address = f"{HOST}:{client.port}"
        workers = f"--workers={2 * (os.cpu_count() or 1) + 1}"  # As `doccano webserver` does.
        web = [programs / "gunicorn", workers, "--bind", address, "--chdir", backend, "config.wsgi"]
        for server in (web, [programs / "doccano", "task", "--concurrency", "1"]):
            stack.enter_context(_running(server, settings, home))
        account = {"username": "admin", "password": password}
        client.log_in(
            wait_for(lambda: client("POST", "/v1/auth/login/", json=account).json()["key"])
        )
        yield client


def finish_doccano_job(ask: Client, job: requests.Response) -> str:
    """The job's id, once it has succeeded."""
    task = job.json()["task_id"]
    status = f"/v1/tasks/status/{task}"
    wait_for(lambda: ask("GET", status).json()["ready"])
    outcome = ask("GET", status).json()
    if outcome["error"] or (isinstance(outcome["result"], dict) and outcome["result"]["error"]):
        raise RuntimeError(f"doccano's job failed: {outcome}")
    return task


def doccano_project(ask: Client, jsonl: bytes) -> str:
    """Imports a file into a new project. Gives the path of its pages; its API has /v1 in front."""
    kind = "SequenceLabeling"
    project = {"name": "Sample", "description": "Sample", "project_type": kind}
    project["resourcetype"] = f"{kind}Project"
    path = f"/projects/{ask('POST', '/v1/projects', json=project).json()['id']}"
    upload = ask("POST", "/v1/fp/process/", files={"filepond": ("sample.jsonl", jsonl)}).text
    order = {"uploadIds": [upload], "format": "JSONL", "task": kind, "encoding": "utf_8"}
    finish_doccano_job(ask, ask("POST", f"/v1{path}/upload", json=order))
    return path


@contextmanager
def label_studio(environment: Path) -> Iterator[Client]:
    client, token = Client(), secrets.token_hex(20)
    with TemporaryDirectory() as home:
        settings = _environment(
            HOME=home,
            LABEL_STUDIO_BASE_DATA_DIR=home,
            LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN="true",
            COLLECT_ANALYTICS="false",
            LATEST_VERSION_CHECK="false",
            SENTRY_DSN="",
            FRONTEND_SENTRY_DSN="",
        )
        command = [
            *(environment / "bin" / "label-studio", "start", "--no-browser"),
            *("--internal-host", HOST, "--port", str(client.port), "--enable-legacy-api-token"),
            *("--username", "admin@example.org", "--password", secrets.token_hex(12)),
            *("--user-token", token),
        ]
        with _running(command, settings, Path(home)):
            wait_for(lambda: client("GET", "/health"))
            client.log_in(token)
            yield client
