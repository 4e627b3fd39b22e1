"""What scripted people have in common: they keep asking while the server is in trouble."""

import threading
import time
from collections import Counter

import requests

OUTAGES = {503: "database_unavailable", 507: "disk_full"}


def copy_of(api):
    """The same user, for another thread."""
    return type(api)(api.url, api.session.headers["Authorization"].split()[1])


class Client(threading.Thread):
    """Repeats `act` until it is stopped. Any error other than a stated outage is a finding."""

    def __init__(self, api):
        super().__init__(daemon=True)
        self.api = api
        self.findings = []
        self.setbacks = Counter()
        self._stopping = threading.Event()

    def run(self):
        try:
            while not self._stopping.wait(self.pause):
                self.act()
        except Exception as error:
            self.findings.append(f"{type(self).__name__} stopped: {error!r}")

    def stop(self):
        self._stopping.set()
        self.join(60)
        if self.is_alive():
            self.findings.append(f"{type(self).__name__} still gets no answer.")

    def insist(self, method, path, body=None):
        """Sends the same request until it is answered, as the desk's outbox does."""
        while True:
            try:
                answer = self.api.call(method, path, body)
            except requests.RequestException:
                self.setbacks["no answer"] += 1
            else:
                if answer.ok:
                    return answer.json()
                assert answer.status_code >= 500, (path, answer.status_code, answer.text)
                self.setbacks[str(answer.status_code)] += 1
                if answer.json()["error"]["code"] != OUTAGES.get(answer.status_code):
                    self.findings.append(f"{method} {path}: {answer.status_code} {answer.text}")
            time.sleep(0.3)
