"""A simulated class works at a human pace while the server is busy with something else."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.scale.desks import Desk, enrol, latencies

SECONDS_A_SENTENCE = (3, 12)
NEWS_SECONDS = 60
"""As in guideline/panel.js."""
AFTERWARDS_SECONDS = 20
"""The class stays a little longer, to meet the model that has just gone live."""
_CHARACTERS_EACH = 12_000


def _study(desk: Desk, seed: int, over: threading.Event, errors: list[str]) -> None:
    chance, news_at = random.Random(seed), 0.0
    while not over.wait(seconds := chance.uniform(*SECONDS_A_SENTENCE)):
        try:
            if time.monotonic() > news_at:
                desk.call("news", "GET", f"{desk.project.path}guideline/news/")
                news_at = time.monotonic() + NEWS_SECONDS
            if not desk.open:
                desk.fetch()
            if desk.open:
                desk.accept(1000 * seconds)
            else:
                errors.append("The queue is empty.")
        except (AssertionError, OSError, RuntimeError) as error:
            errors.append(repr(error))


def _finished(desk: Desk) -> set[tuple[int, int]]:
    found, path = set(), f"{desk.project.path}my-work/?page_size=500"
    while path:
        page = desk.project.api.get(path)
        found |= {(row["id"], row["revision"]) for row in page["results"]}
        path = page["next"]
    return found


def _corrected(project: Any) -> dict[int, int]:
    return {row["id"]: row["corrected_sentences"] for row in project.get("progress/")["batches"]}


def run_class(
    server: Any, project: Any, work: Callable[[], None], students: int = 50
) -> dict[str, Any]:
    """No sentence in the queue may be meant for two people. `passed` sums the result up."""
    project.api.patch(project.path, check_share=0)
    project.draw(students * _CHARACTERS_EACH, strategy="random", overlap_share=0)
    desks = [Desk(student) for student in enrol(server, project, "class", students)]
    before, over, began = _corrected(project), threading.Event(), time.monotonic()
    errors: list[str] = []
    with ThreadPoolExecutor(students) as pool:
        studies = [pool.submit(_study, desk, n, over, errors) for n, desk in enumerate(desks)]
        try:
            work()
            time.sleep(AFTERWARDS_SECONDS)
        finally:
            over.set()
    for study in studies:
        study.result()
    seconds = time.monotonic() - began
    acknowledged = {(row["id"], revision) for desk in desks for row, revision in desk.stored}
    stored = set().union(*map(_finished, desks))
    given = [row for desk in desks for row in (*(row for row, _ in desk.stored), *desk.open)]
    places = Counter((*row["before"], row["text"], *row["after"]) for row in given)
    after = _corrected(project)
    counted = sum(after[batch] - before[batch] for batch in before)
    faults = {
        "errors": len(errors),
        "lost": max(len(acknowledged - stored), len(acknowledged) - counted),
        "doubled": places.total() - len(places) + max(counted - len(acknowledged), 0),
    }
    return {
        "passed": bool(acknowledged) and not any(faults.values()),
        "students": students,
        "seconds": seconds,
        "submissions": len(acknowledged),
        **faults,
        "first errors": errors[:5],
        **{
            f"{name} ms": latencies([ms for desk in desks for ms in desk.milliseconds[name]])
            for name in ("submit", "fetch")
        },
    }
