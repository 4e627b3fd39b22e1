"""How long new highlights take with 1,000 seeds, in a small corpus and in a large one.

Through a real server on PostgreSQL. The time runs from the submission that makes the desk's model
due until held work has its highlights. Exits with 1 if the large corpus takes over twice as long.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click

from benchmarks.corpora import load, shuffled
from benchmarks.scale.corpus import corpus_file
from benchmarks.scale.deployment import deployment
from models_engine.method.desk_model import due_after
from models_engine.text.spans import spans_to_json
from tests.support.api import ProjectApi

SEEDS, TRIES = 1_000, 3


def learnt(project: ProjectApi) -> int:
    return project.get("highlights/")["desk_sentences"] or 0


def seconds_to_new_highlights(project: ProjectApi) -> float:
    """The student accepts what is shown, and skips nothing."""
    before = learnt(project)
    for row in project.take(due_after(before))[: due_after(before)]:
        project.submit(row, row["spans"])
        began = time.perf_counter()
    while learnt(project) == before:
        time.sleep(0.1)
    project.take(20)
    return time.perf_counter() - began


@click.command()
@click.option("--millions", nargs=2, type=int, default=(1, 80))
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the corpus files.")
def main(millions: tuple[int, int], keep: Path | None) -> None:
    seeds = shuffled(load("msra/train.bio"))[:SEEDS]
    times = []
    for size in millions:
        with tempfile.TemporaryDirectory() as folder, deployment() as server:
            # No full run starts meanwhile.
            project = server.create_supervisor().new_project(auto_train_characters=10**6)
            text = corpus_file(keep or Path(folder), size * 10**6).read_bytes()
            project.api.finish(project.upload(text), seconds=3_600)
            project.add(
                [{"text": r.text, "spans": spans_to_json(r.spans)} for r in seeds], role="seed"
            )
            project.draw(100_000)
            while not learnt(project) or project.get("jobs/?unfinished=true")["results"]:
                time.sleep(0.5)
            times.append(median(seconds_to_new_highlights(project) for _ in range(TRIES)))
            click.echo(f"{size}M characters: {times[-1]:.1f} s")
    click.echo(f"Ratio: {times[1] / times[0]:.2f}")
    sys.exit(times[1] > 2 * times[0])


if __name__ == "__main__":
    main()
