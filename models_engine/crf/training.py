"""Trains a CRF. `train_crf` is the one entry point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from models_engine.chain.calibration import Calibration
from models_engine.chain.lanes import Floats
from models_engine.chain.tags import encode_spans
from models_engine.crf.clusters import learn_clusters
from models_engine.crf.features import FEATURE_COUNT, Sources
from models_engine.crf.learning import Examples, learn
from models_engine.crf.memory import NameCounts
from models_engine.crf.tagger import CrfTagger
from models_engine.crf.vocabulary import Vocabulary
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.text.batches import SEPARATOR, batches
from models_engine.text.records import Record
from models_engine.text.spans import Span
from models_engine.trigram.classes import Classes
from models_engine.trigram.evidence import Evidence
from models_engine.trigram.training import tagger_from_evidence

MOST_LABELLED_CHARACTERS = 8_000_000
"""Features take about 200 bytes a character. Beyond this the network learns from a sample."""
MOST_RAW_CHARACTERS = 6_000_000
USUAL_CALIBRATION = Calibration(slope=0.8)
"""Serves where nothing is held out."""

_FOLDS = 5
_MOST_REPEATS = 4

Report = Callable[[float], None]


def train_crf(
    seeds: Sequence[Record],
    lexicon: Lexicon,
    labels: Sequence[str],
    *,
    held_out: Sequence[Record] = (),
    calibration: Calibration = USUAL_CALIBRATION,
    raw_shards: Sequence[Callable[[], Sequence[str]]] = (),
    taught: Sequence[Record] = (),
    report: Report = lambda progress: None,
) -> CrfTagger:
    """The same input always gives the same model. It holds a trigram model of its own.

    `seeds` is corrected text, not empty, best with each document's sentences together. `taught` is
    text that a stronger model has tagged. Each of `raw_shards` reads a part of the unlabelled
    corpus; only a sample is read. The caller keeps dev and test text out of all three.
    `held_out` serves only to calibrate the confidences; without it, `calibration` is used, so that
    a refit can keep that of the first fit. `report` takes the progress and may raise to cancel.
    """
    knowledge = knowledge_of(lexicon)
    seeds, taught = _of_labels(seeds, labels), _of_labels(taught, labels)
    raw = _raw_sample(raw_shards, [record.text for record in chain(seeds, taught)])
    clusters = learn_clusters(knowledge, raw, _part(report, 0, 0.1))
    del raw

    # A sentence's features come from a trigram model and a memory that never saw it. Else the
    # network would learn to trust them far more than they deserve on new text.
    seed_folds, taught_folds = _folds(seeds), _folds(taught)
    folds = [[*own, *more] for own, more in zip(seed_folds, taught_folds, strict=True)]
    classes, names, evidence = Classes(lexicon, labels), NameCounts(folds, labels), []
    for number, fold in enumerate(folds):
        report(0.1 + 0.05 * number / _FOLDS)
        evidence.append(Evidence.of_records(classes, fold))

    def sources(without: int | None) -> Sources:
        rest = Evidence.merged(part for number, part in enumerate(evidence) if number != without)
        trigram = tagger_from_evidence(classes, rest)
        return Sources(knowledge, clusters, trigram, names.memory(without))

    shown = _shown(seed_folds, taught_folds)
    examples = _examples(shown, sources, labels, _part(report, 0.15, 0.35))
    vocabulary = Vocabulary.of(examples.rows)
    vocabulary.look_up(examples.rows, examples.rows)
    network = learn(examples, vocabulary.row_count, labels, _part(report, 0.35, 0.95))
    del examples
    for weights in network:
        weights[:] = weights.astype(np.float16)  # As they will be saved.

    report(0.95)
    tagger = CrfTagger(list(labels), sources(None), vocabulary, network, calibration)
    return _calibrated(tagger, held_out) if held_out else tagger


def _part(report: Report, start: float, end: float) -> Report:
    return lambda done: report(start + done * (end - start))


def _of_labels(records: Sequence[Record], labels: Sequence[str]) -> list[Record]:
    return [Record(r.text, [span for span in r.spans if span.label in labels]) for r in records]


def _characters(records: Sequence[Record]) -> int:
    return sum(len(record.text) for record in records)


def _raw_sample(shards: Sequence[Callable[[], Sequence[str]]], labelled: list[str]) -> list[str]:
    """Distinct texts from shards taken at random, topped up with the labelled ones."""
    order = np.random.default_rng(0).permutation(len(shards))
    sample: dict[str, None] = {}
    room = MOST_RAW_CHARACTERS
    for text in chain(chain.from_iterable(shards[index]() for index in order), labelled):
        if text not in sample:
            sample[text[:room]] = None
            room -= len(text)
        if room <= 0:
            break
    return list(sample)


def _folds(records: Sequence[Record]) -> list[Sequence[Record]]:
    """Runs of neighbours, so that a name is as new to its fold as one in another document is."""
    cuts = [len(records) * fold // _FOLDS for fold in range(_FOLDS + 1)]
    return [records[start:end] for start, end in pairwise(cuts)]


def _shown(
    seed_folds: list[Sequence[Record]], taught_folds: list[Sequence[Record]]
) -> list[list[tuple[Record, int]]]:
    """By fold, the sentences that the network sees, and how often an epoch. Seeds come first."""
    random = np.random.default_rng(0)
    seed_size, taught_size = (sum(map(_characters, kind)) for kind in (seed_folds, taught_folds))
    room = MOST_LABELLED_CHARACTERS
    seed_share = room / max(seed_size, 1)
    taught_share = (room - seed_size) / max(taught_size, 1)
    repeats = int(np.clip(taught_size // max(seed_size, 1), 1, _MOST_REPEATS))
    return [
        [(record, repeats) for record in own if random.random() < seed_share]
        + [(record, 1) for record in more if random.random() < taught_share]
        for own, more in zip(seed_folds, taught_folds, strict=True)
    ]


def _examples(
    shown: list[list[tuple[Record, int]]],
    sources: Callable[[int], Sources],
    labels: Sequence[str],
    report: Report,
) -> Examples:
    """Their `rows` still hold the features' values."""
    records, repeats = zip(*chain(*shown), strict=True)
    texts = [record.text + SEPARATOR for record in records]
    tags = encode_spans(texts, (record.spans for record in records), labels)
    values, done = np.empty((FEATURE_COUNT, len(tags)), np.uint32), 0
    for number, fold in enumerate(shown):
        unseen = sources(number)
        for batch in batches([record.text for record, _ in fold]):
            report(done / len(tags))
            for row, feature in zip(values, unseen.features(batch), strict=True):
                row[done : done + len(feature)] = feature
            done += len(batch.codes)
    return Examples(values, tags, np.cumsum([0, *map(len, texts)]), np.array(repeats))


def _calibrated(tagger: CrfTagger, held_out: Sequence[Record]) -> CrfTagger:
    def scored() -> Iterator[tuple[Sequence[str], Floats, list[list[Span]]]]:
        records = iter(held_out)
        for batch in batches([record.text for record in held_out]):
            yield batch.texts, tagger.scores(batch), [next(records).spans for _ in batch.texts]

    return replace(tagger, calibration=tagger.decoder.fit_calibration(scored()))
