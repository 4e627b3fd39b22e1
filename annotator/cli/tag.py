"""``zhuanming tag``: finds the entities in a file."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile

import click

from annotator.cli.lexicons import labels_of_lists, lexicon_options
from annotator.cli.reading import INPUT, read, reading_options
from models_engine.documents import tag_records
from models_engine.formats.options import ReadOptions
from models_engine.formats.writing import write_records
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import UNTRAINED, load_tagger, untrained_tagger
from models_engine.messages import Refusal
from models_engine.tagger import Tagger


@click.command("tag")
@click.argument("file", type=INPUT)
@click.option("--model", required=True, metavar="DIR|fmm|rules", help="The tagger to use.")
@click.option("--words", is_flag=True, help="Also give the words, each with its type.")
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
@lexicon_options
@reading_options
def command(
    file: Path,
    model: str,
    words: bool,
    out: Path | None,
    word_lists: list[WordList],
    options: ReadOptions,
) -> None:
    """Write one JSON line for each record of FILE, with the model's spans."""
    if out is not None and out.exists() and out.samefile(file):
        raise Refusal("The output would overwrite the input. Name another file with --out.")
    tagger = _tagger(model, word_lists)
    # A bad record may come last, and then nothing is to be written.
    with TemporaryFile() as tagged:
        write_records(tag_records(tagger, read(file, options), words=words), "jsonl", tagged)
        tagged.seek(0)
        with click.open_file(out or "-", "wb") as output:
            shutil.copyfileobj(tagged, output)


def _tagger(model: str, word_lists: list[WordList]) -> Tagger:
    if model in UNTRAINED:
        return untrained_tagger(model, labels_of_lists(word_lists), word_lists)
    if word_lists:
        raise Refusal(
            "A trained model keeps the lexicon that it was trained with. "
            "Give the lists to “zhuanming train”, or tag with fmm or rules."
        )
    return load_tagger(Path(model))
