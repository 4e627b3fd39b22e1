"""``zhuanming train``: the server's training run, in one process and from files."""

import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from annotator.cli.brought import ENDPOINT, BroughtOptions, brought_options
from annotator.cli.lexicons import labels_of_lists, lexicon_options
from annotator.cli.neural import describe_training, training_options
from annotator.cli.output import say, translated
from annotator.cli.reading import INPUT, read, reading_options
from models_engine import storage
from models_engine.documents import sentences_of
from models_engine.formats.options import ReadOptions
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Message, Refusal
from models_engine.method.held_out import is_held_out
from models_engine.method.inputs import (
    ENGINES,
    Stage,
    Teaching,
    TrainedModel,
    TrainingInput,
)
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.registry import SLOW
from models_engine.scoring.checked import checked_spans
from models_engine.tagger import Tagger
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record

DETAILS = "training.json"
_METERED_SAMPLE = 10_000
_ENCODER_FILES = ("config.json", "model.safetensors")


@click.command("train")
@click.option(
    "--seed",
    type=INPUT,
    multiple=True,
    help="Corrected text. Repeat it for further batches, which form nested seed sets.",
)
@click.option("--raw", type=INPUT, multiple=True, help="Unlabelled text. Repeatable.")
@click.option("--dev", type=INPUT, help="Corrected text to tune on. Default: a tenth of the seeds.")
@click.option(
    "--exclude",
    type=INPUT,
    multiple=True,
    help="Text, such as a test set, whose sentences are never learnt from. Repeatable.",
)
@click.option("--engine", type=click.Choice(ENGINES), default="trigram", show_default=True)
@click.option(
    "--method",
    type=click.Choice(["seed", "bootstrap"]),
    default="seed",
    show_default=True,
    help="The baseline bootstrap learns from --raw alone.",
)
@click.option("--iterate", is_flag=True, help="Re-annotate and retrain until the tags settle.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The model's folder. A model that is there already is replaced.",
)
@click.option(
    "--teacher",
    metavar="DIR|hub:NAME|endpoint:NAME",
    help="A strong model that labels a sample of --raw for the trigram model or the CRF.",
)
@click.option(
    "--teach-characters",
    type=click.IntRange(1),
    help="The size of that sample. Default: 500,000, or 10,000 for a language model.",
)
@brought_options
@training_options
@lexicon_options
@reading_options
def command(
    seed: tuple[Path, ...],
    raw: tuple[Path, ...],
    dev: Path | None,
    exclude: tuple[Path, ...],
    engine: str,
    method: Literal["seed", "bootstrap"],
    iterate: bool,
    out: Path,
    engine_options: dict[str, Any],
    teacher: str | None,
    teach_characters: int | None,
    brought: BroughtOptions,
    word_lists: list[WordList],
    options: ReadOptions,
) -> None:
    """Train a tagger by the paper's method, with no server."""
    bootstrap = method == "bootstrap"
    if bootstrap and (seed or not raw or engine != "trigram"):
        raise Refusal(
            "The baseline bootstrap trains the trigram engine from --raw, with no --seed."
        )
    if not (bootstrap or seed):
        raise Refusal("Name corrected text with --seed, or use --method bootstrap with --raw.")
    if (teacher or teach_characters) and not (teacher and seed and raw and engine not in SLOW):
        raise Refusal("Teaching needs --teacher, --seed, --raw, and the trigram or crf engine.")
    usual = _METERED_SAMPLE if teacher and teacher.startswith(ENDPOINT) else Teaching.characters
    out = out.resolve()
    _check_replaceable(out)
    batches = [_corrected(path, options) for path in seed]
    dev_records = _corrected(dev, options) if dev else None
    labels = _labels([*chain(*batches)] or dev_records or [])
    given = TrainingInput(
        labels=options.labels or labels or labels_of_lists(word_lists),
        seed_batches=batches,
        dev=dev_records,
        word_lists=word_lists,
        engines=(engine,),
        method=method,
        iterate=iterate,
        refit=True,
        excluded={fingerprint(record.text) for record in _sentences(exclude, options)},
        options=engine_options,
        teaching=Teaching(teacher, teach_characters or usual),
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".unfinished", ".", out.parent, ignore_cleanup_errors=True) as name:
        work = Path(name)
        Recipe.create(work, given)
        raw_text = RawFiles(work / "raw", (record.text for record in _sentences(raw, options)))
        (model,) = _run(Recipe(work, raw_text, _brought_teacher(brought, given)))
        _check_replaceable(out)
        with storage.atomic_folder(out) as draft:
            storage.share_folder(model.folder, draft)
            storage.write_json(draft / DETAILS, model.details)
            if out.exists() and any(out.iterdir()):
                out.rename(work / "replaced")
    _summarise(model, out, engine_options)


def _brought_teacher(brought: BroughtOptions, given: TrainingInput) -> Tagger | None:
    seeds = [record for batch in given.seed_batches for record in batch]
    tuning = [r for r in seeds if is_held_out(r.text)] if given.dev is None else given.dev
    barred = given.excluded | {fingerprint(record.text) for record in tuning}
    return brought.open(given.teaching.teacher, given.labels, seeds, barred)


def _check_replaceable(out: Path) -> None:
    files = (path for path in out.rglob("*") if not path.is_dir())
    for path in files:
        is_ours = path.suffix == ".npy" or path.name in (storage.MANIFEST, DETAILS, *_ENCODER_FILES)
        if not (is_ours and (out / DETAILS).exists()):
            raise Refusal(
                "%(folder)s holds %(file)s, which training did not write. "
                "Name a new or empty folder with --out.",
                folder=str(out),
                file=path.name,
            )


def _sentences(paths: tuple[Path, ...], options: ReadOptions) -> Iterator[Record]:
    for path in paths:
        for record in read(path, options):
            yield from sentences_of(record)


def _corrected(path: Path, options: ReadOptions) -> list[Record]:
    records = [record for record in _sentences((path,), options) if record.annotated]
    if not records:
        raise Refusal("%(file)s holds no tags. Give unlabelled text with --raw.", file=path.name)
    return records


def _labels(records: list[Record]) -> list[str]:
    spans = (checked_spans(record.spans, record.unchecked) for record in records)
    return sorted({span.label for span in chain.from_iterable(spans)})


def _run(recipe: Recipe) -> list[TrainedModel]:
    console = Console(stderr=True)
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        announced: dict[str, float] = {}

        def report(stage: Stage, progress: float) -> None:
            bar.update(task, completed=progress, description=translated(stage.title))
            if console.is_terminal:
                return
            if stage.name not in announced:
                announced[stage.name] = time.monotonic()
                say(stage.title)
            elif time.monotonic() - announced[stage.name] > 60:
                announced[stage.name] = time.monotonic()
                say(Message("%(percent)s%% done", percent=round(100 * progress)))

        recipe.run(report)
    return recipe.results()


def _summarise(model: TrainedModel, out: Path, engine_options: dict[str, Any]) -> None:
    if guessed := model.details.get("guessed"):
        say(
            Message(
                "Some text was not checked for %(labels)s. Names guessed there: %(entities)s. "
                "Sentences left out, because a tag lies inside such a name: %(sentences)s.",
                labels=", ".join(guessed["labels"]),
                entities=guessed["entities"],
                sentences=guessed["sentences_left_out"],
            )
        )
    for number, iteration in enumerate(model.details.get("iterations", ()), 1):
        changed, f = _percent(iteration["changed"]), _percent(iteration["f"])
        say(
            Message(
                "Round %(n)s: %(changed)s%% of tags changed, F %(f)s",
                n=number,
                changed=changed,
                f=f,
            )
        )
    for component in model.components:
        if component.weight is not None and len(model.components) > 1:
            weight = f"{component.weight:.3f}"
            say(Message("%(model)s: weight %(weight)s", model=component.title, weight=weight))
    describe_training(model, engine_options)
    if model.details.get("f") is not None:
        say(Message("F on the text used for tuning: %(f)s", f=_percent(model.details["f"])))
    say(Message("The model is in %(folder)s.", folder=str(out)))


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"
