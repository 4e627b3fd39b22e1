"""Simulated students, who make the calls that the desk makes in a browser."""

import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from statistics import median, quantiles
from typing import Any

# As in desk/queue.js.
AHEAD = 20
REFILL_BELOW = 12


def in_browser(server: Any, project: Any, account: dict[str, Any]) -> Any:
    """The project as a member sees it who is logged in with a cookie, not with a token."""
    return project.seen_by(server.in_browser(account["username"], account["password"]))


def enrol(server: Any, project: Any, name: str, count: int, role: str = "student") -> list[Any]:
    logins = "\n".join(f"{name}-{number}" for number in range(count))
    accounts = project.post("members/", people=logins, role=role)
    return [in_browser(server, project, account) for account in accounts]


class Desk:
    """Accepts each sentence as it is highlighted."""

    def __init__(self, project: Any) -> None:
        self.project = project
        self.open: list[dict[str, Any]] = []
        self.stored: list[tuple[dict[str, Any], int]] = []
        """The assignments that the server has acknowledged, with their revisions."""
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def call(self, name: str, method: str, path: str, **body: Any) -> Any:
        began = time.perf_counter()
        answer = self.project.api.ok(method, path, body or None)
        self.milliseconds[name].append(1000 * (time.perf_counter() - began))
        return answer

    def fetch(self, count: int = AHEAD) -> None:
        self.open = self.call("fetch", "POST", f"{self.project.path}assignments/", count=count)

    def submit(self, active_ms: float = 8_000) -> None:
        assignment = self.open.pop(0)
        receipt = self.call(
            "submit",
            "PUT",
            f"assignments/{assignment['id']}/submission/",
            spans=assignment["spans"],
            submission_id=str(uuid.uuid4()),
            base_revision=assignment["revision"],
            active_ms=active_ms,
        )
        if receipt["conflict"]:
            raise RuntimeError(f"The answer to {assignment['id']} was not counted.")
        self.stored.append((assignment, receipt["revision"]))

    def accept(self, active_ms: float = 8_000) -> None:
        self.submit(active_ms)
        if len(self.open) < REFILL_BELOW:
            self.fetch()


def latencies(milliseconds: Sequence[float]) -> dict[str, float]:
    slow = quantiles(milliseconds, n=100, method="inclusive")[-1]
    return {"median": median(milliseconds), "p99": slow, "slowest": max(milliseconds)}
