from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.trigram import counts as counts_module
from models_engine.trigram.counts import BITS, count_keys, merge_counts, trigram_keys
from models_engine.trigram.interpolation import interpolate, mixture_weights
from models_engine.trigram.smoothing import KATZ, KNESER_NEY, SMOOTHINGS, estimate_context

# Class 6 is never seen, as most of a real lexicon is not.
BOUNDARY, SIZE = 5, 7
ALL_KEYS = np.array([x << 2 * BITS | y << BITS | z for x, y, z in np.ndindex(SIZE, SIZE, SIZE)])

sentences = st.lists(st.integers(0, BOUNDARY - 1), max_size=8)
# Repeats give counts with no singletons, which break the estimates of the discounts.
corpora = st.tuples(st.lists(sentences, max_size=25), st.sampled_from([1, 2, 9])).map(
    lambda drawn: drawn[0] * drawn[1]
)


def keys_of(corpus):
    sequence = [cls for sentence in corpus for cls in (*sentence, BOUNDARY)]
    return trigram_keys(np.array(sequence, np.int64), BOUNDARY)


def add_one(seen, counts):
    unigram = 1 + np.bincount(seen, counts, SIZE)
    return unigram / unigram.sum()


def estimated(corpus, smoothing, most_ngrams=1000):
    return estimate_context(count_keys(keys_of(corpus)), smoothing, BOUNDARY, add_one, most_ngrams)


def assert_distributions(model):
    probabilities = model.probabilities(ALL_KEYS).reshape(-1, SIZE)
    assert (probabilities > 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(corpora, st.sampled_from([10, 1000]))
def test_every_smoothed_distribution_sums_to_one(smoothing, corpus, most_ngrams):
    model = estimated(corpus, smoothing, most_ngrams)
    assert len(model.bigram) + len(model.trigram) <= most_ngrams
    assert_distributions(model)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(corpora, corpora, st.floats(0, 1))
def test_an_interpolation_sums_to_one_and_is_exact_for_listed_trigrams(first, second, weight):
    models = estimated(first, KATZ), estimated(second, KNESER_NEY, most_ngrams=30)
    mixed = interpolate(models, np.array([weight, 1 - weight]))
    assert_distributions(mixed)
    keys = np.concatenate([model.trigram_keys for model in models])
    one, other = (model.probabilities(keys) for model in models)
    np.testing.assert_allclose(mixed.probabilities(keys), weight * one + (1 - weight) * other)


def test_kneser_ney_backs_off_to_the_word_with_many_contexts_and_katz_to_the_frequent_one():
    corpus = [[0, 1]] * 20 + [[0, 2], [1, 2], [3, 2], [4, 2]]
    keys = np.array([6 << 2 * BITS | 6 << BITS | z for z in (1, 2)])
    assert estimated(corpus, KATZ).probabilities(keys).argmax() == 0
    assert estimated(corpus, KNESER_NEY).probabilities(keys).argmax() == 1


def test_em_recovers_the_weights_that_generated_the_events():
    components = np.array([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])
    frequencies = 1e6 * (0.25 * components[0] + 0.75 * components[1])
    np.testing.assert_allclose(mixture_weights(components, frequencies), [0.25, 0.75], atol=1e-3)


def test_counts_merged_in_ranges_equal_counting_everything_at_once(monkeypatch):
    monkeypatch.setattr(counts_module, "_KEYS_MERGED_AT_ONCE", 1000)
    shards = [np.random.default_rng(size).integers(0, 5000, size) for size in (4000, 0, 1, 2500)]
    keys, counts = merge_counts([count_keys(shard) for shard in shards])
    assert list(zip(keys, counts, strict=True)) == sorted(Counter(np.concatenate(shards)).items())
