from models_engine.scoring.agreement import Tagging, agreement, compare
from models_engine.scoring.checked import comparable, errors_in, score_records
from models_engine.scoring.counts import Counts
from models_engine.scoring.intervals import score_with_intervals
from models_engine.text.records import Record
from models_engine.text.spans import Span

TEXT = "王芳在青山书院和白河书局"
PERSON, SCHOOL, PRESS = Span(0, 2, "PER"), Span(3, 7, "ORG"), Span(8, 12, "ORG")
EARLY = Record(TEXT, [PERSON], unchecked_labels=frozenset({"ORG"}))
GUESSED = Record(TEXT, [PERSON, PRESS], unchecked_labels=frozenset({"ORG"}))
LATE = Record(TEXT, [PERSON, SCHOOL, PRESS])


def test_a_label_is_scored_only_in_the_records_that_were_checked_for_it():
    gold, predicted = [EARLY, GUESSED, LATE], [[PERSON, SCHOOL], [SCHOOL], [PERSON, SCHOOL]]
    expected = {"PER": Counts(2, 2, 3), "ORG": Counts(1, 1, 2)}
    assert score_records(gold, predicted).by_label == expected
    with_intervals = score_with_intervals(*comparable(gold, predicted))
    assert with_intervals["labels"]["ORG"]["interval"] == [2 / 3, 2 / 3]


def test_a_label_that_was_checked_nowhere_has_no_score():
    assert list(score_records([GUESSED], [[PERSON, PRESS]]).by_label) == ["PER"]


def test_an_unchecked_label_makes_no_error_and_excuses_none():
    assert errors_in(GUESSED, [PERSON, SCHOOL]) == []
    assert [error.kind for error in errors_in(LATE, [PERSON, SCHOOL])] == ["missed"]
    assert [error.kind for error in errors_in(EARLY, [Span(0, 2, "ORG")])] == ["missed"]


def test_two_answers_are_compared_on_the_labels_that_both_had():
    late = Tagging(LATE.spans, frozenset(span.label for span in LATE.spans))
    early = Tagging(EARLY.spans, late.labels - EARLY.unchecked_labels)
    tallies = compare(len(TEXT), early, late)
    assert tallies == compare(len(TEXT), *[Tagging([PERSON], late.labels)] * 2)
    assert agreement(tallies)["f"] == 1
    assert agreement(compare(len(TEXT), early._replace(labels=late.labels), late))["f"] == 0.5
