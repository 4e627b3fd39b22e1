import json
import math

import pytest

from models_engine.scoring.counts import score
from models_engine.scoring.intervals import score_with_intervals
from models_engine.text.spans import Span

PERSON, SHORT_PERSON, PLACE = Span(0, 3, "PER"), Span(0, 2, "PER"), Span(4, 6, "LOC")


def taggings(right, wrong):
    gold = [[PERSON, PLACE]] * (right + wrong)
    return gold, [[PERSON, PLACE]] * right + [[SHORT_PERSON, PLACE]] * wrong


def test_the_interval_is_the_binomial_one_where_each_sentence_has_one_entity():
    result = score_with_intervals(*taggings(right=800, wrong=200))
    margin = 1.96 * math.sqrt(0.8 * 0.2 / 1000)
    assert result["labels"]["PER"]["interval"] == pytest.approx(
        [0.8 - margin, 0.8 + margin], abs=0.004
    )
    assert result["labels"]["LOC"]["interval"] == [1, 1]
    assert result["interval"] == pytest.approx([0.9 - margin / 2, 0.9 + margin / 2], abs=0.002)


def test_the_result_is_the_plain_score_with_intervals_and_repeats_exactly():
    gold, predicted = taggings(right=7, wrong=3)
    result = json.loads(json.dumps(score_with_intervals(gold, predicted)))
    assert result == score_with_intervals(gold, predicted)
    for part in (result, *result["labels"].values()):
        del part["interval"]
    assert result == score(gold, predicted).to_json()


@pytest.mark.parametrize("sentences", [0, 3])
def test_with_nothing_to_score_there_is_no_interval(sentences):
    assert score_with_intervals([[]] * sentences, [[]] * sentences)["interval"] is None


def test_resamples_that_miss_a_rare_label_do_not_count_as_zero():
    gold = [[PLACE]] + [[]] * 50
    assert score_with_intervals(gold, gold)["labels"]["LOC"]["interval"] == [1, 1]
