"""Eight students accept sentences as fast as the server lets them, here and in doccano.

Each side gives mean milliseconds for a sentence, as a student waits for them: `as its page` with
the calls that its own page makes, and `fewest calls` with only those that fetch one sentence with
its tags and store the answer.
"""

import secrets
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean
from typing import Any

from benchmarks.peer_servers import Client
from benchmarks.scale.desks import AHEAD, REFILL_BELOW, Desk, enrol

STUDENTS = 8
WARM_UP_ROUNDS = AHEAD - REFILL_BELOW + 1
ROUNDS = 4 * WARM_UP_ROUNDS
"""A whole number of the desk's refills."""
_CHARACTERS = 200_000

Round = Callable[[], None]


def _race(students: Sequence[Round]) -> float:
    def repeat(rounds: int, one_round: Round) -> float:
        began = time.perf_counter()
        for _ in range(rounds):
            one_round()
        return 1000 * (time.perf_counter() - began) / rounds

    with ThreadPoolExecutor(len(students)) as pool:
        list(pool.map(partial(repeat, WARM_UP_ROUNDS), students))
        return mean(pool.map(partial(repeat, ROUNDS), students))


def ours(server: Any, project: Any) -> dict[str, float]:
    project.draw(_CHARACTERS, strategy="random", overlap_share=0)
    desks = [Desk(student) for student in enrol(server, project, "racer", STUDENTS)]

    def one_by_one(desk: Desk) -> None:
        desk.fetch(1)
        desk.submit()

    fewest = _race([partial(one_by_one, desk) for desk in desks])
    for desk in desks:
        desk.fetch()
    as_page = _race([desk.accept for desk in desks])
    if any(desk.project.get("my-progress/")["sentences"] != len(desk.stored) for desk in desks):
        raise SystemExit("The accepted sentences were not stored.")
    return {"as its page": as_page, "fewest calls": fewest}


class _DoccanoPage:
    """The sequence labelling page of doccano 1.8.4, moving through sentences of its own."""

    def __init__(self, ask: Client, path: str, offset: int) -> None:
        self.ask, self.api, self.offset = ask, f"/v1{path}", offset

    def _get(self, path: str, **query: int) -> Any:
        return self.ask("GET", f"{self.api}/{path}", params=query).json()

    def _show(self, *parts: str) -> str:
        [example] = self._get("examples", limit=1, offset=self.offset)["results"]
        for part in parts:
            self._get(f"examples/{example['id']}/{part}")
        return f"{self.api}/examples/{example['id']}"

    def as_its_page(self) -> None:
        self.ask("POST", self._show("spans", "relations") + "/states", json={})
        self._show("spans", "relations")
        self._get("metrics/progress")
        self.offset += 1

    def with_fewest_calls(self) -> None:
        self.ask("POST", self._show("spans") + "/states", json={})
        self.offset += 1


def _doccano_student(admin: Client, path: str, username: str) -> Client:
    password = secrets.token_hex(12)
    account = {"username": username, "password1": password, "password2": password}
    user = admin("POST", "/v1/users/create", json=account).json()["id"]
    roles = {role["name"]: role["id"] for role in admin("GET", "/v1/roles").json()}
    admin("POST", f"/v1{path}/members", json={"user": user, "role": roles["annotator"]})
    ask = Client()
    ask.port = admin.port
    login = {"username": username, "password": password}
    ask.log_in(ask("POST", "/v1/auth/login/", json=login).json()["key"])
    return ask


def doccanos(client: Client, project_path: str) -> dict[str, float]:
    """Its students begin at the top of the list, where its paging is quickest."""
    api = f"/v1{project_path}"
    # Otherwise only the importer sees the imported tags.
    shared = client("GET", api).json() | {"collaborative_annotation": True}
    client("PATCH", api, json=shared)
    each = 2 * (WARM_UP_ROUNDS + ROUNDS)
    pages = [
        _DoccanoPage(_doccano_student(client, project_path, f"racer-{n}"), project_path, n * each)
        for n in range(STUDENTS)
    ]
    fewest = _race([page.with_fewest_calls for page in pages])
    as_page = _race([page.as_its_page for page in pages])
    if client("GET", f"{api}/metrics/progress").json()["complete"] != STUDENTS * each:
        raise SystemExit("doccano did not store the accepted sentences.")
    return {"as its page": as_page, "fewest calls": fewest}
