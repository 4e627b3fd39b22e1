import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.crf import training
from models_engine.crf.clusters import learn_clusters
from models_engine.crf.memory import NameCounts
from models_engine.crf.tagger import LONGEST_PIECE
from models_engine.crf.training import train_crf
from models_engine.lexicon.lexicon import default_lexicon
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span, span_problem
from tests.support.invented import FRAMES, LABELS, f_on, invented


def trained(seeds, **options):
    return train_crf(seeds, default_lexicon(), LABELS, **options)


def keys(tagged):
    return [[span.key for span in spans] for spans in tagged]


@pytest.fixture(scope="module")
def crf():
    return trained(invented(150, seed=0), held_out=invented(30, seed=1))


def test_it_learns_any_labels_and_finds_names_that_it_has_not_seen(crf):
    assert f_on(crf, invented(200, seed=2)) > 0.98


def test_traditional_script_and_full_width_read_like_their_plain_forms(crf):
    plain, other = crf.tag(["张晓华在广州买了X42b手机", "張曉華在廣州買了Ｘ４２ｂ手機"])
    assert [span.label for span in plain] == ["人物", "LOC", "型号"]
    assert other == plain


PIECES = ["王晓岚", "南京", "服用", "甲芬林片", "X1", "·", "“", " ", "\n", "😀", "\ud800", "\uffff"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=4))
def test_any_text_gets_a_whole_analysis_whatever_its_neighbours(crf, texts):
    for text, analysis in zip(texts, crf.analyse(texts), strict=True):
        assert span_problem(text, analysis.spans, LABELS) is None
        assert [analysis.spans] == crf.tag([text])
        assert "".join(text[word.start : word.end] for word in analysis.words) == text
        assert [len(analysis.label_scores[label]) for label in LABELS] == [len(text)] * len(LABELS)


def test_a_text_longer_than_a_piece_is_tagged_to_its_end(crf):
    sentence = "医生王晓岚建议服用甲芬林片。"
    copies = 2 * LONGEST_PIECE // len(sentence) + 5
    unbroken = "啊" * (LONGEST_PIECE + 1) + "。" + sentence
    repeated, tail = crf.tag([sentence * copies, unbroken])
    assert [(sentence * copies)[s.start : s.end] for s in repeated] == [
        "王晓岚",
        "甲芬林片",
    ] * copies
    assert unbroken[tail[-1].start : tail[-1].end] == "甲芬林片"


def test_a_saved_model_gives_the_same_analyses_from_many_threads(crf, tmp_path):
    texts = [record.text for record in invented(50, seed=3)]
    crf.save(tmp_path / "crf")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(load_tagger(tmp_path / "crf").analyse, [texts] * 4))
    assert results == [crf.analyse(texts)] * 4


def test_a_model_with_a_file_missing_is_refused(crf, tmp_path):
    crf.save(tmp_path / "crf")
    (tmp_path / "crf" / "embeddings.npy").unlink()
    with pytest.raises(Refusal, match=r"embeddings\.npy"):
        load_tagger(tmp_path / "crf")


def test_training_repeats_exactly_and_reports_rising_progress(crf):
    progress = []
    again = trained(invented(150, seed=0), report=progress.append)
    assert np.array_equal(again.network.embeddings, crf.network.embeddings)
    assert again.calibration != crf.calibration
    assert progress == sorted(progress)
    assert 0 <= progress[0] < 0.5 < progress[-1] <= 1


def test_a_report_that_raises_cancels_training():
    def cancel(progress):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        trained(invented(20, seed=0), report=cancel)


def test_taught_text_teaches_what_the_seeds_lack_even_when_only_a_sample_fits(monkeypatch):
    monkeypatch.setattr(training, "MOST_LABELLED_CHARACTERS", 4000)
    seeds = invented(30, seed=0, frames=FRAMES[:1])
    tagger = trained(seeds, taught=invented(1000, seed=1))
    assert f_on(tagger, invented(100, seed=2, frames=FRAMES[1:])) > 0.95


def test_only_a_sample_of_a_large_corpus_is_read(monkeypatch):
    monkeypatch.setattr(training, "MOST_RAW_CHARACTERS", 3000)
    read = []

    def shard():
        read.append(len(read))
        return [record.text for record in invented(200, seed=len(read))]

    trained(invented(20, seed=0), raw_shards=[shard] * 1000)
    assert 1 <= len(read) <= 3


def test_with_few_seeds_the_model_starts_from_what_the_rules_find_in_the_corpus():
    frames = ["据说{LOC}的{人物}最近很忙", "我们游览了{LOC}，见到记者{人物}。", "{LOC}下雪了"]
    seeds, unseen = invented(20, seed=2, frames=FRAMES[:2]), invented(100, seed=8, frames=frames)
    raw = [record.text for record in invented(1500, seed=9, frames=frames)]
    assert (
        f_on(trained(seeds, raw_shards=[lambda: raw]), unseen) > f_on(trained(seeds), unseen) + 0.05
    )


def test_seeds_with_no_entity_of_the_labels_give_a_model_that_tags_nothing():
    seeds = [replace(r, spans=[Span(0, 1, "OTHER")]) for r in invented(20, seed=0)]
    assert keys(trained(seeds).tag(["王晓岚在南京"])) == [[]]


def test_a_fold_is_shown_a_memory_without_its_own_names():
    folds = [[Record("在南京", [Span(1, 3, "LOC")])], [Record("在广州", [Span(1, 3, "LOC")])]]
    counts = NameCounts(folds, ["LOC"])
    assert (counts.memory().verdicts > 0).tolist() == [True, True]
    assert (counts.memory(without=0).verdicts > 0).tolist() == [False, True]


def test_characters_that_keep_different_company_fall_into_different_classes():
    chance = random.Random(0)
    groups = [[chr(0xAC00 + 60 * group + n) for n in range(60)] for group in range(4)]
    texts = ["".join(map(chance.choice, groups)) for _ in range(3000)]
    classes = learn_clusters(
        knowledge_of(default_lexicon()), texts, lambda _: None
    ).character_classes
    found = [{classes[ord(character)] for character in group} for group in groups]
    assert sum(map(len, found)) == len(set().union(*found) - {0})
