"""``python -m benchmarks.scale COMMAND``. Each command prints Markdown tables."""

import json
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from benchmarks import peer_servers
from benchmarks.recipe_runs import print_heading, print_row
from benchmarks.scale import desk_race, exchange
from benchmarks.scale.classroom import run_class
from benchmarks.scale.corpus import corpus_file
from benchmarks.scale.deployment import deployment
from benchmarks.scale.memory import peak_memory
from benchmarks.scale.pages import time_documents_and_names, time_pages
from benchmarks.scale.stages import Stages, add_seeds, warm_up
from benchmarks.scale.submissions import add_submissions

SUBMISSIONS_FOR_EACH_MILLION = 1_250
_PROCESSES = ("serve", "worker", "postgres", "backup")

_embedded = click.option("--embedded", is_flag=True, help="On SQLite, without Redis.")


@click.group()
@click.option("--keep", type=Path, help="A folder in which to keep the corpus files.")
@click.pass_context
def main(context: click.Context, keep: Path | None) -> None:
    context.obj = keep or Path(context.with_resource(tempfile.TemporaryDirectory()))


@contextmanager
def _new_project(folder: Path, embedded: bool = False) -> Iterator[tuple[Any, Any]]:
    with deployment(embedded=embedded) as server:
        supervisor = server.create_supervisor()
        warm_up(supervisor, corpus_file(folder, 10**6))
        yield server, supervisor.new_project(name="Scale", auto_train_characters=0)


def _compare(title: str, columns: Mapping[str, Mapping[str, float]]) -> None:
    """With the ratio of the last column to the first."""
    first, last = (list(columns.values())[at] for at in (0, -1))
    print_heading(title, *columns, "Ratio")
    for name in first:
        figures = (f"{column[name]:,.1f}" for column in columns.values())
        print_row(name, *figures, f"{last[name] / first[name]:.2f}" if first[name] else "")
    print()


@main.command()
@click.argument("millions", type=int, nargs=-1, required=True)
@_embedded
@click.pass_obj
def growth(folder: Path, millions: tuple[int, ...], embedded: bool) -> None:
    """Every stage and every page, at each of these sizes of the corpus."""
    tables: dict[str, dict[str, Mapping[str, float]]] = {}
    for size in millions:
        with peak_memory() as peaks, _new_project(folder, embedded) as (server, project):
            stages = Stages(server, project)
            stages.run(corpus_file(folder, size * 10**6))
            add_submissions(server, project, size * SUBMISSIONS_FOR_EACH_MILLION)
            stages.wait_until_idle()
            pages = time_pages(server, project)
            click.echo(json.dumps(pages), err=True)
            stages.back_up()
        measured: dict[str, Mapping[str, float]] = {
            "Corpus": stages.counts,
            "Stage, seconds": stages.seconds,
            "Peak memory, MB": {role: peaks[role] / 1e6 for role in _PROCESSES},
            "Page or call, milliseconds": pages,
        }
        click.echo(json.dumps(measured), err=True)
        for title, figures in measured.items():
            tables.setdefault(title, {})[f"{size}M"] = figures
    for title, columns in tables.items():
        _compare(title, columns)


@main.command()
@click.argument("millions", type=int, nargs=-1, required=True)
@_embedded
@click.pass_obj
def documents(folder: Path, millions: tuple[int, ...], embedded: bool) -> None:
    """The list of documents, a page of reading and the names, at each of these sizes."""
    columns = {}
    for size in millions:
        with deployment(embedded=embedded) as server:
            project = server.create_supervisor().new_project(auto_train_characters=0)
            corpus = corpus_file(folder, size * 10**6)
            project.api.finish(project.upload(corpus.read_bytes(), corpus.name), 7200)
            columns[f"{size}M"] = time_documents_and_names(server, project)
    _compare("Page or call, milliseconds", columns)


@main.command()
@click.argument("doccano", type=Path)
@click.pass_obj
def race(folder: Path, doccano: Path) -> None:
    """Import, export and eight students, against the doccano of that virtual environment."""
    content = exchange.tagged_file(folder).read_bytes()
    with _new_project(folder) as (server, project):
        ours = exchange.ours(project, content)
        our_desks = desk_race.ours(server, project)
    with peer_servers.doccano(doccano) as ask:
        path, theirs = exchange.doccanos(ask, content)
        their_desks = desk_race.doccanos(ask, path)
    _compare("Seconds", {"Zhuanming": ours, "doccano": theirs})
    _compare("Fetch and submit, milliseconds", {"Zhuanming": our_desks, "doccano": their_desks})


@main.command()
@_embedded
@click.pass_obj
def classroom(folder: Path, embedded: bool) -> None:
    """Fifty students work on 1M characters while 7M more are imported, and through a training."""
    with _new_project(folder, embedded) as (server, project):
        project.add(corpus_file(folder, 10**6).read_bytes())
        add_seeds(project)

        def import_and_train() -> None:
            # The import leaves out the first million, which the project has.
            project.api.finish(project.upload(corpus_file(folder, 8 * 10**6).read_bytes()), 3600)
            project.api.finish(project.post("training-runs/"), 3600)

        outcome = run_class(server, project, import_and_train)
    click.echo(json.dumps(outcome, indent=2))
    if not outcome["passed"]:
        raise SystemExit(1)


@main.command()
@click.argument("millions", type=int)
@_embedded
@click.pass_obj
def labels(folder: Path, millions: int, embedded: bool) -> None:
    """Fifty students work while labels are renamed, merged and split in a corpus of this size."""
    with _new_project(folder, embedded) as (server, project):
        corpus = corpus_file(folder, millions * 10**6)
        project.api.finish(project.upload(corpus.read_bytes(), corpus.name), 7200)
        add_seeds(project)
        project.api.finish(project.post("training-runs/", engines=["trigram"]), 7200)
        person, place, body = (label["id"] for label in project.get("labels/"))
        seconds = {}

        def timed(act: str, method: str, path: str, **terms: Any) -> None:
            began = time.monotonic()
            answer = project.api.ok(method, f"{project.path}labels/{path}", terms)
            seconds[f"{act}, until it holds"] = time.monotonic() - began
            if method == "POST":
                project.api.finish(answer, 3600)
                seconds[f"{act}, with its job"] = time.monotonic() - began

        def change_labels() -> None:
            timed("rename", "PATCH", f"{person}/", name="Person")
            timed("merge", "POST", f"{body}/merge/", into=place)
            timed("split", "POST", f"{place}/split/", name="Country", queue=False)

        outcome = run_class(server, project, change_labels)
    click.echo(json.dumps(outcome | {"label seconds": seconds}, indent=2))
    if not outcome["passed"]:
        raise SystemExit(1)


main()
