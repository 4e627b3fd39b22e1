"""The step of a training run that fine-tunes the neural tagger."""

import shutil
from pathlib import Path

from models_engine.messages import Message
from models_engine.method.inputs import Report, TrainedModel
from models_engine.method.workspace import Workspace, read_notes, step_output, write_notes
from models_engine.neural.extra import ENGINE, require_extra
from models_engine.neural.options import NeuralOptions

TITLE = Message("Fine-tuning the encoder")


def train(work: Workspace, report: Report) -> None:
    require_extra()
    from models_engine.neural.training import train_neural

    options, refit = NeuralOptions(**work.options(ENGINE)), work.settings["refit"]
    scratch = Path(options.checkpoints or work.folder / "checkpoints")
    raw = work.raw_shard(0)[0] if work.raw.shard_count else []
    tagger, notes = train_neural(
        work.seeds_with_held_out() if refit else work.seeds(work.set_count - 1),
        work.classes.lexicon,
        work.classes.labels,
        encoder=options.encoder,
        seconds=60 * options.minutes,
        scratch=scratch,
        previous=[Path(folder) for folder in options.previous],
        excluded=work.never_learnt(),
        held_out=() if refit else work.dev,
        unseen=raw[:: max(len(raw) // 100, 1)],
        report=report,
    )
    with step_output(work.final_model(ENGINE)) as draft:
        tagger.save(draft / "model")
        write_notes(draft, **notes)
    shutil.rmtree(scratch, ignore_errors=True)


def model(work: Workspace) -> TrainedModel:
    folder = work.final_model(ENGINE)
    details = read_notes(folder) | {"iterations": [], "settings": work.settings}
    return TrainedModel(ENGINE, folder / "model", details, [])
