"""Fits the network by stochastic gradient ascent with feature dropout."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from models_engine.chain.lanes import LANES, Floats, splat, store
from models_engine.chain.tags import allowed_transitions, tag_count
from models_engine.compiling import inlined, kernel
from models_engine.crf.examples import Examples
from models_engine.crf.gradients import Trace, adagrad, chain_gradient, propagate
from models_engine.crf.network import DROPPED, Network, Rows, score_text

_DROPOUT = 0.33
_EMBEDDING_RATE, _OUTPUT_RATE, _TRANSITION_RATE = 0.045, 0.02, 0.1
_LAST_PACE = 0.1  # The rates fall steadily to this share of their first values.
_SURE = 0.985  # A character teaches nothing more once its true tag is this likely.
_SENTENCES_A_STEP = 4  # The dense weights move once for this many sentences.
_SENTENCES_A_REPORT = 2000


def untrained_network(row_count: int, labels: Sequence[str]) -> Network:
    tags = tag_count(labels)
    network = Network.zeros(row_count, tags)
    network.output[:, :tags] = np.random.default_rng(0).normal(0, 0.1, (len(network.output), tags))
    network.embeddings[DROPPED + 1 :] = 1e-3  # Every unit starts awake.
    return network


def learn(
    network: Network,
    examples: Examples,
    shown: NDArray[np.int64],
    epochs: int,
    labels: Sequence[str],
    report: Callable[[float], None],
) -> None:
    """Changes the network in place. `shown` numbers the sentences of one epoch."""
    random, tags = np.random.default_rng(0), tag_count(labels)
    squares, gradients = Network.zeros(len(network.embeddings), tags), Network.zeros(1, tags)
    trace = Trace.empty(len(examples.rows), int(np.diff(examples.starts).max()) + 1, tags)
    order = np.concatenate([random.permutation(shown) for _ in range(epochs)])
    for done in range(0, len(order), _SENTENCES_A_REPORT):
        report(done / len(order))
        sentences = order[done : done + _SENTENCES_A_REPORT]
        _learn_sentences(
            examples.rows,
            examples.tags,
            examples.starts,
            sentences,
            1 - (1 - _LAST_PACE) * (done + np.arange(len(sentences))) / len(order),
            random.integers(1 << 32, size=len(sentences), dtype=np.uint32),
            allowed_transitions(labels),
            network,
            squares,
            gradients,
            trace,
        )


@inlined
def _step_all(weights: Floats, squares: Floats, gradients: Floats, rate: float) -> None:
    for row in range(len(weights)):
        adagrad(weights, squares, row, gradients, row, rate)
        for column in range(0, gradients.shape[1], LANES):
            store(gradients, row, column, splat(0.0))


@inlined
def _drop_features(rows: Rows, first: int, length: int, salt: int, kept: Rows) -> None:
    """Copies a sentence's rows, less a share that a hash of `salt` picks."""
    least = np.uint32(_DROPOUT * 2**32)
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
) -> None:
    for index, sentence in enumerate(sentences):
        pace = paces[index]
        if index % _SENTENCES_A_STEP == 0:
            _step_all(network.output, squares.output, gradients.output, pace * _OUTPUT_RATE)
            _step_all(
                network.transitions,
                squares.transitions,
                gradients.transitions,
                pace * _TRANSITION_RATE,
            )
            for tag in range(len(allowed)):
                for following in range(len(allowed)):
                    if allowed[tag, following]:
                        weight = np.exp(network.transitions[tag, following])
                        trace.weights[tag, following] = trace.reverse[following, tag] = weight
        first, length = starts[sentence], starts[sentence + 1] - starts[sentence] - 1
        _drop_features(rows, first, length, salts[index], trace.rows)
        scale = 1 / (1 - _DROPOUT)
        score_text(network, trace.rows, np.int64(0), length, scale, trace.hidden, trace.scores)
        chain_gradient(trace, tags[first : first + length], _SURE, gradients.transitions)
        propagate(trace, length, network, squares, gradients, pace * _EMBEDDING_RATE)
