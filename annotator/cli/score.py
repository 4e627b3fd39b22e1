"""``zhuanming score``: exact-match precision, recall and F."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from annotator.cli.output import say, translated
from annotator.cli.reading import INPUT, read, reading_options
from models_engine.formats.options import ReadOptions
from models_engine.messages import Message, Refusal
from models_engine.scoring.alignment import align
from models_engine.scoring.checked import comparable
from models_engine.scoring.intervals import score_with_intervals

_HEADINGS = {
    "precision": Message("Precision"),
    "recall": Message("Recall"),
    "f": Message("F"),
    "interval": Message("F, 95%% interval"),
    "correct": Message("Correct"),
    "predicted": Message("Predicted"),
    "gold": Message("Gold"),
}
_LAYERS = {"outer": Message("Outer spans"), "inner": Message("Inner spans")}


@click.command("score")
@click.argument("gold", type=INPUT)
@click.argument("predicted", type=INPUT)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@reading_options
def command(gold: Path, predicted: Path, as_json: bool, options: ReadOptions) -> None:
    """Score the entities of PREDICTED against those of GOLD, overall and by label."""
    wanted = list(read(gold, options))
    # One of the files may be in a format that writes “_” for a space.
    spelled = {s.label: s.label for one in wanted for s in one.spans if {*" _"} & {*s.label}}
    given = list(read(predicted, replace(options, label_map={**spelled, **options.label_map})))
    for path, records in ((gold, wanted), (predicted, given)):
        if not any(record.annotated for record in records):
            raise Refusal("%(file)s holds no tags, so there is nothing to score.", file=path.name)
    pairs = [pair for pair in zip(wanted, align(wanted, given), strict=True) if pair[0].annotated]
    if untagged := len(wanted) - len(pairs):
        say(Message("Texts left out because they have no gold tags: %(count)s.", count=untagged))
    scored = [record for record, _ in pairs]
    unchecked = Counter(label for record in scored for label in record.unchecked_labels)
    for label, count in sorted(unchecked.items()):
        say(
            Message(
                "Texts in which %(label)s is not scored, because nobody looked for it: %(count)s.",
                label=label,
                count=count,
            )
        )
    if silent := sum(record.unchecked_inner for record in scored):
        say(
            Message(
                "Texts in which inner spans are not scored, because nobody looked for them: "
                "%(count)s.",
                count=silent,
            )
        )
    result = score_with_intervals(*comparable(scored, (spans for _, spans in pairs)))
    if as_json:
        click.echo(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        Console(width=200).print(_table(result))


def _table(result: dict[str, Any]) -> Table:
    figures = (Column(translated(heading), justify="right") for heading in _HEADINGS.values())
    table = Table(translated(Message("Label")), *figures, box=None, pad_edge=False)
    layers = [
        (translated(title), result[name]) for name, title in _LAYERS.items() if name in result
    ]
    for label, row in (
        *result["labels"].items(),
        *layers,
        (translated(Message("Overall")), result),
    ):
        table.add_row(Text(label), *(_cell(name, row[name]) for name in _HEADINGS))
    return table


def _cell(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if name == "interval":
        return "–".join(f"{100 * edge:.1f}" for edge in value)
    return f"{100 * value:.2f}" if name in ("precision", "recall", "f") else str(value)
