"""The paper's step 3 with a strong, slow seed model: it labels a sample for the quick ones.

The sample is mostly what a quick model doubts, because the rest would teach it little.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models_engine import storage
from models_engine.chain.doubt import expected_errors
from models_engine.history import History
from models_engine.label_mapping import completed
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.inputs import Report
from models_engine.method.workspace import (
    Workspace,
    read_notes,
    step_output,
    write_notes,
    write_records,
)
from models_engine.registry import KINDS, kinds_that
from models_engine.tagger import Tagger, attempt
from models_engine.text.records import Record
from models_engine.text.spans import spans_from_json, spans_to_json

POOL_CHARACTERS = 6_000_000
"""The sample is chosen from about this much of the corpus."""
RANDOM_SHARE = 0.15
"""Of the sample's sentences. No model doubts a kind of name that it has never met."""

_PART_CHARACTERS = 50_000
_TEXTS_AT_ONCE = 200
_SENTENCE_COST = 10
"""Added to each length, or the shortest fragments would come first."""


def doubts_of(tagger: Tagger, texts: Sequence[str], report: Report) -> NDArray[np.float32]:
    """The errors that the tagger expects in each text, for the time that tagging it again takes."""
    errors: list[float] = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        report(first / len(texts))
        errors += map(expected_errors, tagger.analyse(texts[first : first + _TEXTS_AT_ONCE]))
    return np.array(errors, np.float32) / np.array([len(t) + _SENTENCE_COST for t in texts], "f4")


def most_doubtful_first(doubts: NDArray[np.float32], random_share: float) -> NDArray[np.int64]:
    """An order in which every beginning holds about that share of sentences taken at random."""
    random = np.random.default_rng(0)
    shuffled = random.permutation(len(doubts))
    turns = np.empty(len(doubts))
    turns[shuffled[np.argsort(-doubts[shuffled], kind="stable")]] = np.arange(len(doubts))
    if random_share:
        by_chance = random.permutation(len(doubts)) / random_share
        turns = np.minimum(turns / (1 - random_share), by_chance)
    return np.argsort(turns, kind="stable")


def choose_sample(work: Workspace, report: Report) -> None:
    from models_engine.crf.training import train_crf

    known = set(work.teacher.labels if work.teacher else work.settings["labels"])
    if work.teaching.teacher and not work.teacher:
        known = _check_teacher(work, Path(work.teaching.teacher))
    if known.isdisjoint(work.settings["labels"]):
        raise Refusal("The teacher gives none of the seeds' labels.")
    is_partial = not known.issuperset(work.settings["labels"])
    largest, pool, size = work.set_count - 1, dict[int, str](), 0
    for shard in np.random.default_rng(0).permutation(work.raw.shard_count).tolist():
        texts, prints = work.raw_shard(shard)
        for row in np.flatnonzero(~work.are_seeds(prints, largest)):
            pool.setdefault(prints[row], texts[row])
        if (size := sum(map(len, pool.values()))) >= POOL_CHARACTERS:
            break
    texts, room = list(pool.values()), work.teaching.characters
    if size > room or is_partial:
        classes = work.classes
        pupil = train_crf(
            work.seeds(largest),
            classes.lexicon,
            classes.labels,
            guessed=True,
            report=lambda at: report(at / 2),
        )
        doubts = doubts_of(pupil, texts, lambda at: report(0.5 + at / 2))
        texts = [texts[row] for row in most_doubtful_first(doubts, RANDOM_SHARE)]
    starts = np.cumsum([0, *map(len, texts)])[:-1]
    parts: dict[int, list[str]] = {}
    for text, start in zip(texts, starts[starts < room].tolist(), strict=False):
        parts.setdefault(start // _PART_CHARACTERS, []).append(text)
    # Silence is not "no entity": the pupil gives the labels that the teacher lacks.
    sample = [text for part in parts.values() for text in part]
    guesses = (
        dict(zip(sample, map(spans_to_json, pupil.tag(sample)), strict=True)) if is_partial else {}
    )
    with step_output(work.sample) as draft:
        write_notes(draft, parts=list(parts.values()), guesses=guesses)


def _check_teacher(work: Workspace, folder: Path) -> set[str]:
    """Gives its labels."""
    manifest = storage.read_manifest(folder)
    if manifest.get("kind") not in kinds_that(lambda kind: kind.teaches):
        raise Refusal("%(folder)s holds no model of a kind that can teach.", folder=str(folder))
    if not KINDS[manifest["kind"]].trains:
        return set(manifest["labels"])
    if unknown := set(work.settings["labels"]) - set(manifest["labels"]):
        raise Refusal("The teacher does not know the label %(label)s.", label=min(unknown))
    if History.load(folder).has_seen(work.never_learnt()):
        raise Refusal(
            "The teacher has learnt from sentences that are dev or test text here. "
            "Train it again with the same dev set and the same text excluded."
        )
    return set(manifest["labels"])


def sample_parts(work: Workspace) -> list[list[str]]:
    return read_notes(work.sample)["parts"]


def label_part(work: Workspace, part: int, report: Report) -> None:
    folder = work.teaching.teacher or work.final_model(work.slow_engines[0]) / "model"
    teacher, guesses = (
        work.teacher or load_tagger(folder),
        read_notes(work.sample).get("guesses", {}),
    )
    texts, records = sorted(sample_parts(work)[part], key=len), list[Record]()
    for first in range(0, len(texts), _TEXTS_AT_ONCE // 4):
        report(first / len(texts))
        some = texts[first : first + _TEXTS_AT_ONCE // 4]
        for text, spans in zip(some, attempt(teacher, some), strict=True):
            if spans is not None:
                others = spans_from_json(guesses.get(text, ()))
                records.append(Record(text, completed(spans, teacher.labels, others)))
    with step_output(work.labelled_part(part)) as draft:
        write_records(draft / "taught.json", records)
