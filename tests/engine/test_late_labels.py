"""Work done before a label was added says nothing about that label."""

from dataclasses import replace

import pytest

from models_engine.crf.guessing import with_guesses
from models_engine.crf.training import train_crf, train_guessers
from models_engine.history import History
from models_engine.lexicon.lexicon import build_lexicon
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.consistency import strong_doubts, varying_strings
from models_engine.method.inputs import TrainingInput, check_enough
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.scoring.checked import score_records, unchecked_among
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.support.invented import FRAMES, LABELS, before_adding, invented

PLACES = ["南京", "广州", "沈阳", "乌鲁木齐", "兰州"]
LISTS = [WordList("small", [Entry("医生"), *(Entry(place, "LOC") for place in PLACES)], True)]
PERSON = Span(2, 5, "人物")
EARLY, LATE, UNSEEN = invented(200, 0), invented(50, 1), invented(100, 2)


@pytest.fixture(scope="module")
def lexicon():
    return build_lexicon(LISTS)


def guessed(seeds, lexicon):
    guessers = train_guessers(seeds, lexicon, LABELS, unchecked_among(seeds, LABELS), (), float)
    return with_guesses(seeds, guessers)


def f_by_label(tagger):
    scored = score_records(UNSEEN, tagger.tag([record.text for record in UNSEEN]))
    return {label: counts.f for label, counts in scored.by_label.items()}


def run(folder, batches, **options):
    Recipe.create(folder, TrainingInput(LABELS, batches, word_lists=LISTS, **options))
    recipe = Recipe(folder, RawFiles(folder / "raw", [r.text for r in invented(50, 3)]))
    recipe.run()
    return recipe


def test_labels_added_at_different_times_are_each_guessed_from_the_work_that_has_them(lexicon):
    seeds = [
        *before_adding(EARLY[:100], "药品", "型号"),
        *before_adding(EARLY[100:], "型号"),
        *LATE,
    ]
    completed = guessed(seeds, lexicon)
    assert [r.unchecked_labels for r in completed] == [r.unchecked_labels for r in seeds]
    assert [r.spans for r in completed] == [r.spans for r in EARLY + LATE]


def test_a_guess_that_a_record_holds_already_is_not_believed(lexicon):
    wrong = Record("今天天气很好。", [Span(0, 2, "药品")], unchecked_labels=frozenset({"药品"}))
    assert guessed([wrong, *LATE], lexicon)[0].spans == []
    with pytest.raises(Refusal, match="10 more entities"):
        check_enough([wrong] * 30)


@pytest.mark.parametrize("checked", [0, 3])
def test_a_label_with_next_to_no_examples_comes_from_the_rules_or_stays_absent(lexicon, checked):
    seeds = before_adding(EARLY, "LOC", "Unused") + LATE[:checked]
    assert [r.spans for r in guessed(seeds, lexicon)] == [r.spans for r in EARLY + LATE[:checked]]


def test_the_rules_yield_to_people_who_looked_and_tagged_no_such_names(lexicon):
    early = before_adding(EARLY[:50], "LOC")
    looked = [Record(record.text, record.spans) for record in before_adding(EARLY[50:], "LOC")]
    assert guessed(early + looked, lexicon) == early + looked


def test_no_guess_overlaps_what_a_person_tagged(lexicon):
    (same_extent,) = before_adding(
        [Record("医生王文华建议服用甲芬林片。", [PERSON, Span(9, 13, "型号")])], "药品"
    )
    (crossing,) = before_adding([Record("从南京运来的货", [Span(2, 4, "人物")])], "LOC")
    assert guessed([same_extent, *LATE], lexicon)[0] == same_extent
    assert guessed([crossing], lexicon) == [crossing]


def test_a_sentence_with_a_tag_inside_a_new_name_is_not_learnt(lexicon, tmp_path):
    (part,) = before_adding(
        [Record("医生王文华建议服用甲芬林片。", [PERSON, Span(9, 11, "型号")])], "药品"
    )
    assert guessed([part, *LATE], lexicon) == LATE
    whole = before_adding(invented(3, 5, FRAMES[:1]), "药品")
    (model,) = run(tmp_path, [[part], whole, LATE], dev=UNSEEN[:5]).results()
    assert model.details["guessed"] == {"labels": ["药品"], "entities": 3, "sentences_left_out": 1}


def test_every_quick_engine_of_a_run_learns_the_late_label(tmp_path):
    batches = [before_adding(EARLY, "药品"), LATE]
    recipe = run(tmp_path, batches, engines=("trigram", "crf"), refit=True)
    assert recipe.next_stage(None).name == "guess"
    for model in recipe.results():
        assert min(f_by_label(load_tagger(model.folder)).values()) > 0.95


def test_a_dev_set_that_lacks_a_label_neither_scores_it_nor_tunes_it_away(tmp_path):
    # Who lacked the label gave such names the nearest one.
    dev = [
        Record(r.text, [s._replace(label="型号") if s.label == "药品" else s for s in r.spans])
        for r in invented(100, 4, FRAMES[:1])
    ]
    (model,) = run(tmp_path / "a", [LATE], dev=before_adding(dev, "药品")).results()
    assert model.details["class_weights"]["药品"] == {"scale": 1, "bias": 0}
    dev = before_adding(invented(100, 4), "药品")
    for model in run(tmp_path / "b", [EARLY], dev=dev, engines=("trigram", "crf")).results():
        assert model.details["f"] == 1
        (spans,) = load_tagger(model.folder).tag(["医生王文华建议服用甲芬林片。"])
        assert spans[1].confidence > 0.8


def test_a_label_that_the_project_no_longer_has_needs_no_guessing(tmp_path):
    assert run(tmp_path, [before_adding(LATE, "Archived")]).next_stage(None).name == "seed"


def test_a_crf_trained_outside_a_run_guesses_for_itself(lexicon):
    tagger = train_crf(before_adding(EARLY, "药品") + LATE, lexicon, LABELS)
    assert f_by_label(tagger)["药品"] > 0.95


def test_a_neural_model_is_outdated_when_its_sentences_are_checked_but_not_by_other_guesses():
    early = before_adding(EARLY, "药品")
    history = History().including([replace(r, unchecked_labels=frozenset({"药品"})) for r in EARLY])
    assert not history.is_outdated_by(early)
    assert history.is_outdated_by([Record(record.text, record.spans) for record in early])


def test_silence_about_a_label_is_no_inconsistency_and_raises_no_doubt():
    late = Record("南京大学", [Span(0, 4, "ORG")])
    early = Record("在南京大学", [Span(1, 3, "LOC")], unchecked_labels=frozenset({"ORG"}))
    checked = Record(early.text, early.spans)
    assert varying_strings([early, late]) == []
    assert [usage.text for usage in varying_strings([checked, late])] == ["南京大学"]
    analysis = Analysis([Span(1, 5, "ORG", 0.99)])
    assert list(strong_doubts(early.spans, analysis, None, early.unchecked_labels)) == []
    assert len(list(strong_doubts(checked.spans, analysis, None))) == 1
