import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise

import pytest

from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.held_out import is_held_out
from models_engine.method.recipe import Recipe, TrainingInput, check_enough
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.support.invented import LABELS, f_on, invented

WORDS = [Entry(word) for word in ["医生", "建议", "服用", "手机", "已经", "今天", "天气"]]
LISTS = [WordList("small", [*WORDS, Entry("南京", "LOC"), Entry("广州", "LOC")], True)]


@dataclass
class Raw:
    shards: list

    @property
    def shard_count(self):
        return len(self.shards)

    def shard(self, index):
        return self.shards[index]


RAW = Raw([[record.text for record in invented(60, seed)] for seed in (10, 11)])


def given(batches=2, **changes):
    seeds = [invented(40, seed) for seed in range(batches)]
    return replace(TrainingInput(LABELS, seeds, word_lists=LISTS), **changes)


def run(folder, training_input, raw=RAW):
    Recipe.create(folder, training_input)
    recipe = Recipe(folder, raw)
    recipe.run()
    return recipe.results()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return run(tmp_path_factory.mktemp("run"), given())[0]


def test_a_run_interpolates_a_seed_and_a_retrained_model_for_each_nested_set(model):
    names = [component.name for component in model.components]
    assert names == ["seed-1", "seed-2", "retrained-1", "retrained-2"]
    assert sum(component.weight for component in model.components) == pytest.approx(1)
    for folder in (model.folder, *(component.folder for component in model.components)):
        assert f_on(load_tagger(folder), invented(100, 20)) > 0.85
    assert json.loads(json.dumps(model.details))["iterations"][0]["f"] > 0.85


def test_steps_may_run_backwards_and_twice_at_once_and_give_the_same_model(model, tmp_path):
    Recipe.create(tmp_path, given())
    stages = []
    while stage := Recipe(tmp_path, RAW).next_stage(stages[-1].name if stages else None):
        stages.append(stage)
        with ThreadPoolExecutor(2) as pool:
            for index in reversed(range(stage.steps)):
                twice = (Recipe(tmp_path, RAW).run_step for _ in range(2))
                for step in [pool.submit(each, stage.name, index, float) for each in twice]:
                    step.result()
    assert [stage.name for stage in stages] == ["seed", "annotate-1", "retrain-1", "interpolate"]
    assert all(a.progress_to == b.progress_from < b.progress_to for a, b in pairwise(stages))
    assert contents(Recipe(tmp_path, RAW).results()[0].folder) == contents(model.folder)


def test_a_cancelled_step_leaves_nothing_and_the_run_resumes(model, tmp_path):
    def cancel(stage, progress):
        if stage.name == "annotate-1" and progress > 0.2:
            raise InterruptedError

    Recipe.create(tmp_path, given())
    with pytest.raises(InterruptedError):
        Recipe(tmp_path, RAW).run(cancel)
    assert not list(tmp_path.rglob("*.unfinished"))
    assert contents(run(tmp_path, given())[0].folder) == contents(model.folder)


def test_dev_and_test_text_enters_no_count_even_in_another_script(tmp_path):
    dev, test = invented(30, 30), Record("医生龙飞云建议服用", [Span(2, 5, "人物")])
    clean = given(1, dev=dev, excluded={fingerprint(test.text)})
    traditional = replace(test, text="醫生龍飛雲建議服用")
    leaky = replace(clean, seed_batches=[[*clean.seed_batches[0], traditional, *dev]])
    leaky_raw = Raw([[*shard, traditional.text, *(r.text for r in dev)] for shard in RAW.shards])
    (expected,), (found,) = run(tmp_path / "a", clean), run(tmp_path / "b", leaky, leaky_raw)
    assert contents(found.folder) == contents(expected.folder)


def test_a_corrected_sentence_is_not_counted_again_with_the_machines_tags(tmp_path):
    seeds = given(1)
    with_seeds = Raw([[*RAW.shards[0], *(r.text for r in seeds.seed_batches[0])], RAW.shards[1]])
    (expected,), (found,) = run(tmp_path / "a", seeds), run(tmp_path / "b", seeds, with_seeds)
    assert contents(found.folder) == contents(expected.folder)


@pytest.mark.parametrize("refit", [False, True])
def test_the_held_out_share_is_learnt_only_by_a_refit(tmp_path, refit):
    text = next(t for n in range(200) if is_held_out(t := f"医生建议今天天气{n}"))
    seeds = [*invented(40, 0), *[Record(text, [Span(4, 8, "药品")])] * 5]
    (model,) = run(tmp_path, given(seed_batches=[seeds], refit=refit), Raw([]))
    spans = load_tagger(model.folder).tag([text])[0]
    assert ((4, 8, "药品") in [span.key for span in spans]) == refit


def test_many_batches_become_three_nested_sets(tmp_path):
    (model,) = run(tmp_path, given(6, dev=[]), Raw([]))
    sizes = [seed_set["sentences"] for seed_set in model.details["settings"]["seed_sets"]]
    assert sizes == [80, 160, 240]


def test_the_bootstrap_needs_no_seeds_and_stops_when_the_tags_settle(tmp_path):
    (model,) = run(tmp_path, given(0, method="bootstrap"))
    changes = [iteration["changed"] for iteration in model.details["iterations"]]
    assert changes[0] == 1
    assert changes[-1] < 0.002 <= min(changes[:-1])
    assert [span.key for span in load_tagger(model.folder).tag(["从南京运来"])[0]] == [
        (1, 3, "LOC")
    ]
    with pytest.raises(Refusal, match="unlabelled text"):
        Recipe(tmp_path, Raw([])).next_stage(None)


def test_iteration_after_step_three_records_every_round(tmp_path):
    (model,) = run(tmp_path, given(1, iterate=True, dev=invented(30, 30)))
    assert len(model.details["iterations"]) > 1
    assert all(iteration["f"] > 0.85 for iteration in model.details["iterations"])


def test_one_run_builds_both_engines(tmp_path):
    models = run(tmp_path, given(engines=("trigram", "crf")))
    assert [model.engine for model in models] == ["trigram", "crf"]
    assert f_on(load_tagger(models[1].folder), invented(100, 20)) > 0.85


def test_too_little_corrected_text_is_refused_with_what_is_missing(tmp_path):
    few = [Record(f"南京{n}", [Span(0, 2, "LOC")] * (n < 4)) for n in range(15)]
    with pytest.raises(Refusal, match="5 more sentences and 6 more entities"):
        check_enough(few)
    with pytest.raises(Refusal, match="Still needed"):
        Recipe.create(tmp_path, given(seed_batches=[few], dev=invented(100, 0)))
