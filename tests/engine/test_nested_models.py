"""Any engine with the inner tagger: what it learns, the commands, and the scores."""

import json
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.cli.main import cli
from models_engine.formats.writing import write_records
from models_engine.keeping import keep_model
from models_engine.lexicon.lexicon import default_lexicon
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.inputs import TrainingInput
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.nesting.tagger import NestedTagger
from models_engine.nesting.training import outer_layer, with_inner
from models_engine.scoring.edits import count_edits
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import Span, inner_spans, layers, outer_spans, span_problem
from tests.support.invented import NESTED_LABELS, before_adding, f_on, invented_nested

SEEDS, TEST = invented_nested(200, 0), invented_nested(60, 1)
TEXTS = [record.text for record in TEST]
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def inside(seeds, label, labels=NESTED_LABELS):
    """A nested tagger whose outer one takes each text for a name with the label."""

    def tag(texts):
        return [[Span(0, len(text), label)] if text else [] for text in texts]

    outer = SimpleNamespace(labels=labels, tag=tag, analyse=lambda t: list(map(Analysis, tag(t))))
    return with_inner(outer, seeds, default_lexicon())


def keys(spans):
    return [span.key for span in spans]


def silent(records):
    return [replace(r, spans=outer_spans(r.spans), unchecked_inner=True) for r in records]


def run_recipe(folder, *batches, **options):
    Recipe.create(folder, TrainingInput(NESTED_LABELS, list(batches), **options))
    recipe = Recipe(folder, RawFiles(folder / "raw", []))
    recipe.run()
    return recipe.results()


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    return run_recipe(folder, silent(SEEDS[:60]), SEEDS[60:], engines=("trigram", "crf"))


def test_every_engine_learns_three_layers_and_a_shared_extent(models):
    for model in models:
        tagger = load_tagger(model.folder)
        assert f_on(tagger, TEST) > 0.95
        deep, shared = tagger.tag(["入院时出现肝炎性疼痛。", "他对头孢过敏。"])
        assert keys(deep) == [(5, 10, "症状"), (5, 7, "疾病"), (5, 6, "部位")]
        assert keys(shared) == [(2, 4, "药品"), (2, 4, "过敏源")]


def test_the_outer_layer_is_that_of_a_flat_model_which_has_no_inner_tagger(models, tmp_path):
    flat = outer_layer(SEEDS, NESTED_LABELS)
    (model,) = run_recipe(tmp_path, flat[:60], flat[60:])
    tagger = load_tagger(model.folder)
    assert not isinstance(tagger, NestedTagger)
    assert "nested" not in model.details["settings"]
    assert tagger.tag(TEXTS) == list(map(outer_spans, load_tagger(models[0].folder).tag(TEXTS)))


def test_a_component_learns_inner_spans_from_its_own_seed_set(models):
    taggers = [load_tagger(part.folder) for part in models[0].components]
    assert [isinstance(tagger, NestedTagger) for tagger in taggers] == [False, True]


def test_a_name_that_never_stood_inside_another_is_found_there():
    (spans,) = inside(SEEDS, "疾病").tag(["甲状腺炎"])
    assert keys(spans) == [(0, 4, "疾病"), (0, 3, "部位")]


def test_silence_teaches_no_absence_but_a_flat_reading_does():
    def finds(more):
        tagged = inside([*more[:400], *SEEDS[:60], *more[400:]], "疾病").tag(["肺炎", "胃癌"])
        return [bool(inner_spans(spans)) for spans in tagged]

    many = invented_nested(800, 2)
    assert finds(silent(many)) == finds(before_adding(many, "部位")) == [True, True]
    assert finds([Record(r.text, outer_spans(r.spans)) for r in many]) == [False, False]
    guessed = [replace(record, unchecked_inner=True) for record in SEEDS]
    assert not isinstance(inside(guessed, "疾病"), NestedTagger)


def test_many_labels_and_long_names_are_learnt():
    labels, long = [f"L{number:02}" for number in range(20)], "很长" * 20
    seeds = [
        Record(f"{chr(0x9A6C + n)}炎", [Span(0, 2, "A"), Span(0, 1, label)])
        for n, label in enumerate(labels)
    ] + [Record(long, [Span(0, 40, "A"), Span(0, 40, "L00")])]
    tagged = inside(seeds * 10, "A", ["A", *labels]).tag([seed.text for seed in seeds])
    assert list(map(keys, tagged)) == [keys(seed.spans) for seed in seeds]


@pytest.fixture(scope="module")
def in_symptoms():
    return inside(SEEDS, "症状")


@SEEDED
@given(st.lists(st.lists(st.sampled_from([*"肺炎性疼痛1 \n\uffff😀", "肝炎"]), max_size=25)))
def test_any_text_gets_sound_spans_that_do_not_depend_on_the_other_texts(in_symptoms, pieces):
    texts = list(map("".join, pieces))
    for text, analysis in zip(texts, in_symptoms.analyse(texts), strict=True):
        assert analysis.spans == in_symptoms.tag([text])[0]
        assert span_problem(text, analysis.spans, NESTED_LABELS, nested=True) is None
        assert len(layers(analysis.spans)) <= 3
        every = keys([*analysis.spans, *analysis.candidates])
        assert len(set(every)) == len(every)


def test_a_saved_or_kept_model_tags_alike_and_a_damaged_one_is_refused(models, tmp_path):
    outer = load_tagger(models[1].folder).outer
    tagger = with_inner(outer, SEEDS, default_lexicon())
    tagger.save(tmp_path / "saved")
    keep_model(tmp_path / "saved", tmp_path / "kept")
    for name in ("saved", "kept"):
        assert load_tagger(tmp_path / name).tag(TEXTS) == tagger.tag(TEXTS)
    (tmp_path / "saved" / "inner" / "weights.npy").unlink()
    with pytest.raises(Refusal, match="not a complete model"):
        load_tagger(tmp_path / "saved")


def test_the_commands_take_nested_files_with_no_option(tmp_path, monkeypatch):
    def zhuanming(line):
        result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    for name, records in {"seed": SEEDS, "gold": TEST, "silent": silent(TEST)}.items():
        with (tmp_path / f"{name}.jsonl").open("wb") as stream:
            write_records(records, "jsonl", stream)
    for _ in range(2):
        zhuanming("train --seed seed.jsonl --out model")
    zhuanming("tag --model model --words gold.jsonl --out tagged.jsonl")
    scores = json.loads(zhuanming("score gold.jsonl tagged.jsonl --json").stdout)
    assert scores["inner"]["gold"] == sum(len(inner_spans(record.spans)) for record in TEST)
    assert scores["inner"]["recall"] > 0.9
    assert "Inner spans" in zhuanming("score gold.jsonl tagged.jsonl").stdout
    of_outer = zhuanming("score silent.jsonl tagged.jsonl --json")
    assert json.loads(of_outer.stdout) == scores["outer"]
    assert "inner spans are not scored" in of_outer.stderr
    said = zhuanming(
        "simulate seed.jsonl --test gold.jsonl --rounds 90% --engine trigram --strategy random "
        "--out simulated"
    ).stderr
    assert float(said.rpartition("test F ")[2].split()[0]) > 90


def test_a_span_at_another_depth_counts_overall_but_in_neither_layer():
    city, university = Span(0, 2, "LOC"), Span(0, 4, "ORG")
    scores = score_with_intervals([[university, city]] * 2, [[city], [university, city]])
    counts = [
        [part[name] for name in ("correct", "predicted", "gold")]
        for part in (scores, scores["outer"], scores["inner"])
    ]
    assert counts == [[3, 3, 4], [1, 2, 2], [1, 1, 2]]
    assert "outer" not in score_with_intervals([[university]], [[city]])


SPANS = st.frozensets(
    st.builds(
        lambda start, length, label: Span(start, start + length, label),
        st.integers(0, 6),
        st.integers(1, 6),
        st.sampled_from("AB"),
    ),
    max_size=5,
)


@settings(SEEDED, max_examples=300)
@given(SPANS, SPANS)
def test_edits_are_the_fewest_however_spans_lie(shown, right):
    @cache
    def fewest(wrong, missed):
        if not wrong:
            return len(missed)
        span = min(wrong)
        partners = [set(), *({other} for other in missed if other.overlaps(span))]
        return 1 + min(fewest(wrong - {span}, missed - partner) for partner in partners)

    assert count_edits(list(shown), list(right)) == fewest(shown - right, right - shown)
