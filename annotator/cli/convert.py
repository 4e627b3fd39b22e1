"""``zhuanming convert``: any supported format to another."""

import sys
from pathlib import Path

import click

from annotator.cli.output import say
from annotator.cli.reading import INPUT, read, reading_options
from annotator.cli.writing import out_option, whole_output
from models_engine.formats.nesting import COLUMNS
from models_engine.formats.options import ReadOptions
from models_engine.formats.writing import OUTPUTS, write_records
from models_engine.messages import Refusal


@click.command("convert")
@click.argument("file", type=INPUT)
@click.option(
    "--to",
    type=click.Choice(list(OUTPUTS), case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The format to write.",
)
@click.option(
    "--depth-columns", is_flag=True, help="Give each depth of nested spans a column of tags."
)
@out_option
@reading_options
def command(
    file: Path, to: str, depth_columns: bool, out: Path | None, options: ReadOptions
) -> None:
    """Convert FILE, whose format is recognised from its content, to another format."""
    if out is None and OUTPUTS[to].suffix in (".zip", ".xlsx") and sys.stdout.isatty():
        raise Refusal("This format is a zip archive. Name a file for it with --out.")
    with whole_output(out, file) as converted:
        losses = write_records(
            read(file, options),
            to,
            converted,
            labels=options.labels,
            title=file.stem,
            nesting=COLUMNS if depth_columns else None,
        )
    for loss in losses:
        say(loss)
