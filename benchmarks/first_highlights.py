"""The edits that the untrained rules leave, without and with what they learn from the raw text."""

from collections.abc import Sequence
from dataclasses import asdict

import click

from benchmarks.corpora import load
from benchmarks.edits import CORPORA, beginning
from models_engine.lexicon.discovery import survey
from models_engine.loading import FIRST_HIGHLIGHTER, untrained_tagger
from models_engine.scoring.counts import score
from models_engine.scoring.edits import count_edits
from models_engine.text.records import Record


def row(name: str, records: Sequence[Record]) -> str:
    texts, right = [record.text for record in records], [record.spans for record in records]
    labels = sorted({span.label for spans in right for span in spans})
    cells = [name, f"{sum(map(len, right)):,}"]
    for options in ({}, {"survey": asdict(survey(texts))}):
        tagged = untrained_tagger(FIRST_HIGHLIGHTER, labels, (), options).tag(texts)
        f = score(right, tagged).overall.f or 0
        cells.append(f"{sum(map(count_edits, tagged, right)):,} (F {100 * f:.1f})")
    return f"| {' | '.join(cells)} |"


@click.command()
def main() -> None:
    click.echo("| Text | From blank | Rules | After reading the text |\n|---|---|---|---|")
    for name, (read, characters) in CORPORA.items():
        click.echo(row(name, beginning(read(), characters)))
    for name in ("chisiec/test.txt", "uner-gsdsimp/test.iob2"):
        click.echo(row(name, load(name)))


if __name__ == "__main__":
    main()
