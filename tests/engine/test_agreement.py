import random
from collections import defaultdict
from math import comb

import krippendorff
import pytest

from models_engine.method.consistency import Way, strong_doubts, varying_strings
from models_engine.scoring.agreement import Tagging, Tally, agreement, compare
from models_engine.scoring.counts import score
from models_engine.scoring.differences import differences
from models_engine.scoring.rates import Rate, chance_of_excess, chance_of_majority
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import INNER, Span, spans_from_json
from tests.support.sentences import record

ANY = frozenset([INNER])
LENGTH = 24
LABELS = ["PER", "LOC", "ORG"]


def random_spans(dice):
    starts = [start for start in range(0, LENGTH, 4) if dice.random() < 0.4]
    return [Span(start, start + dice.randint(2, 4), dice.choice(LABELS)) for start in starts]


def library_alpha(taggings, labels):
    def values(spans):
        label_at = {at: span.label for span in spans for at in range(span.start, span.end)}
        return [
            labels.index(x) if (x := label_at.get(at)) in labels else -1 for at in range(LENGTH)
        ]

    coders = [[value for spans in tagging for value in values(spans)] for tagging in taggings]
    return krippendorff.alpha(coders, level_of_measurement="nominal")


@pytest.mark.parametrize("seed", range(3))
def test_alpha_is_the_librarys_and_f_is_the_scorers(seed):
    dice = random.Random(seed)
    first = [random_spans(dice) for _ in range(40)]
    second = [spans if dice.random() < 0.6 else random_spans(dice) for spans in first]
    tallies = defaultdict(Tally)
    for ours, theirs in zip(first, second, strict=True):
        for label, tally in compare(LENGTH, Tagging(ours, ANY), Tagging(theirs, ANY)).items():
            tallies[label] = tallies[label].plus(tally)
    found, scored = agreement(tallies), score(first, second)
    assert found["alpha"] == pytest.approx(library_alpha([first, second], LABELS))
    assert found["f"] == pytest.approx(scored.overall.f)
    for label in LABELS:
        assert found["labels"][label]["f"] == pytest.approx(scored.by_label[label].f)
        assert found["labels"][label]["alpha"] == pytest.approx(
            library_alpha([first, second], [label])
        )


def test_agreement_on_no_entities_is_undefined_rather_than_perfect():
    nothing = {"f": None, "alpha": None, "spans": 0, "labels": {}}
    assert agreement({}) == agreement(compare(5, Tagging([], ANY), Tagging([], ANY))) == nothing


def test_overlapping_disagreements_form_one_difference():
    shared = Span(0, 2, "PER")
    whole, parts = [Span(2, 8, "ORG")], [Span(2, 4, "LOC"), Span(5, 9, "ORG")]
    extra = Span(9, 10, "LOC")
    assert differences([[shared, *whole], [shared, *parts, extra]]) == [
        (2, 9, [whole, parts]),
        (9, 10, [[], [extra]]),
    ]


def test_the_exact_tests_match_counting_by_hand():
    assert chance_of_excess(Rate(4, 4), Rate(0, 4)) == pytest.approx(1 / comb(8, 4))
    assert chance_of_excess(Rate(3, 4), Rate(1, 4)) == pytest.approx(17 / 70)
    assert chance_of_excess(Rate(0, 9), Rate(5, 30)) == pytest.approx(1)
    assert chance_of_majority(Rate(9, 10)) == pytest.approx(11 / 1024)
    assert chance_of_majority(Rate(0, 0)) == 1


def test_a_string_varies_by_label_boundary_or_omission_but_not_inside_a_longer_name():
    marked = [
        "[LOC 南京]的[ORG 南京大学]",
        "[LOC 上海市]很大",
        "去[LOC 上海]市里",
        "[ORG 上海市]表示",
        "住在上海市",
    ]
    records = [Record(r["text"], spans_from_json(r["spans"])) for r in map(record, marked)]
    usages = {usage.text: usage for usage in varying_strings(records)}
    assert list(usages) == ["上海市", "上海"]
    assert usages["上海市"].counts == {
        Way("tagged", "LOC"): 1,
        Way("tagged", "ORG"): 1,
        Way("other_boundaries"): 1,
        Way("untagged"): 1,
    }
    assert usages["上海"].examples[Way("untagged")] == [(4, 2)]


def test_only_a_sure_model_doubts():
    given = [Span(0, 2, "LOC"), Span(4, 6, "PER")]
    sure, unsure = Span(0, 3, "LOC", 0.98), Span(4, 7, "PER", 0.6)
    analysis = Analysis([sure, unsure], candidates=[Span(4, 6, "PER", 0.35)])
    assert list(strong_doubts(given, analysis, None)) == [(0, 3, [sure], 0.98, False)]


def test_a_name_that_the_model_overlooks_is_doubted_only_if_nobody_chose_to_tag_it():
    given = [Span(0, 2, "LOC")]
    assert list(strong_doubts(given, Analysis([]), shown=[])) == []
    [doubt] = strong_doubts(given, Analysis([]), shown=given)
    assert doubt.left_as_shown
