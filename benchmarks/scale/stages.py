"""A project's way from import to export, timed as a script sees it through the REST API."""

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchmarks.corpora import load, shuffled
from models_engine.text.spans import spans_to_json
from tests.support.api import jsonl

SEED_BATCH = 1_875
"""Sentences of MSRA, about 90,000 characters."""
DRAWN_CHARACTERS = 30_000
_TAGGING = "Highlighting entities"


def timed(project: Any, start: Callable[[], Any]) -> tuple[Any, float, float]:
    """A job's result, its seconds before it began to tag the corpus, and those from then on."""
    began, tagging_from, job = time.perf_counter(), None, start()
    while job["state"] in ("queued", "running"):
        time.sleep(min(0.05 + (time.perf_counter() - began) / 100, 0.5))
        job = project.api.get(f"jobs/{job['id']}/")
        if job["stage"] == _TAGGING:
            tagging_from = tagging_from or time.perf_counter()
    ended = time.perf_counter()
    result = project.api.finish(job)
    return result, (tagging_from or ended) - began, ended - (tagging_from or ended)


def add_seeds(project: Any, sentences: int = SEED_BATCH) -> None:
    """Three batches of MSRA's train set stand in for the students' corrections."""
    train = shuffled(load("msra/train.bio"))
    for number in range(3):
        rows = [
            {"text": record.text, "spans": spans_to_json(record.spans), "is_sentence": True}
            for record in train[number * sentences : (number + 1) * sentences]
        ]
        project.add(jsonl(rows), f"seed-{number}.jsonl", role="seed")


def warm_up(supervisor: Any, corpus: Path) -> None:
    """So that no stage pays for compiling the engine."""
    project = supervisor.new_project(name="Warm-up", auto_train_characters=0)
    project.add(b"".join(corpus.read_bytes().splitlines(keepends=True)[:400]))
    add_seeds(project, 100)
    supervisor.finish(project.post("training-runs/"), 1800)
    project.draw(1_000)


class Stages:
    def __init__(self, server: Any, project: Any) -> None:
        self._server, self._project = server, project
        self.seconds: dict[str, float] = {}
        self.counts: Counter[str] = Counter()

    def run(self, corpus: Path) -> None:
        project, content = self._project, corpus.read_bytes()
        imported, reading, tagging = timed(project, lambda: project.upload(content))
        self._record({"Import": reading, "First highlights": tagging})
        self.counts.update({name: imported[name] for name in ("sentences", "characters")})
        self._draw("Seed draw, at random", "random")
        add_seeds(project)
        trained, training, _ = timed(project, lambda: project.post("training-runs/"))
        self._record({"Training: trigram and CRF": training})
        self._pin_crf(trained)
        self._draw("Seed draw, selected by the CRF", "selected")
        for workers in (1, 2):
            self._restart(workers)
            self._record({f"Re-annotation by the CRF, {workers} worker(s)": self._reannotate()})
        self._export()

    def _record(self, seconds: dict[str, float]) -> None:
        self.seconds |= seconds
        for name, taken in seconds.items():
            click.echo(f"  {name}: {taken:.1f} s", err=True)

    def _pin_crf(self, trained: dict[str, Any]) -> None:
        [name] = [model["name"] for model in trained["models"] if model["name"].startswith("crf")]
        self._crf = int(name.removeprefix("crf-v"))
        if trained["live"] != name:
            self._reannotate()

    def _draw(self, name: str, strategy: str) -> None:
        self.wait_until_idle()
        order = {"characters": DRAWN_CHARACTERS, "strategy": strategy}
        _, seconds, _ = timed(self._project, lambda: self._project.post("seed-sets/", **order))
        self._record({name: seconds})

    def _restart(self, workers: int) -> None:
        self.wait_until_idle()
        self._server.stop()
        self._server.arguments = ("--workers", str(workers))
        self._server.start()
        time.sleep(8)  # The health check may still be counting the workers that have gone.

    def _reannotate(self) -> float:
        project = self._project
        path = project.path + "live-model/"
        return timed(project, lambda: project.api.put(path, version=self._crf))[2]

    def _export(self) -> None:
        self.wait_until_idle()
        project, began = self._project, time.perf_counter()
        exported, _, _ = timed(project, lambda: project.post("exports/", format="jsonl"))
        lines = project.api.download(exported["url"]).count(b"\n")
        self._record({"Export and download": time.perf_counter() - began})
        if lines != project.get("progress/")["corpus"]["sentences"]:
            raise SystemExit(f"The export has {lines} sentences, which is not the corpus.")

    def back_up(self) -> None:
        command = [sys.executable, "-m", "annotator", "backup"]
        began = time.perf_counter()
        subprocess.run(command, env=self._server.env, check=True, stdout=subprocess.DEVNULL)
        self._record({"Backup, with the submissions": time.perf_counter() - began})

    def wait_until_idle(self) -> None:
        """Jobs that follow a stage, such as the learning curve, must not slow the next one."""
        self._project.wait_until_idle()
