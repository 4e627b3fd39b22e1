"""The options of ``zhuanming train`` for the neural tagger, and for teaching with it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from annotator.cli.output import say
from models_engine.messages import Message, Refusal
from models_engine.method.inputs import NeuralOptions, Teaching
from models_engine.neural.extra import ENGINE, require_extra

_MODEL = click.Path(exists=True, file_okay=False, resolve_path=True)

encoder_option = click.option(
    "--encoder",
    default=NeuralOptions.encoder,
    show_default=True,
    metavar="NAME|DIR",
    callback=lambda _, __, name: str(Path(name).resolve()) if Path(name).is_dir() else name,
    help="The pretrained model that the neural engine fine-tunes.",
)
minutes_option = click.option(
    "--minutes",
    type=click.FloatRange(0.01, 100_000),
    default=NeuralOptions.minutes,
    show_default=True,
    help="The time that fine-tuning may take.",
)


def neural_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the arguments ``neural`` and ``teaching``."""

    @encoder_option
    @minutes_option
    @click.option("--continue-from", type=_MODEL, help="An earlier neural model to start from.")
    @click.option(
        "--teacher",
        type=_MODEL,
        help="A neural model that labels a sample of --raw for the trigram model or the CRF.",
    )
    @click.option(
        "--teach-characters",
        type=click.IntRange(1),
        default=Teaching.characters,
        show_default=True,
        help="The size of that sample.",
    )
    @wraps(command)
    def with_options(
        encoder: str,
        minutes: float,
        continue_from: str | None,
        teacher: str | None,
        teach_characters: int,
        **others: Any,
    ) -> None:
        neural = NeuralOptions(encoder, minutes, (continue_from,) if continue_from else ())
        command(neural=neural, teaching=Teaching(teacher, teach_characters), **others)

    return with_options


def check_neural_options(
    engine: str, neural: NeuralOptions, teaching: Teaching, *, may_teach: bool
) -> None:
    if engine != ENGINE and neural != NeuralOptions():
        raise Refusal("--encoder, --minutes and --continue-from go with --engine neural.")
    if teaching != Teaching() and not (teaching.teacher and may_teach and engine != ENGINE):
        raise Refusal("Teaching needs --teacher, --seed, --raw, and the trigram or crf engine.")
    if engine == ENGINE or teaching.teacher:
        require_extra()


def describe_neural(details: dict[str, Any], asked_to_continue: bool) -> None:
    if asked_to_continue and details["continued"] is None:
        say(
            Message(
                "Training started afresh: the earlier model has another encoder or other labels, "
                "or has learnt from text that is now changed, withdrawn or held out."
            )
        )
    say(
        Message(
            "Layers: %(layers)s. Epochs: %(epochs)s. It tags about %(speed)s characters a second.",
            layers=details["plan"]["depth"],
            epochs=round(details["plan"]["epochs"] * details["plan"]["share"], 2),
            speed=round(details["characters_per_second"]),
        )
    )
