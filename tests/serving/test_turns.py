"""One sender's flood, first at threads that the test holds, then at a real server."""

import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice
from queue import Queue
from types import SimpleNamespace

from annotator.common.middleware import TURNED_AWAY
from annotator.serving.senders import MOST_WAITING
from annotator.serving.turns import AT_ONCE, Sender, Turns
from tests.support.api import Api

SECONDS = 60


class Connection:
    """Reports when its request is taken up, and holds the thread until it is told to go on."""

    def __init__(self, started, name, path="/api/v1/projects/1/tag/"):
        self.started, self.name, self.go_on = started, name, threading.Event()
        self.requests = [SimpleNamespace(path=path, error=None, headers={})]
        self.cancel = self.go_on.set

    def service(self):
        self.is_refused = TURNED_AWAY in self.requests[0].headers
        self.started.put(self)
        self.is_refused or self.go_on.wait(SECONDS)


def test_a_flood_leaves_threads_to_others_and_costs_its_sender_no_answer():
    turns, started, sent = Turns(lambda connection: Sender(connection.name, 10)), Queue(), []
    turns.set_thread_count(AT_ONCE + 1)

    def send(*terms):
        sent.append(Connection(started, *terms))
        turns.add_task(sent[-1])
        return sent[-1]

    try:
        for _ in range(AT_ONCE + 10 + 5):
            send("script")
        taken = [started.get(timeout=SECONDS) for _ in range(AT_ONCE + 5)]
        running = [connection for connection in taken if not connection.is_refused]
        assert len(running) == AT_ONCE
        answer, other = send("script", "/api/v1/assignments/7/submission/"), send("student")
        assert (started.get(timeout=SECONDS), other.is_refused) == (other, False)
        running[0].go_on.set()
        assert (started.get(timeout=SECONDS), answer.is_refused) == (answer, False)
    finally:
        for connection in sent:
            connection.go_on.set()
    assert not any(started.get(timeout=SECONDS).is_refused for _ in range(10))
    turns.shutdown()


def test_a_real_flood_is_told_when_to_come_back(server):
    project = server.supervisor.new_project(auto_train_characters=0)
    script = server.add_member(project, f"script{project.id}", "supervisor")
    count = AT_ONCE + MOST_WAITING + 5

    def send(number):
        api = Api(server.url)
        api.session.headers.update(script.api.session.headers)
        return api.call("PATCH", project.path, {"lease_minutes": 1 + number})

    # With SQLite's write lock held, the requests that have a turn cannot end.
    database = sqlite3.connect(server.home / "zhuanming.sqlite3", SECONDS, isolation_level=None)
    with ThreadPoolExecutor(count) as pool, closing(database):
        database.execute("BEGIN IMMEDIATE")
        asked = [pool.submit(send, number) for number in range(count)]
        refused = [answer.result() for answer in islice(as_completed(asked, SECONDS), 5)]
        assert project.get()["role"] == "supervisor"
    assert {(a.headers["Retry-After"], a.json()["error"]["code"]) for a in refused} == {
        ("2", "throttled")
    }
    assert Counter(answer.result().status_code for answer in asked) == {200: count - 5, 429: 5}
