import pytest

from models_engine.messages import Refusal
from models_engine.scoring.alignment import align
from models_engine.text.records import Record
from models_engine.text.spans import Span

GOLD = [
    Record("我去南京", [Span(2, 4, "LOC")]),
    Record(" "),
    Record("市里有 Blue Pine 。", [Span(4, 14, "ORG")]),
]


def test_spans_follow_their_text_into_other_sentences_and_spacing():
    predicted = [
        Record("我"),
        Record("去 南京市里有BluePine。", [Span(2, 4, "LOC"), Span(7, 15, "ORG")]),
    ]
    assert align(GOLD, predicted) == [record.spans for record in GOLD]


def test_a_span_across_two_gold_sentences_is_one_wrong_answer():
    predicted = [Record("我去南京市里有BluePine。", [Span(2, 5, "LOC")])]
    assert align(GOLD, predicted) == [[Span(2, 5, "LOC")], [], []]


def test_different_text_is_refused_with_both_places():
    with pytest.raises(Refusal, match=r"“我去南京.*” in text 1.*“我去北京” \(b, line 7\)"):
        align(GOLD, [Record("我去北京", file="b", line=7)])
    with pytest.raises(Refusal, match="the prediction has ended"):
        align(GOLD, GOLD[:1])
