"""The last step of a run on nested text, which gives each of its models an inner tagger."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from models_engine import storage
from models_engine.method.inputs import Report, TrainedModel
from models_engine.method.workspace import Workspace, step_output
from models_engine.nesting import INNER_FOLDER


def nest_models(work: Workspace, models: Sequence[TrainedModel], report: Report) -> None:
    """A component learns inner spans from its own seed set, so that the sets can be compared."""
    from models_engine.nesting.training import train_inner

    largest, classes = work.set_count - 1, work.classes
    seed_sets = {model.folder: largest for model in models}
    for model in models:
        seed_sets |= {part.folder: n % work.set_count for n, part in enumerate(model.components)}
    wanted = sorted(set(seed_sets.values()))

    def report_within(done: int, at: float) -> None:
        report((done + at) / len(wanted))

    with step_output(work.nested) as draft:
        for done, seed_set in enumerate(wanted):
            seeds = work.nested_seeds(seed_set)
            inner = train_inner(
                seeds, classes.lexicon, classes.labels, partial(report_within, done)
            )
            for folder in (folder for folder, own in seed_sets.items() if own == seed_set):
                storage.share_folder(folder, _within(draft, folder))
                if inner:
                    inner.save(_within(draft, folder) / INNER_FOLDER)


def nested_model(work: Workspace, model: TrainedModel) -> TrainedModel:
    parts = [replace(part, folder=_within(work.nested, part.folder)) for part in model.components]
    return replace(model, folder=_within(work.nested, model.folder), components=parts)


def _within(nested: Path, flat: Path) -> Path:
    """A flat model lies in the folder of the step that made it."""
    return nested / flat.parent.name
