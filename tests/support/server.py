"""A real ``zhuanming serve`` on loopback, with its workers, in a folder of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.support.api import Api
from tests.support.services import HOST, free_port

ROOT = Path(__file__).parents[2]
PASSWORD = "quiet-reading-room"
CLASSROOM_HOST = "classroom.test"
"""Not localhost, so browsers treat it as an insecure origin. Chromium maps it to loopback."""

CHOSEN = {}
"""By handed-out password, the one that took its place. Either serves the `log_in` helpers."""


def choose_instead_of(handed_out):
    """The fields of the form that follows a first login."""
    CHOSEN[handed_out] = own = f"own-{handed_out}"
    return {"new_password1": own, "new_password2": own}


class Zhuanming:
    """``with Zhuanming(folder) as server:``; `env` may name DATABASE_URL and REDIS_URL."""

    def __init__(self, home, *arguments, env=None, command=(sys.executable, "-m", "annotator")):
        self.home, self.arguments, self.command = Path(home), arguments, command
        self.serving = [*command, "serve"]
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.log = self.home / "serve.log"
        self.certificate = self.home / "https" / "certificate.pem"
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.endswith("_URL")},
            "ZHUANMING_HOME": str(home),
            "ZHUANMING_ALLOWED_HOSTS": CLASSROOM_HOST,
            "LANGUAGE": "en",
            "ZHUANMING_NEURAL": "no",  # Else every training would go on to fine-tune BERT.
            **(env or {}),
        }
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, needs_worker=True, seconds=120):
        self.home.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.serving, "--port", str(self.port), *self.arguments],
                cwd=ROOT if "-m" in self.command else self.home,
                env=self.env,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if Api(self.url).call("GET", "health/").ok or not needs_worker:
                    return
            time.sleep(0.2)
        self.stop()
        raise AssertionError(self.log.read_text("utf-8", "replace"))

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait(60)

    def setup_link(self):
        return re.findall(r"http\S+/setup/\S+", self.log.read_text("utf-8", "replace"))[-1]

    def _send_form(self, url, api=None, **fields):
        """A browser's session after posting the form at `url`; `sent_to` is its next page."""
        api = api or Api(self.url, certificate=self.certificate)
        api.session.headers["Origin"] = self.url
        api.session.get(url, timeout=60)
        fields["csrfmiddlewaretoken"] = api.session.cookies["zhuanming_csrf"]
        answer = api.session.post(url, fields, allow_redirects=False, timeout=60)
        assert answer.status_code == 302, answer.text
        api.session.headers["X-CSRFToken"] = api.session.cookies["zhuanming_csrf"]
        api.sent_to = answer.headers["Location"]
        return api

    def _with_token(self, browser):
        return Api(self.url, browser.post("me/token/")["token"], self.certificate)

    def create_supervisor(self, username="supervisor"):
        """The first account, whose password is `PASSWORD`."""
        passwords = {"password1": PASSWORD, "password2": PASSWORD}
        return self._with_token(self._send_form(self.setup_link(), username=username, **passwords))

    def in_browser(self, username, password):
        """The API as someone calls it who is logged in with a cookie."""
        typed = {"username": username, "password": CHOSEN.get(password, password)}
        api = self._send_form(f"{self.url}/login/", **typed)
        if api.sent_to == "/password/":
            self._send_form(self.url + api.sent_to, api, **choose_instead_of(password))
        return api

    def log_in(self, username, password):
        return self._with_token(self.in_browser(username, password))

    def add_member(self, project, username, role="student"):
        """The project as a new member sees it. Its `password` logs them in to the pages."""
        [added] = project.post("members/", people=username, role=role)
        member = project.seen_by(self.log_in(username, added["password"]))
        member.username, member.password, member.member_id = (
            username,
            CHOSEN.get(added["password"], added["password"]),
            added["id"],
        )
        return member
