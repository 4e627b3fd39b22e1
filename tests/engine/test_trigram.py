from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.lexicon.lexicon import build_lexicon, default_lexicon
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import load_tagger
from models_engine.text.batches import Batch
from models_engine.text.records import Record
from models_engine.text.spans import Span, span_problem
from models_engine.trigram.class_models import ONE_WORD_BIAS, SEEN_BIAS, estimate_class_models
from models_engine.trigram.classes import Classes
from models_engine.trigram.evidence import Evidence
from models_engine.trigram.pruning import around_names
from models_engine.trigram.search import search
from models_engine.trigram.smoothing import SMOOTHINGS
from models_engine.trigram.tables import Beam
from models_engine.trigram.tagger import TEMPERATURE, Weights
from models_engine.trigram.training import context_model, tagger_from_evidence
from models_engine.trigram.tuning import Judge
from tests.support.invented import LABELS, f_on, invented
from tests.support.trigram_reference import readings

ALPHABET = "王明北京大学看们1😀"
TINY_WORDS = [("北京", "ns"), ("大学", "n"), ("北京大学", "nt"), ("看", "v"), ("王明明", "nr")]
TINY_SEEDS = [
    Record("王明看北京大学", [Span(0, 2, "PER"), Span(3, 7, "ORG")]),
    Record("大学们看看北京", []),
    Record("王大明看王大学", [Span(0, 3, "PER"), Span(4, 7, "ORG")]),
    Record("北京1大学看王明", [Span(0, 5, "ORG"), Span(6, 8, "PER")]),
]


def train_trigram(records, lexicon, labels):
    classes = Classes(lexicon, labels)
    return tagger_from_evidence(classes, Evidence.of_records(classes, records))


@pytest.fixture(scope="module")
def tiny():
    entries = [Entry(word, None, 50, tag) for word, tag in TINY_WORDS]
    return Classes(build_lexicon([WordList("tiny", entries, True)]), ["PER", "ORG"])


@pytest.fixture(scope="module", params=SMOOTHINGS)
def unpruned(request, tiny):
    evidence = Evidence.of_records(tiny, TINY_SEEDS)
    tagger = tagger_from_evidence(tiny, evidence, request.param, Weights([0.9, 1.1], [0.5, -1]))
    return replace(tagger, beam=Beam(np.inf, np.inf)), context_model(tiny, evidence, request.param)


@pytest.fixture(scope="module")
def tagger():
    return train_trigram(invented(200, 0), default_lexicon(), LABELS)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(text=st.lists(st.sampled_from([*ALPHABET, "北京", "大学"]), min_size=1, max_size=5))
def test_an_unlimited_beam_equals_exhaustive_search(unpruned, text):
    (tagger, context), text = unpruned, "".join(text)[:5]
    scores, paths = zip(*readings(tagger, context, text), strict=True)
    reading = tagger.read(Batch([text]))

    chosen = [edge[:3] for edge in reading.edges[reading.chosen].tolist()]
    found = max(s for s, path in zip(scores, paths, strict=True) if [e[:3] for e in path] == chosen)
    assert found == pytest.approx(max(scores), abs=1e-3)

    shares = np.exp((np.array(scores) - max(scores)) / TEMPERATURE)
    difference = Counter()
    for share, path in zip(shares / shares.sum(), paths, strict=True):
        difference.update({edge[:3]: share for edge in path})
    for edge, probability in zip(reading.edges.tolist(), reading.probabilities, strict=True):
        difference[edge[:3]] -= probability
    assert max(map(abs, difference.values())) < 1e-3


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.dictionaries(st.text(ALPHABET, min_size=1, max_size=20), st.sampled_from([0.3, 1, 7])))
def test_every_distribution_of_a_class_model_sums_to_one(tiny, names):
    tables = estimate_class_models(tiny, [names, {}])
    within_kind, rows = np.exp(tables.by_class["within_kind"]), tables.by_class["piece_row"]
    for label in range(2):
        pieces = tables.pieces[:, label]
        parts = (
            np.exp(tables.seen_scores[:, label] - SEEN_BIAS).sum(),
            np.exp(pieces["whole"][rows] - ONE_WORD_BIAS) @ within_kind,
            np.exp(pieces["first"][rows]) @ within_kind,
            np.exp(tables.lengths[tables.shape_labels == label]).sum(),
        )
        assert sum(parts) == pytest.approx(1, abs=1e-3)
        np.testing.assert_allclose(np.exp(pieces["ending"]) + np.exp(pieces["going_on"]), 1, 1e-4)
        listed = tables.piece_bigrams[tables.piece_bigrams["symbol"] >= 0]
        for previous in range(min(len(pieces), 12)):
            following = pieces["backoff"][previous] + pieces["later"]
            bigrams = listed[listed["context"] == 2 * previous + label]
            following[bigrams["symbol"]] = bigrams["score"]
            assert np.exp(following[rows]) @ within_kind == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(np.exp(tables.characters, dtype=np.float64).sum(axis=0), 1, 1e-3)


def test_the_context_model_sums_to_one_over_the_whole_lexicon(unpruned):
    _, context = unpruned
    for history in (*context.bigram_keys, 0):
        keys = history << 21 | np.arange(len(context.unigram))
        assert context.probabilities(keys).sum() == pytest.approx(1)


def test_it_learns_any_labels_and_finds_names_that_it_never_saw(tagger):
    assert f_on(tagger, invented(200, 1)) > 0.97


def test_a_label_without_any_example_is_never_given():
    records = [Record("我去南京", [Span(2, 4, "LOC")])]
    analyses = train_trigram(records, default_lexicon(), ["Unused", "LOC"]).analyse(
        ["我去斯洛博丹尼奇", "赵晓岚说", "我去南京"]
    )
    assert {span.label for a in analyses for span in (*a.spans, *a.candidates)} == {"LOC"}


def test_script_and_width_change_nothing(tagger):
    simplified, traditional = tagger.tag(
        ["张晓华在广州买了X12a手机", "張曉華在廣州買了Ｘ１２ａ手機"]
    )
    assert simplified == traditional
    assert [span.label for span in simplified] == ["人物", "LOC", "型号"]


@pytest.mark.parametrize("marks", ["  ", "【】", "「」", "@#", "😀\n"])
def test_marks_that_no_seed_holds_stay_outside_a_name(tagger, marks):
    (spans,) = tagger.tag([f"医生{marks[0]}王晓岚{marks[1]}建议服用"])
    assert [span.key for span in spans] == [(3, 6, "人物")]


def test_words_come_with_their_types(tagger):
    text = "孩子们3月看了看王文华花的25元和50%"
    (analysis,) = tagger.analyse([text])
    assert [(text[w.start : w.end], w.label) for w in analysis.words if w.label != "word"] == [
        ("孩子们", "derived"),
        ("3月", "date"),
        ("看了看", "derived"),
        ("王文华", "人物"),
        ("25元", "money"),
        ("50%", "percentage"),
    ]


def test_a_reduplicated_word_has_the_class_of_its_stem(tagger):
    classes = tagger.best_path(Batch(["健健壮壮", "讨论讨论"]))["cls"]
    assert [tagger.lexicon.word(cls) for cls in classes[::2]] == ["健壮", "讨论"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("王晓华在南京氯唑片X1.@ \n\0\uffff😀𠮷们看", max_size=30), max_size=4))
def test_any_text_gets_flat_spans_and_words_that_cover_it(tagger, texts):
    for text, spans, analysis in zip(texts, tagger.tag(texts), tagger.analyse(texts), strict=True):
        assert spans == analysis.spans == tagger.tag([text])[0]
        assert span_problem(text, spans, LABELS) is None
        assert "".join(text[word.start : word.end] for word in analysis.words) == text
        assert all(0 < span.confidence < 1 for span in (*spans, *analysis.candidates))
        np.testing.assert_allclose(np.sum(list(analysis.label_scores.values()), axis=0), 1)


def test_searching_only_around_names_finds_what_searching_everything_does(tagger):
    sentences = [record.text for record in invented(300, 5)]
    batch = Batch([*sentences, *map("".join, pairwise(sentences))])
    whole, first_label = tagger.read(batch), tagger.classes.first_label
    stretches = around_names(whole.edges, tagger.classes.boundary, first_label)
    assert np.diff(stretches).sum() < len(whole.edges)
    part = search(
        tagger.context, tagger.classes.boundary, tagger.beam, TEMPERATURE, whole.edges, stretches
    )
    names = whole.edges["cls"] >= first_label
    np.testing.assert_array_equal(part.chosen[names], whole.chosen[names])
    np.testing.assert_allclose(part.probabilities[names], whole.probabilities[names], atol=1e-4)


def test_more_labels_than_one_vector_holds_are_all_found():
    labels = [f"L{number}" for number in range(20)]
    names = ["氯" + chr(0x9A6C + number) + "唑" for number in range(20)]
    seeds = [
        Record(f"他用了{name}。", [Span(3, 6, label)])
        for name, label in zip(names, labels, strict=True)
    ]
    tagger = train_trigram(seeds * 3, default_lexicon(), labels)
    batch = Batch(["他用了氯唑唑。"])
    edges = replace(tagger, beam=Beam(12, 12)).read(batch).edges
    unseen = edges[(edges["start"] == 3) & (edges["end"] == 6)]["cls"]
    assert set(unseen - tagger.classes.first_label) == set(range(20))


@pytest.mark.parametrize("unit", ["医生王晓华建议服用氯唑林片。", "1", "一", "看", "a."])
def test_a_very_long_text_is_tagged_to_its_end(tagger, unit):
    text = unit * (4000 // len(unit)) + "，医生王晓华建议"
    assert tagger.tag([text])[0][-1].key == (len(text) - 5, len(text) - 2, "人物")


def test_a_doubtful_name_has_the_other_label_as_its_runner_up():
    records = [Record("访问华林。", [Span(2, 4, label)]) for label in ["PER"] * 3 + ["LOC"] * 2]
    (analysis,) = train_trigram(records, default_lexicon(), ["PER", "LOC"]).analyse(["访问华林。"])
    (span,) = analysis.spans
    runner_up = analysis.runner_ups(span)[0]
    assert {span.key, runner_up.key} == {(2, 4, "PER"), (2, 4, "LOC")}
    assert runner_up.confidence < span.confidence < 0.7


def test_a_listed_name_is_found_though_no_seed_holds_it():
    names = WordList("drugs", [Entry("大家好", "药品"), Entry("大家")])
    tagger = train_trigram(
        invented(100, 0), build_lexicon([replace(names, replaces_default=True)]), LABELS
    )
    assert [span.key for span in tagger.tag(["运来的大家好已经卖完"])[0]] == [(3, 6, "药品")]


def test_a_loaded_model_gives_the_same_results_from_many_threads(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    texts = [record.text for record in invented(300, 2)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(load_tagger(tmp_path / "model").analyse, [texts] * 4))
    assert results == [tagger.analyse(texts)] * 4


def test_tuning_mends_a_bad_weight_and_leaves_good_ones_alone(tagger):
    held_out = invented(200, 3)
    judge = Judge(held_out, len(LABELS))
    assert judge.tune_weights(tagger, float).weights.biases == tagger.weights.biases
    spoilt = (replace(tagger, weights=Weights([1] * 5, [-n, 0, 0, 0, 0])) for n in range(60))
    bad = next(rival for rival in spoilt if f_on(rival, held_out) < 0.9)
    assert f_on(judge.tune_weights(bad, float), held_out) > f_on(bad, held_out) + 0.02
