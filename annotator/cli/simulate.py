"""``zhuanming simulate``: what a project would cost, on a corpus whose labels are known."""

from pathlib import Path
from typing import Any

import click

from annotator.cli.lexicons import lexicon_options
from annotator.cli.neural import simulation_options
from annotator.cli.output import say, translated
from annotator.cli.reading import INPUT, read, reading_options
from models_engine.documents import sentences_of
from models_engine.formats.options import ReadOptions
from models_engine.lexicon.word_lists import WordList
from models_engine.messages import Message, Refusal
from models_engine.method.comparison import PLOT, TABLE, Comparison
from models_engine.method.held_out import ONE_IN
from models_engine.method.inputs import ENGINES, Teaching, TrainingInput
from models_engine.method.selection import STRATEGIES
from models_engine.method.simulation import Round, Scenario
from models_engine.method.simulation_results import mean_effort, runs_of
from models_engine.registry import SLOW
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import outer_spans


@click.command("simulate")
@click.argument("corpus", type=INPUT)
@click.option("--test", type=INPUT, help="Labelled text to score on. Default: a tenth of CORPUS.")
@click.option(
    "--strategy",
    type=click.Choice(STRATEGIES),
    multiple=True,
    default=STRATEGIES,
    show_default=True,
    help="How sentences are chosen. Repeatable.",
)
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    multiple=True,
    default=[engine for engine in ENGINES if engine not in SLOW],
    show_default=True,
    help="What is trained after each round. Repeatable.",
)
@click.option(
    "--rounds",
    default="0.5%,1%,2%,4%,8%,16%",
    show_default=True,
    help="How much has been read by the end of each round: characters, or a share of CORPUS.",
)
@click.option("--draws", type=click.IntRange(1, 100), default=1, help="Runs of each strategy.")
@click.option(
    "--dev-characters",
    type=click.IntRange(0),
    default=0,
    help="A random dev set of this size is read first. Default: a tenth of the seeds serves.",
)
@click.option("--target", type=click.FloatRange(1, 100), help="End a run at this test F, as 86.5.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for the table and the plot. The same command goes on where it stopped.",
)
@simulation_options
@lexicon_options
@reading_options
def command(
    corpus: Path,
    test: Path | None,
    strategy: tuple[str, ...],
    engine: tuple[str, ...],
    rounds: str,
    draws: int,
    dev_characters: int,
    target: float | None,
    out: Path,
    engine_options: dict[str, Any],
    teaching: Teaching,
    slow_from: int,
    word_lists: list[WordList],
    options: ReadOptions,
) -> None:
    """Replay a project on a labelled CORPUS, with its labels in the place of students."""
    sentences = _labelled(corpus, options)
    if test:
        test_sentences = _labelled(test, options)
    else:
        test_sentences = [record for record in sentences if _is_test(record)]
        sentences = [record for record in sentences if not _is_test(record)]
    if not all(any(record.spans for record in part) for part in (sentences, test_sentences)):
        raise Refusal("%(file)s is too small to set a test set aside.", file=corpus.name)
    size = sum(len(record.text) for record in sentences)
    labels = options.labels or sorted({span.label for r in sentences for span in r.spans})
    engines = tuple(name for name in ENGINES if name in engine)
    training = TrainingInput(
        labels,
        [],
        word_lists=word_lists,
        engines=engines,
        options=engine_options,
        teaching=teaching,
    )
    comparison = Comparison(
        Scenario(sentences, test_sentences, training, dev_characters, slow_from),
        goals=_goals(rounds, size, dev_characters),
        strategies=list(dict.fromkeys(strategy)),
        draws=draws,
        target=target and target / 100,
    )
    results = []
    for result in comparison.run(out, translated):
        results.append(result)
        _announce(result)
    if target:
        _summarise(results, target, size)
    say(Message("See %(table)s and %(plot)s.", table=str(out / TABLE), plot=str(out / PLOT)))


def _labelled(path: Path, options: ReadOptions) -> list[Record]:
    sentences = [
        Record(
            sentence.text,
            outer_spans(sentence.spans) if record.unchecked_inner else sentence.spans,
            meta={"domain": record.meta.get("domain")},
            unchecked_inner=record.unchecked_inner,
        )
        for record in read(path, options)
        for sentence in sentences_of(record)
        if record.annotated and sentence.text.strip()
    ]
    if not any(sentence.spans for sentence in sentences):
        raise Refusal("%(file)s holds no tags. A simulation needs labelled text.", file=path.name)
    return sentences


def _is_test(record: Record) -> bool:
    """By another digit of the fingerprint than the one that holds seeds out."""
    return fingerprint(record.text) // ONE_IN % ONE_IN == 0


def _goals(rounds: str, size: int, dev_characters: int) -> list[int]:
    try:
        goals = [
            round(float(word[:-1]) * size / 100) if word.endswith(("%", "％")) else int(word)
            for word in rounds.replace(",", " ").replace("，", " ").split()
        ]
    except (ValueError, OverflowError):
        goals = []
    if not goals or goals != sorted(set(goals)) or goals[0] < 0:
        raise Refusal("Give --rounds as rising amounts, such as 10000,20000,50000 or 1%%,2%%,5%%.")
    if goals[-1] <= dev_characters:
        raise Refusal("The rounds count the dev set too, so they must go past --dev-characters.")
    return [goal for goal in goals if goal > dev_characters]


def _announce(result: Round) -> None:
    say(
        Message(
            "%(strategy)s, draw %(draw)s, round %(round)s: %(characters)s characters, "
            "%(edits)s edits, test F %(f)s (%(model)s)",
            strategy=result.strategy,
            draw=result.draw,
            round=result.round,
            characters=f"{result.characters:,}",
            edits=f"{result.edits:,}",
            f=f"{100 * (result.test_f or 0):.2f}",
            model=result.live,
        )
    )


def _summarise(results: list[Round], target: float, size: int) -> None:
    for strategy, runs in runs_of(results).items():
        if effort := mean_effort(runs, target / 100):
            message = Message(
                "%(strategy)s: F %(f)s after about %(characters)s characters "
                "(%(share)s%% of the corpus) and %(edits)s edits.",
                strategy=strategy,
                f=target,
                characters=f"{effort.characters:,.0f}",
                share=f"{100 * effort.characters / size:.1f}",
                edits=f"{effort.edits:,.0f}",
            )
        else:
            message = Message(
                "%(strategy)s: not every draw reached F %(f)s.", strategy=strategy, f=target
            )
        say(message)
