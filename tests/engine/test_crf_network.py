"""The compiled scoring and gradients, against plain versions."""

import itertools

import numpy as np
import pytest

from models_engine.chain.lanes import aligned
from models_engine.chain.tags import allowed_transitions, tag_count
from models_engine.crf.gradients import DAMPING, Trace, chain_gradient, propagate
from models_engine.crf.network import DROPPED, HIDDEN, Network, score_text

LABELS = list("ABCD")
TAGS = tag_count(LABELS)
ALLOWED = allowed_transitions(LABELS)
ROWS = np.array([[1, 2, 3], [4, DROPPED, 5]], np.uint32)
GOLD = np.array([13, 15, 0], np.int32)
PATHS = np.array([[0, *path, 0] for path in itertools.product(range(TAGS), repeat=len(GOLD))])
PATHS = PATHS[ALLOWED[PATHS[:, :-1], PATHS[:, 1:]].all(axis=1)]


def plain_scores(embeddings, output, rows):
    hidden = np.pad(np.maximum(embeddings[rows].sum(axis=0), 0), ((1, 1), (0, 0)))
    return np.hstack([hidden[:-2], hidden[1:-1], hidden[2:]]) @ output


def log_likelihood(embeddings, output, transitions):
    scores = plain_scores(embeddings, output, ROWS)

    def totals(paths):
        # The transitions into and out of the text are used, but not learnt from its ends.
        steps = transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
        return scores[range(len(GOLD)), paths[:, 1:-1]].sum(axis=1) + steps

    return totals(np.array([[0, *GOLD, 0]]))[0] - np.logaddexp.reduce(totals(PATHS))


@pytest.fixture
def weights():
    random = np.random.default_rng(0)
    shapes = (6, HIDDEN), (3 * HIDDEN, TAGS), (TAGS, TAGS)
    parts = [random.normal(0, 0.3, shape) for shape in shapes]
    parts[0][DROPPED] = 0
    return parts


def test_scores_equal_the_plain_ones_and_texts_do_not_see_each_other(weights):
    batch = np.hstack([ROWS, [[1], [1]], [[2], [2]], ROWS[:, :2], [[3], [3]]]).astype(np.uint32)
    scores = Network(*map(aligned, weights)).scores(batch, np.array([0, 4, 5, 8]))
    plain = [plain_scores(*weights[:2], rows) for rows in (ROWS, ROWS[:, :2])]
    assert scores[:, :TAGS] == pytest.approx(np.vstack(plain), abs=1e-5)


def test_the_gradients_equal_the_slopes_of_the_likelihood(weights):
    network, squares = Network(*map(aligned, weights)), Network.zeros(6, TAGS)
    gradients, trace = Network.zeros(1, TAGS), Trace.empty(len(ROWS), len(GOLD) + 2, TAGS)
    trace.rows[:, : len(GOLD)] = ROWS
    trace.weights[:, :TAGS] = np.exp(weights[2]) * ALLOWED
    trace.reverse[:, :TAGS] = trace.weights[:, :TAGS].T
    score_text(network, trace.rows, 0, len(GOLD), 1.0, trace.hidden, trace.scores)
    chain_gradient(trace, GOLD, 1.0, gradients.transitions)
    propagate(trace, len(GOLD), network, squares, gradients, 1.0)
    steps = (network.embeddings - weights[0]) * np.sqrt(squares.embeddings + DAMPING)

    random = np.random.default_rng(1)
    for index, gradient in enumerate((steps, gradients.output, gradients.transitions)):
        nudge = random.normal(0, 1e-6, weights[index].shape)
        nudge[0] = 0  # The dropped row of the embeddings, and the transitions from outside.
        nudge[:, 0] *= index != 2
        moved = [part + nudge if at == index else part for at, part in enumerate(weights)]
        rise = log_likelihood(*moved) - log_likelihood(*weights)
        assert (gradient[:, : nudge.shape[1]] * nudge).sum() == pytest.approx(rise, rel=2e-3)
