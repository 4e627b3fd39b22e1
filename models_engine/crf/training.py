"""Trains a CRF, and the CRFs that guess unchecked labels for it and for the other engines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from models_engine.chain.calibration import Calibration
from models_engine.chain.lanes import Floats
from models_engine.crf.clusters import learn_clusters
from models_engine.crf.examples import characters_in, make_examples, runs_of, sample_of
from models_engine.crf.features import Sources
from models_engine.crf.guessing import Guesser, make_guessers, with_guesses
from models_engine.crf.learning import learn, untrained_network
from models_engine.crf.memory import NameCounts
from models_engine.crf.network import Network
from models_engine.crf.tagger import CrfTagger
from models_engine.crf.vocabulary import Vocabulary
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.rules import RulesTagger
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.scoring.checked import unchecked_among
from models_engine.text.batches import batches
from models_engine.text.records import Record
from models_engine.trigram.classes import Classes
from models_engine.trigram.evidence import Evidence
from models_engine.trigram.training import tagger_from_evidence

MOST_LABELLED_CHARACTERS = 8_000_000
"""Features take 200 bytes a character, so beyond this training uses a sample, seeds first."""
MOST_RAW_CHARACTERS = 6_000_000
WARM_UP_CHARACTERS = 240_000
"""With less labelled text than this, the network first imitates the rules on as much raw text."""

_FOLDS = 5
_WARM_UP_EPOCHS = 3
_MOST_REPEATS = 4

Report = Callable[[float], None]


def train_crf(
    seeds: Sequence[Record],
    lexicon: Lexicon,
    labels: Sequence[str],
    *,
    held_out: Sequence[Record] = (),
    raw_shards: Sequence[Callable[[], Sequence[str]]] = (),
    taught: Sequence[Record] = (),
    guessed: bool = False,
    rules: RulesTagger | None = None,
    report: Report = lambda progress: None,
) -> CrfTagger:
    """The same input always gives the same model. It holds a trigram model of its own.

    `seeds` are corrected sentences, at least one, best in document order. `taught` are sentences
    that a stronger model has tagged. Each of `raw_shards` reads a part of the unlabelled
    corpus; only a sample is read. The caller keeps dev and test text out of all three.
    `held_out` serves only to calibrate the confidences. The seeds' unchecked labels are guessed
    first, unless they are `guessed` already. With few seeds it first imitates the `rules`, by
    default the plain ones. `report` takes the progress and may raise to cancel.
    """
    if not guessed and (unchecked := unchecked_among(seeds, labels)):
        guessers = train_guessers(
            seeds, lexicon, labels, unchecked, raw_shards, _part(report, 0, 0.4)
        )
        seeds, report = with_guesses(seeds, guessers), _part(report, 0.4, 1)
    seeds = _usable(seeds, labels, MOST_LABELLED_CHARACTERS)
    taught = _usable(taught, labels, MOST_LABELLED_CHARACTERS - characters_in(seeds))
    labelled = dict.fromkeys(record.text for record in chain(seeds, taught))
    raw = _raw_sample(raw_shards, labelled, _part(report, 0, 0.02))
    knowledge = knowledge_of(lexicon)
    clusters = learn_clusters(knowledge, [*raw, *labelled], _part(report, 0.02, 0.1))
    few = characters_in(seeds) + characters_in(taught) < WARM_UP_CHARACTERS
    warm_up = _tagged_by_rules(raw, rules or RulesTagger(lexicon, labels)) if few else []

    # A sentence's features come from a trigram model and a memory that never saw it. Else the
    # network would learn to trust them far more than they deserve on new text. Folds are runs of
    # neighbours, so that a name is as new to its fold as one in another document is.
    runs = list(zip(runs_of(seeds, _FOLDS), runs_of(taught, _FOLDS), strict=True))
    folds = [[*own, *more] for own, more in runs]
    classes, names, evidence = Classes(lexicon, labels), NameCounts(folds, labels), []
    for number, fold in enumerate(folds):
        report(0.1 + 0.05 * number / _FOLDS)
        evidence.append(Evidence.of_records(classes, fold))

    def sources_without(fold: int | None) -> Sources:
        rest = Evidence.merged(part for number, part in enumerate(evidence) if number != fold)
        return Sources(knowledge, clusters, tagger_from_evidence(classes, rest), names.memory(fold))

    sources = sources_without(None)
    examples = make_examples(
        [warm_up, *folds],
        chain([sources], map(sources_without, range(_FOLDS))),
        labels,
        _part(report, 0.15, 0.4),
    )
    vocabulary = Vocabulary.of(examples.rows)
    vocabulary.look_up(examples.rows, examples.rows)

    # Seeds are shown more often than taught text, which would otherwise drown them.
    seed_repeats = min(max(1, len(taught) // len(seeds)), _MOST_REPEATS)
    repeats = np.repeat([seed_repeats, 1] * _FOLDS, [len(run) for run in chain(*runs)])
    shown = len(warm_up) + np.repeat(np.arange(len(repeats)), repeats)
    epochs = _epochs(int(np.diff(examples.starts)[shown].sum()))
    network = untrained_network(vocabulary.row_count, labels)
    imitated = np.arange(len(warm_up))
    learn(network, examples, imitated, _WARM_UP_EPOCHS, labels, _part(report, 0.4, 0.45))
    learn(network, examples, shown, epochs, labels, _part(report, 0.45, 0.98))
    _round_as_saved(network)

    calibration = _usual_calibration(characters_in(seeds))
    tagger = CrfTagger(list(labels), sources, vocabulary, network, calibration)
    return _calibrated(tagger, held_out) if held_out else tagger


def train_guessers(
    seeds: Sequence[Record],
    lexicon: Lexicon,
    labels: Sequence[str],
    unchecked: Sequence[str],
    raw_shards: Sequence[Callable[[], Sequence[str]]],
    report: Report,
) -> list[Guesser]:
    """For `with_guesses` to fill in the `unchecked` ones of the labels."""

    def train(checked: Sequence[Record], raw: Sequence[str], report: Report) -> CrfTagger:
        shards = [lambda: raw, *raw_shards]
        return train_crf(checked, lexicon, labels, raw_shards=shards, guessed=True, report=report)

    return make_guessers(seeds, unchecked, RulesTagger(lexicon, labels), train, report)


def _part(report: Report, start: float, end: float) -> Report:
    return lambda done: report(start + done * (end - start))


def _usable(records: Sequence[Record], labels: Sequence[str], characters: int) -> list[Record]:
    return [
        Record(record.text, [span for span in record.spans if span.label in labels])
        for record in sample_of(records, characters)
    ]


def _raw_sample(
    shards: Sequence[Callable[[], Sequence[str]]], labelled: dict[str, None], report: Report
) -> list[str]:
    """Distinct texts without labels, from shards taken at random."""
    sample: dict[str, None] = {}
    room = max(MOST_RAW_CHARACTERS - sum(map(len, labelled)), 0)
    for count, index in enumerate(np.random.default_rng(0).permutation(len(shards))):
        if room <= 0:
            break
        report(count / len(shards))
        for text in shards[index]():
            if room > 0 and text not in sample and text not in labelled:
                sample[text] = None
                room -= len(text)
    return list(sample)


def _tagged_by_rules(raw: list[str], rules: RulesTagger) -> list[Record]:
    """Nothing, if the rules know none of the labels."""
    texts = [record.text for record in sample_of(list(map(Record, raw)), WARM_UP_CHARACTERS)]
    tagged = rules.tag(texts)
    return list(map(Record, texts, tagged)) if any(tagged) else []


def _epochs(characters: int) -> int:
    """30 up to 50,000 characters, 16 at 250,000, 7 at two million and 4 at eight million."""
    return min(30, round(1800 / characters**0.38))


def _round_as_saved(network: Network) -> None:
    for weights in network:
        weights[:] = weights.astype(np.float16)


def _usual_calibration(seed_characters: int) -> Calibration:
    """For when nothing is held out. As fitted on news: the fewer seeds, the more overconfident."""
    size, sizes = np.log(max(seed_characters, 1)), np.log([10e3, 50e3, 250e3, 2e6])
    slope = np.interp(size, sizes, [0.5, 0.55, 0.72, 0.88])
    return Calibration(float(slope), float(np.interp(size, sizes, [-0.38, -0.38, -0.3, -0.03])))


def _calibrated(tagger: CrfTagger, held_out: Sequence[Record]) -> CrfTagger:
    def scored() -> Iterator[tuple[Sequence[Record], Floats]]:
        records = iter(held_out)
        for batch in batches([record.text for record in held_out]):
            yield [next(records) for _ in batch.texts], tagger.scores(batch)

    return replace(tagger, calibration=tagger.decoder.fit_calibration(scored()))
