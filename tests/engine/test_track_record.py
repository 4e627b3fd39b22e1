from models_engine.method.desk_model import due_after, worth_showing
from models_engine.method.track_record import TrackRecord, Trial
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import Span

NAME = Span(0, 2, "人")
READ = Record("玄德大喜", [NAME])
RIGHT, NEAR, WRONG, BLANK = (
    Trial.of(spans, READ) for spans in ([NAME], [Span(0, 3, "人")], [NAME, Span(2, 4, "地")], [])
)


def test_a_highlight_saves_an_edit_or_none_or_costs_one():
    assert (RIGHT, NEAR, BLANK) == ((0, [("人", 1, 1)]), (1, [("人", 1, 0)]), (1, []))
    assert (WRONG.edits, WRONG.savings) == (1, [("人", 1, 1), ("地", 1, -1)])


def test_a_label_that_nobody_looked_for_costs_nothing():
    read = Record(READ.text, READ.spans, unchecked_labels=frozenset("地"))
    assert Trial.of([NAME, Span(2, 4, "地")], read) == RIGHT


def off(trials, highlighter="a"):
    return TrackRecord(trials).verdict(highlighter).switched_off


def test_a_label_is_switched_off_alone_and_comes_back_when_it_does_better():
    assert off([{"a": WRONG}] * 2) == {}
    bad = [{"a": WRONG, "b": RIGHT}] * 200
    assert (off(bad), off(bad, "b")) == ({"地": 100}, {})
    verdict, place = TrackRecord(bad).verdict("a"), Span(2, 4, "地")
    assert (verdict.allows(NAME), verdict.allows(place)) == (True, False)
    assert off(bad + [{"a": Trial.of([place], Record(READ.text, [place]))}] * 50) == {}


def test_where_only_doubtful_highlights_cost_edits_only_they_are_left_out():
    sure, doubtful = NAME._replace(confidence=0.6), Span(2, 4, "人", 0.45)
    verdict = TrackRecord([{"a": Trial.of([sure, doubtful], READ)}] * 3).verdict("a")
    assert (verdict.allows(sure), verdict.allows(doubtful)) == (True, False)
    assert not verdict.switched_off
    assert not verdict.allows(doubtful._replace(label="地"))


def test_the_favourite_stays_until_the_other_is_clearly_better():
    lost, won = {"a": BLANK, "b": RIGHT}, {"a": RIGHT, "b": BLANK}
    assert TrackRecord([lost] * 2 + [{"a": BLANK}] * 9).better("a", "b") == "a"
    assert TrackRecord([lost] * 12 + [won] * 10).better("a", "b") == "a"
    assert TrackRecord([lost] * 3).better("a", "b") == "b"
    assert TrackRecord([lost] * 900 + [won] * 200).better("b", "a") == "a"


def test_models_come_after_twenty_sentences_and_then_as_the_work_grows():
    assert [due_after(sentences) for sentences in (0, 15, 20, 1_000)] == [20, 5, 10, 100]


def test_likely_near_misses_are_shown_where_there_is_room():
    likely, rival, unlikely = Span(2, 4, "地", 0.35), Span(1, 2, "地", 0.39), Span(5, 6, "地", 0.2)
    assert worth_showing(Analysis([NAME], [rival, likely, unlikely])) == [NAME, likely]


def test_a_highlighter_that_loses_as_a_whole_keeps_only_the_labels_that_do_not():
    spans = {label: Span(2, 4, label) for label in "地时官"}
    trials = [{"a": Trial.of([span], READ)} for span in (*spans.values(), spans["地"], NAME)]
    assert off(trials[:2]) == {}
    assert off(trials) == {"地": 2, "时": 1, "官": 1}
    assert TrackRecord(trials).verdict("a").allows(NAME)
