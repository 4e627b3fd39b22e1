"""The commands' options for the neural tagger, and for teaching with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from annotator.cli.output import say
from models_engine.messages import Message, Refusal
from models_engine.method.inputs import Teaching, TrainedModel
from models_engine.neural.extra import ENGINE, require_extra
from models_engine.neural.options import NeuralOptions
from models_engine.registry import ENCODER_QUEUE

_MODEL = click.Path(exists=True, file_okay=False, resolve_path=True)

_encoder_option = click.option(
    "--encoder",
    default=NeuralOptions.encoder,
    show_default=True,
    metavar="NAME|DIR",
    callback=lambda _, __, name: str(Path(name).resolve()) if Path(name).is_dir() else name,
    help="The pretrained model that the neural engine fine-tunes.",
)
_minutes_option = click.option(
    "--minutes",
    type=click.FloatRange(0.01, 100_000),
    default=NeuralOptions.minutes,
    show_default=True,
    help="The time that fine-tuning may take.",
)


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the arguments ``engine_options`` and ``teaching``."""

    @_encoder_option
    @_minutes_option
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
        teaching, out = Teaching(teacher, teach_characters), others["out"].resolve()
        _check(others["engine"], neural, teaching, may_teach=bool(others["seed"] and others["raw"]))
        # Beside the model, where the same command finds it after a crash.
        neural = replace(neural, checkpoints=str(out.with_name(f".{out.name}.checkpoints")))
        command(engine_options={ENGINE: neural}, teaching=teaching, **others)

    return with_options


def simulation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the arguments ``engine_options``, ``teaching`` and ``slow_from``."""

    @click.option(
        "--neural-from",
        type=click.IntRange(0),
        default=0,
        help="Train the neural engine only once this many characters have been read.",
    )
    @click.option(
        "--teach-characters",
        type=click.IntRange(0),
        default=Teaching.characters,
        show_default=True,
        help="What the neural engine labels in each round for the other engines to learn from.",
    )
    @_encoder_option
    @_minutes_option
    @wraps(command)
    def with_options(
        neural_from: int, teach_characters: int, encoder: str, minutes: float, **others: Any
    ) -> None:
        neural, teaching = NeuralOptions(encoder, minutes), Teaching(characters=teach_characters)
        if ENGINE in others["engine"]:
            require_extra()
        elif (neural, teaching, neural_from) != (NeuralOptions(), Teaching(), 0):
            raise Refusal("The options of the neural tagger go with --engine neural.")
        command(engine_options={ENGINE: neural}, teaching=teaching, slow_from=neural_from, **others)

    return with_options


worker_option = click.option(
    "--neural/--no-neural",
    "unwanted_queues",
    default=True,
    envvar="ZHUANMING_NEURAL",
    callback=lambda _, __, wanted: () if wanted else (ENCODER_QUEUE.name,),
    help="With the neural extra installed, also start its worker. This is the default.",
)


def _check(engine: str, neural: NeuralOptions, teaching: Teaching, *, may_teach: bool) -> None:
    if engine != ENGINE and neural != NeuralOptions():
        raise Refusal("--encoder, --minutes and --continue-from go with --engine neural.")
    if teaching != Teaching() and not (teaching.teacher and may_teach and engine != ENGINE):
        raise Refusal("Teaching needs --teacher, --seed, --raw, and the trigram or crf engine.")
    if engine == ENGINE or teaching.teacher:
        require_extra()


def describe_training(model: TrainedModel, engine_options: dict[str, Any]) -> None:
    if model.engine != ENGINE:
        return
    details = model.details
    if engine_options[ENGINE].previous and details["continued"] is None:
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
