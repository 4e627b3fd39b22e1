"""Where the commands that turn one file into another put their result."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import click

from models_engine.messages import Refusal

out_option = click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)


@contextmanager
def whole_output(out: Path | None, source: Path) -> Iterator[IO[bytes]]:
    """Passes the bytes on only at the end: a bad record may come last, and then none are wanted."""
    if out is not None and out.exists() and out.samefile(source):
        raise Refusal("The output would overwrite the input. Name another file with --out.")
    with TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        with click.open_file(out or "-", "wb") as output:
            shutil.copyfileobj(draft, output)
