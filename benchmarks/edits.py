"""The edits that a project's first sentences take, through a real server with default settings.

A scripted student corrects in the order served, and is slower than any job, as people are.
``--checkout`` serves another release's code instead.
"""

import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import click

from benchmarks.corpora import load
from models_engine.scoring.edits import count_edits
from models_engine.text.records import Record
from models_engine.text.sentences import split_sentences
from models_engine.text.spans import outer_spans, spans_by_range, spans_from_json, spans_to_json
from tests.support.api import ProjectApi
from tests.support.server import Zhuanming

MARKS = (300, 1_000)


def names_in_essays() -> Iterator[Record]:
    for essay in load("literature/training.zip"):
        names = [span for span in outer_spans(essay.spans) if span.label.endswith("-Name")]
        for start, end, spans in spans_by_range(names, split_sentences(essay.text, names)):
            yield Record(essay.text[start:end], spans, document=essay.document or essay.file)


CORPORA: dict[str, tuple[Callable[[], Iterable[Record]], int]] = {
    "chisiec": (lambda: load("chisiec/train.txt"), 40_000),
    "resume": (lambda: load("resume/train.bmes"), 100_000),
    "literature": (names_in_essays, 100_000),
    "msra": (lambda: load("msra/train.bio"), 100_000),
}
"""Each with the number of its first characters that the project holds."""


def beginning(records: Iterable[Record], characters: int) -> list[Record]:
    records = list(records)
    ends = accumulate(len(record.text) for record in records)
    return [record for record, end in zip(records, ends, strict=True) if end <= characters]


def correct(project: ProjectApi, records: list[Record]) -> list[tuple[int, int]]:
    """For each sentence: the edits from its highlights, and from blank."""
    answers, costs = {record.text: record.spans for record in records}, list[tuple[int, int]]()
    while len(costs) < MARKS[-1] and (work := project.take(1)):
        right = answers[work[0]["text"]]
        costs.append((count_edits(spans_from_json(work[0]["spans"]), right), len(right)))
        project.submit(work[0], spans_to_json(span._replace(confidence=None) for span in right))
        project.wait_until_idle()
    return costs


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CORPORA)))
@click.option("--checkout", type=click.Path(exists=True, path_type=Path), default=".")
@click.option("--whole", is_flag=True, help="Import the whole file, and draw as many characters.")
def main(names: tuple[str, ...], checkout: Path, whole: bool) -> None:
    program = {
        "command": (sys.executable, "-c", "from annotator.cli.main import main; main()"),
        "env": {"PYTHONPATH": str(checkout.resolve())},
    }
    with (
        tempfile.TemporaryDirectory() as home,
        Zhuanming(home, "--workers", "1", **program) as server,
    ):
        supervisor = server.create_supervisor()
        click.echo("| Corpus | Sentences | Edits | From blank |\n|---|---|---|---|")
        for name in names or CORPORA:
            read, characters = CORPORA[name]
            records = list(read()) if whole else beginning(read(), characters)
            labels = sorted({span.label for record in records for span in record.spans})
            project = supervisor.new_project(labels=labels)
            project.add(
                [
                    {"text": r.text, "document": r.document or name, "is_sentence": True}
                    for r in records
                ]
            )
            project.draw(characters)
            costs = correct(project, records)
            for count in sorted({min(mark, len(costs)) for mark in MARKS}):
                edits, blank = map(sum, zip(*costs[:count], strict=True))
                click.echo(f"| {name} | {count:,} | {edits:,} | {blank:,} |")


if __name__ == "__main__":
    main()
