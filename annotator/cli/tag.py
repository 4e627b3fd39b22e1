"""``zhuanming tag``: finds the entities in a file."""

import gc
from collections.abc import Sequence
from pathlib import Path

import click

from annotator.cli.brought import ENDPOINT, BroughtOptions, brought_options, is_brought
from annotator.cli.lexicons import labels_of_lists, lexicon_options
from annotator.cli.reading import INPUT, read, reading_options
from annotator.cli.writing import out_option, whole_output
from models_engine.documents import sentences_of, tag_records
from models_engine.formats.options import ReadOptions
from models_engine.formats.writing import write_records
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import UNTRAINED, open_model, untrained_tagger
from models_engine.messages import Refusal
from models_engine.tagger import Tagger


@click.command("tag")
@click.argument("file", type=INPUT)
@click.option(
    "--model",
    required=True,
    metavar="DIR|ZIP|fmm|rules|hub:NAME|endpoint:NAME",
    help="The tagger to use.",
)
@click.option("--examples", type=INPUT, help="Corrected text to show a language model.")
@click.option("--words", is_flag=True, help="Also give the words, each with its type.")
@out_option
@brought_options
@lexicon_options
@reading_options
def command(
    file: Path,
    model: str,
    examples: Path | None,
    brought: BroughtOptions,
    words: bool,
    out: Path | None,
    word_lists: list[WordList],
    options: ReadOptions,
) -> None:
    """Write one JSON line for each record of FILE, with the model's spans."""
    if examples and not model.startswith(ENDPOINT):
        raise Refusal("--examples goes with a model named as endpoint:NAME.")
    records = read(examples, options) if examples else ()
    shown = [one for record in records for one in sentences_of(record) if one.annotated]
    labels = options.labels or sorted({span.label for one in shown for span in one.spans})
    if not (words or word_lists) and (foreign := brought.open(model, labels, shown)):
        tagger = foreign
    elif is_brought(model):
        raise Refusal("--words and word lists go with our own taggers only.")
    else:
        tagger = _tagger(model, word_lists, options.labels)
    gc.freeze()  # Or the collector would walk all of Numba's objects again and again.
    with whole_output(out, file) as tagged:
        write_records(tag_records(tagger, read(file, options), words=words), "jsonl", tagged)


def _tagger(model: str, word_lists: list[WordList], labels: Sequence[str] | None) -> Tagger:
    if model in UNTRAINED:
        return untrained_tagger(model, labels or labels_of_lists(word_lists), word_lists)
    if word_lists:
        raise Refusal(
            "A trained model keeps the lexicon that it was trained with. "
            "Give the lists to “zhuanming train”, or tag with fmm or rules."
        )
    return open_model(Path(model))
