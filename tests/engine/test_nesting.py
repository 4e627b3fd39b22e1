import random
from itertools import combinations

from models_engine.scoring.checked import checked_spans
from models_engine.text.spans import (
    INNER,
    Span,
    in_text_order,
    inner_spans,
    innermost_spans,
    is_nested,
    layers,
    outer_spans,
    span_problem,
    with_parents,
)

TEXT = "北京大学医学部在海淀"
WHOLE, SCHOOL, CITY = Span(0, 7, "ORG"), Span(0, 4, "ORG"), Span(0, 2, "LOC")
FACULTY, DISTRICT = Span(4, 7, "ORG"), Span(8, 10, "LOC")
ALL = [WHOLE, SCHOOL, CITY, FACULTY, DISTRICT]


def test_spans_are_ordered_by_start_and_the_longer_comes_first():
    assert in_text_order(reversed(ALL)) == ALL


def test_the_layers():
    assert layers(ALL) == [[WHOLE, DISTRICT], [SCHOOL, FACULTY], [CITY]]
    assert outer_spans(ALL) == [WHOLE, DISTRICT]
    assert inner_spans(ALL) == [SCHOOL, CITY, FACULTY]
    assert innermost_spans(ALL) == [CITY, FACULTY, DISTRICT]
    assert is_nested(ALL) and not is_nested([CITY, FACULTY])


def test_of_two_spans_with_one_extent_the_label_that_sorts_first_is_the_outer():
    place = Span(0, 4, "LOC")
    assert layers([SCHOOL, place]) == layers([place, SCHOOL]) == [[place], [SCHOOL]]


def test_silence_about_inner_spans_is_judged_after_silence_about_labels():
    assert checked_spans(ALL, {INNER}) == [WHOLE, DISTRICT]
    assert checked_spans(ALL, {INNER, "ORG"}) == [CITY, DISTRICT]


def test_the_quick_checks_agree_with_comparing_every_pair():
    rng = random.Random(0)
    for _ in range(2000):
        bounds = [sorted(rng.sample(range(len(TEXT) + 1), 2)) for _ in range(rng.randrange(5))]
        spans = [Span(*each, rng.choice("AB")) for each in bounds]
        for nested in (False, True):
            clash = any(a.conflicts(b, nested=nested) for a, b in combinations(spans, 2))
            assert bool(span_problem(TEXT, spans, nested=nested)) == clash
        if not clash:
            for span, around in with_parents(spans):
                assert list(around) == in_text_order(s for s in spans if s.encloses(span))
