"""Fits the network by stochastic gradient ascent with feature dropout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import LANES, Floats, splat, store
from models_engine.chain.tags import allowed_transitions, tag_count
from models_engine.compiling import inlined, kernel
from models_engine.crf.gradients import Trace, adagrad, chain_gradient, propagate
from models_engine.crf.network import DROPPED, Network, Rows, score_text


class Settings(NamedTuple):
    dropout: float = 0.4
    embedding_rate: float = 0.035
    output_rate: float = 0.02
    transition_rate: float = 0.1
    last_pace: float = 0.1
    """The rates fall steadily to this share of their first values."""
    sure: float = 0.95
    """A character teaches nothing more once its true tag is this likely."""
    first_spread: float = 0.1
    most_epochs: int = 16
    characters: int = 16_000_000
    """How many to show in all. A large set so gets fewer epochs, but at least three."""


SETTINGS = Settings()

_SENTENCES_A_STEP = 4  # The dense weights move once for this many sentences.
_SENTENCES_A_REPORT = 2000


@dataclass(frozen=True)
class Examples:
    """Sentences laid out as in one `Batch`."""

    rows: Rows
    tags: NDArray[np.int32]
    starts: NDArray[np.int64]
    repeats: NDArray[np.int64]
    """How often each sentence is shown in an epoch."""


def learn(
    examples: Examples, row_count: int, labels: Sequence[str], report: Callable[[float], None]
) -> Network:
    random, tags = np.random.default_rng(0), tag_count(labels)
    network, squares = Network.zeros(row_count, tags), Network.zeros(row_count, tags)
    gradients = Network.zeros(1, tags)
    network.output[:, :tags] = random.normal(0, SETTINGS.first_spread, (len(network.output), tags))
    network.embeddings[DROPPED + 1 :] = 1e-3  # Every unit starts awake.
    lengths = np.diff(examples.starts)
    trace = Trace.empty(len(examples.rows), int(lengths.max()) + 1, tags)
    allowed = allowed_transitions(labels)

    shown = np.repeat(np.arange(len(lengths)), examples.repeats)
    epochs = int(
        np.clip(round(SETTINGS.characters / (lengths @ examples.repeats)), 3, SETTINGS.most_epochs)
    )
    order = np.concatenate([random.permutation(shown) for _ in range(epochs)])
    for done in range(0, len(order), _SENTENCES_A_REPORT):
        report(done / len(order))
        sentences = order[done : done + _SENTENCES_A_REPORT]
        paces = 1 - (1 - SETTINGS.last_pace) * (done + np.arange(len(sentences))) / len(order)
        _learn_sentences(
            examples.rows,
            examples.tags,
            examples.starts,
            sentences,
            paces,
            random.integers(1 << 32, size=len(sentences), dtype=np.uint32),
            allowed,
            network,
            squares,
            gradients,
            trace,
            SETTINGS,
        )
    return network


@inlined
def _step_all(weights: Floats, squares: Floats, gradients: Floats, rate: float) -> None:
    for row in range(len(weights)):
        adagrad(weights, squares, row, gradients, row, rate)
        for column in range(0, gradients.shape[1], LANES):
            store(gradients, row, column, splat(0.0))


@inlined
def _drop_features(rows: Rows, first: int, length: int, salt: int, kept: Rows, drop: float) -> None:
    """Copies a sentence's rows, less a share that a hash of `salt` picks."""
    least = np.uint32(drop * 2**32)
    for feature in range(len(rows)):
        source, target = rows[feature][first:], kept[feature]
        for at in range(length):
            luck = np.uint32(salt + feature * 0x1B873593 + at * 0x9E3779B1)
            luck = np.uint32((luck ^ luck >> 16) * 0x85EBCA6B)
            luck = np.uint32((luck ^ luck >> 13) * 0xC2B2AE35)
            target[at] = source[at] * (luck >= least)


@kernel
def _learn_sentences(
    rows: Rows,
    tags: NDArray[np.int32],
    starts: NDArray[np.int64],
    sentences: NDArray[np.int64],
    paces: NDArray[np.float64],
    salts: NDArray[np.uint32],
    allowed: NDArray[np.bool_],
    network: Network,
    squares: Network,
    gradients: Network,
    trace: Trace,
    settings: Settings,
) -> None:
    for index, sentence in enumerate(sentences):
        pace = paces[index]
        if index % _SENTENCES_A_STEP == 0:
            _step_all(network.output, squares.output, gradients.output, pace * settings.output_rate)
            _step_all(
                network.transitions,
                squares.transitions,
                gradients.transitions,
                pace * settings.transition_rate,
            )
            for tag in range(len(allowed)):
                for following in range(len(allowed)):
                    if allowed[tag, following]:
                        weight = np.exp(network.transitions[tag, following])
                        trace.weights[tag, following] = trace.reverse[following, tag] = weight
        first, length = starts[sentence], starts[sentence + 1] - starts[sentence] - 1
        _drop_features(rows, first, length, salts[index], trace.rows, settings.dropout)
        scale = 1 / (1 - settings.dropout)
        score_text(network, trace.rows, np.int64(0), length, scale, trace.hidden, trace.scores)
        chain_gradient(trace, tags[first : first + length], settings.sure, gradients.transitions)
        propagate(trace, length, network, squares, gradients, pace * settings.embedding_rate)
