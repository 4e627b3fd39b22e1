"""``zhuanming convert``: any supported format to another."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile

import click

from annotator.cli.output import say
from annotator.cli.reading import INPUT, read, reading_options
from models_engine.formats.options import ReadOptions
from models_engine.formats.writing import WRITERS, write_records
from models_engine.messages import Refusal


@click.command("convert")
@click.argument("file", type=INPUT)
@click.option(
    "--to",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The format to write.",
)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
@reading_options
def command(file: Path, to: str, out: Path | None, options: ReadOptions) -> None:
    """Convert FILE, whose format is recognised from its content, to another format."""
    if out is None and WRITERS[to].suffix == ".zip" and sys.stdout.isatty():
        raise Refusal("This format is a zip archive. Name a file for it with --out.")
    if out is not None and out.exists() and out.samefile(file):
        raise Refusal("The output would overwrite the input. Name another file with --out.")
    # A bad record may come last, and then nothing is to be written.
    with TemporaryFile() as converted:
        losses = write_records(
            read(file, options), to, converted, labels=options.labels, title=file.stem
        )
        converted.seek(0)
        with click.open_file(out or "-", "wb") as output:
            shutil.copyfileobj(converted, output)
    for loss in losses:
        say(loss)
