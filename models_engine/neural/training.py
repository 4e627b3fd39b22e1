"""Trains the neural tagger. `train_neural` is the one entry point."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

from models_engine import storage
from models_engine.chain.calibration import Calibration
from models_engine.chain.tags import tag_count
from models_engine.crf.examples import sample_of
from models_engine.crf.tagger import CrfTagger
from models_engine.crf.training import train_crf
from models_engine.history import History, answer_print
from models_engine.hub import model_folder
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.neural.eight_bit import choose_eight_bits
from models_engine.neural.extra import CRF_FOLDER
from models_engine.neural.layers import open_layers
from models_engine.neural.learning import Learner
from models_engine.neural.lessons import Lessons
from models_engine.neural.network import Network, clock
from models_engine.neural.planning import Plan, depths_of, plan_training, work_left_by_exits
from models_engine.neural.pretrained import read_characters, read_encoder
from models_engine.neural.tagger import NeuralTagger
from models_engine.scoring.checked import score_records
from models_engine.text.batches import Batch
from models_engine.text.records import Record

USUAL_CALIBRATION = Calibration(slope=0.7, shift=-0.3)
"""Serves where nothing is held out. A fine-tuned network is too sure of itself."""

_CHECKPOINT_FORMAT = 4
_TRIAL_CHARACTERS = 2_000
_MOST_CRF_CHARACTERS = 1_000_000
_MOST_HELD_OUT_CHARACTERS = 15_000


def train_neural(
    seeds: Sequence[Record],
    lexicon: Lexicon,
    labels: Sequence[str],
    *,
    encoder: str,
    seconds: float,
    scratch: Path,
    previous: Sequence[Path] = (),
    excluded: Collection[int] = (),
    held_out: Sequence[Record] = (),
    unseen: Sequence[str] = (),
    report: Callable[[float], None] = lambda progress: None,
) -> tuple[NeuralTagger, dict[str, Any]]:
    """The tagger, and notes on how it was trained.

    The seeds hold guesses for their unchecked labels; `Lessons` decides which it learns.
    `seconds` is the time allowed for fine-tuning. `scratch` holds the checkpoint: the same call
    with the same folder resumes. Training continues the first of the `previous` models that fits
    and has seen no text with an `excluded` fingerprint. `held_out` calibrates the confidences;
    8-bit arithmetic is tried on `unseen`. `report` takes the progress and may raise to stop.
    """
    parent = next((p for p in previous if _may_continue(p, encoder, labels, seeds, excluded)), None)
    history = History.load(parent) if parent else History()
    new = [answer_print(record) not in history.answers for record in seeds]
    knowledge, tags = knowledge_of(lexicon), tag_count(labels)
    if parent:
        network = Network.load(parent)
        network.knowledge = knowledge
        network.new_exits({})
    else:
        folder = model_folder(encoder)
        network = Network(read_encoder(folder), read_characters(folder), knowledge, tags)
    task = [*map(answer_print, seeds)], list(labels), encoder, seconds, sorted(history.answers)
    scratch /= hashlib.sha256(repr((_CHECKPOINT_FORMAT, task)).encode()).hexdigest()[:16]
    layer_seconds = _layer_seconds(network, seeds)
    new_size = sum(len(record.text) for record, is_new in zip(seeds, new, strict=True) if is_new)
    plan = _kept(
        scratch / "plan.json",
        plan_training(
            new=new_size,
            known=sum(len(record.text) for record in seeds) - new_size,
            depths=[network.depth] if parent else depths_of(network.depth),
            layer_seconds=layer_seconds,
            seconds=seconds,
        ),
    )
    if plan.depth != network.depth:
        network = Network(read_encoder(folder, plan.depth), network.characters, knowledge, tags)

    crf = _kept_crf(scratch / CRF_FOLDER, seeds, lexicon, labels, lambda: report(0.0))
    lessons = Lessons(network, seeds, labels, new)
    checkpoint = scratch / "checkpoint.safetensors"
    Learner(network, lessons, plan, checkpoint).run(lambda done: report(0.95 * done))
    network.round_as_saved()

    texts = chain(unseen, (record.text for record in chain(held_out, seeds)))
    choice = choose_eight_bits(network, _sample(texts, _TRIAL_CHARACTERS))
    history = history.including(seeds)
    tagger = NeuralTagger(
        list(labels), network, USUAL_CALIBRATION, choice.layers, encoder, history, crf
    )
    tagger, f = _calibrated(tagger, held_out) if held_out else (tagger, None)
    return tagger, {
        "encoder": encoder,
        "continued": previous.index(parent) if parent else None,
        "plan": asdict(plan),
        "device": network.device.type,
        "layer_seconds": layer_seconds,
        "eight_bit": choice.layers,
        "eight_bit_drift": choice.drift,
        "characters_per_second": choice.characters_per_second,
        "calibration": asdict(tagger.calibration),
        "f": f,
    }


def _may_continue(
    folder: Path,
    encoder: str,
    labels: Sequence[str],
    seeds: Sequence[Record],
    excluded: Collection[int],
) -> bool:
    manifest = storage.read_manifest(folder)
    if (manifest.get("encoder"), manifest.get("labels")) != (encoder, list(labels)):
        return False
    history = History.load(folder)
    return not (history.has_seen(excluded) or history.is_outdated_by(seeds))


def _layer_seconds(network: Network, seeds: Sequence[Record]) -> float:
    """What one layer takes for a character of such text, on this machine."""
    texts = [("".join(_sample((record.text for record in seeds), 64)) * 64)[:64]] * 6
    network.scores(texts[:1])
    started = clock()
    characters = len(network.scores(texts))
    seconds = (clock() - started) / characters / network.depth
    if not open_layers(network.encoder):
        return seconds
    in_names = sum(span.end - span.start for record in seeds for span in record.spans)
    return seconds * work_left_by_exits(in_names / sum(len(record.text) for record in seeds))


def _kept(path: Path, plan: Plan) -> Plan:
    """The plan of the first attempt: another measurement might not fit the checkpoint."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return Plan(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        storage.write_json(path, asdict(plan))
        return plan


def _kept_crf(
    folder: Path,
    seeds: Sequence[Record],
    lexicon: Lexicon,
    labels: Sequence[str],
    pulse: Callable[[], None],
) -> CrfTagger:
    """A training that pauses for the students' work need not make it again."""
    if not folder.exists():
        some = sample_of(seeds, _MOST_CRF_CHARACTERS)
        train_crf(some, lexicon, labels, guessed=True, report=lambda _: pulse()).save(folder)
    # Windows could not remove the scratch folder while its files are mapped.
    with storage.arrays_in_memory():
        return CrfTagger.load(folder)


def _sample(texts: Iterable[str], characters: int) -> list[str]:
    sample = []
    for text in texts:
        if characters <= 0:
            break
        sample.append(text)
        characters -= len(text)
    return sample


def _calibrated(
    tagger: NeuralTagger, held_out: Sequence[Record]
) -> tuple[NeuralTagger, float | None]:
    texts = _sample((record.text for record in held_out), _MOST_HELD_OUT_CHARACTERS)
    gold = held_out[: len(texts)]
    scores = tagger.scores(Batch(texts))
    tagger = replace(tagger, calibration=tagger.decoder.fit_calibration([(gold, scores)]))
    return tagger, score_records(gold, tagger.decoder.tag(texts, scores)).overall.f
