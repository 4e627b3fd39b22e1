import pytest

from models_engine.scoring.counts import Counts
from models_engine.scoring.weighting import Sampled, estimate_corpus


def sampled(domain, right, wrong):
    """Sentences of ten characters and one entity."""
    return [Sampled(domain, 10, Counts(n < right, 1, 1)) for n in range(right + wrong)]


BALANCED = sampled("news", 90, 10) + sampled("novels", 50, 50)


def test_a_balanced_sample_is_weighted_by_the_corpus():
    estimate = estimate_corpus(BALANCED, {"news": 9000, "novels": 1000}, right_entities=0)
    assert estimate.whole.f == pytest.approx(0.86)
    assert 0.78 < estimate.whole.low < 0.83 < 0.89 < estimate.whole.high < 0.93


def test_what_people_tagged_counts_as_right():
    estimate = estimate_corpus(BALANCED, {"novels": 1000}, right_entities=100)
    assert (estimate.machine.f, estimate.whole.f) == pytest.approx((0.5, 0.75))


def test_a_domain_that_was_hardly_sampled_is_taken_to_be_like_the_whole_sample():
    sample = BALANCED + sampled("law", 0, 2)
    estimate = estimate_corpus(sample, {"news": 1000, "law": 1000}, right_entities=0)
    assert estimate.whole.f == pytest.approx((0.9 + 140 / 202) / 2)
    assert estimate.unsampled_share == 0.5


def test_without_a_sample_or_machine_tags_there_is_no_estimate():
    assert estimate_corpus([], {"news": 1000}, 5) is None
    assert estimate_corpus(BALANCED, {}, 5) is None
