"""The commands' options for the neural tagger."""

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
    """Gives the command the argument ``engine_options``."""

    @_encoder_option
    @_minutes_option
    @click.option("--continue-from", type=_MODEL, help="An earlier neural model to start from.")
    @wraps(command)
    def with_options(
        encoder: str,
        minutes: float,
        continue_from: str | None,
        **others: Any,
    ) -> None:
        neural = NeuralOptions(encoder, minutes, (continue_from,) if continue_from else ())
        if others["engine"] == ENGINE:
            require_extra()
        elif neural != NeuralOptions():
            raise Refusal("--encoder, --minutes and --continue-from go with --engine neural.")
        out = others["out"].resolve()
        # Beside the model, where the same command finds it after a crash.
        neural = replace(neural, checkpoints=str(out.with_name(f".{out.name}.checkpoints")))
        command(engine_options={ENGINE: neural}, **others)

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
