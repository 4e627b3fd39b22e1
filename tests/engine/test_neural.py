import itertools
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from annotator.cli import tag, train
from models_engine import Refusal
from models_engine.chain.tags import allowed_transitions, encode_spans, tags_of
from models_engine.lexicon.lexicon import build_lexicon
from models_engine.lexicon.rules_knowledge import knowledge_of
from models_engine.loading import load_tagger
from models_engine.method.inputs import Teaching, TrainingInput
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.method.teaching import most_doubtful_first
from models_engine.neural.characters import CharacterTable
from models_engine.neural.extra import DEFAULT_ENCODER
from models_engine.neural.options import NeuralOptions
from models_engine.neural.planning import Pause, depths_of, plan_training
from models_engine.neural.windows import windows_of
from models_engine.scoring.counts import score
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import span_problem, spans_from_json
from models_engine.travel.checking import check_model
from tests.support.api import jsonl
from tests.support.encoders import invented_sentences, save_tiny_encoder
from tests.support.invented import before_adding
from tests.support.sentences import demo_sentences

LABELS = ["PER", "LOC", "ORG"]


def records(rows):
    return [Record(row["text"], spans_from_json(row["spans"])) for row in rows]


ALL = invented_sentences(400)
SEEDS, UNSEEN = records(ALL[:150]), records(ALL[300:])


@pytest.mark.parametrize(
    "right", [[0, 1, 3], [4], [1, 2, 2, 3], [2, 3, 1]], ids=["name", "single", "long", "cut off"]
)
def test_the_loss_is_the_right_tags_share_among_the_valid_sequences(right):
    torch = pytest.importorskip("torch")
    from models_engine.neural.loss import sequence_losses

    allowed = allowed_transitions(["PER"])
    scores = np.random.default_rng(0).normal(size=(len(right), 5)) * 3

    def kept_rules(tags):
        return allowed[[0, *tags], [*tags, 0]]

    def weight(tags):
        return np.exp(scores[range(len(tags)), tags].sum())

    every = itertools.product(range(5), repeat=len(right))
    total = sum(weight(tags) for tags in every if (kept_rules(tags) >= kept_rules(right)).all())
    losses = sequence_losses(
        [torch.tensor(scores), torch.zeros(6, 5, dtype=torch.float64)],
        [torch.tensor(right), torch.zeros(6, dtype=torch.int64)],
        torch.tensor(allowed, dtype=torch.float64),
        torch.zeros(2, 5, dtype=torch.bool),
    )
    assert losses[0].item() == pytest.approx(np.log(total / weight(right)))


def test_every_reading_of_an_unchecked_label_outside_the_spans_counts_as_right():
    torch = pytest.importorskip("torch")
    from models_engine.neural.loss import sequence_losses

    labels, right = ["PER", "ORG"], [4, 0, 0]
    allowed = allowed_transitions(labels)
    scores = np.random.default_rng(0).normal(size=(3, 9)) * 3

    def total(sequences):
        valid = (tags for tags in sequences if allowed[[0, *tags], [*tags, 0]].all())
        return sum(np.exp(scores[range(3), tags].sum()) for tags in valid)

    every = total(itertools.product(range(9), repeat=3))
    readings = [right, [4, 5, 7], [4, 8, 0], [4, 0, 8], [4, 8, 8]]
    losses = sequence_losses(
        [torch.tensor(scores)] * 2,
        [torch.tensor(right)] * 2,
        torch.tensor(allowed, dtype=torch.float64),
        torch.tensor(np.array([tags_of(["ORG"], labels), tags_of([], labels)])),
    )
    assert losses.tolist() == pytest.approx(
        np.log([every / total(readings), every / total([right])])
    )


def f_of(tagger, gold=UNSEEN):
    return score([r.spans for r in gold], tagger.tag([r.text for r in gold])).overall.f or 0


@pytest.fixture(scope="module")
def fit(tiny_encoder, tmp_path_factory):
    """Without the CRF unless asked, since that would hide a network that has learnt nothing."""
    from models_engine.neural.training import train_neural

    lexicon = build_lexicon(())

    def fit(seeds=SEEDS, labels=LABELS, *, with_crf=False, **options):
        usual = {"encoder": str(tiny_encoder), "scratch": tmp_path_factory.mktemp("scratch")}
        tagger, notes = train_neural(seeds, lexicon, labels, **usual | {"seconds": 600} | options)
        return tagger if with_crf else replace(tagger, crf=None), notes

    return fit


@pytest.fixture(scope="module")
def whole(fit):
    return fit(held_out=records(ALL[150:170]), with_crf=True)[0]


@pytest.fixture(scope="module")
def tagger(whole):
    return replace(whole, crf=None)


@pytest.fixture(scope="module")
def saved(whole, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    whole.save(folder)
    return folder


def test_a_random_encoder_learns_to_find_names_that_it_has_not_seen(tagger):
    assert f_of(tagger) > 0.9


def test_the_crf_decides_where_the_network_cannot(fit, whole):
    untrained, _ = fit(seconds=1e-6, with_crf=True)
    assert f_of(untrained) > f_of(replace(untrained, crf=None)) + 0.1
    assert f_of(whole) > 0.9


def test_a_received_model_has_its_crf_checked_too(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    assert f_of(check_model(folder)) > 0.9
    np.save(folder / "crf/embeddings.npy", np.load(folder / "crf/embeddings.npy")[:-1])
    with pytest.raises(Refusal, match=r"damaged or incomplete \(embeddings\)"):
        check_model(folder)


def test_a_late_label_is_learnt_from_the_work_that_has_it(fit):
    tagger, _ = fit(before_adding(records(ALL[150:300]), "ORG") + SEEDS)
    tagged = tagger.tag([record.text for record in UNSEEN])
    assert score([record.spans for record in UNSEEN], tagged).by_label["ORG"].f > 0.8


def test_a_label_with_too_few_examples_is_learnt_from_the_guesses(fit):
    tagger, _ = fit([replace(seed, unchecked_labels=frozenset({"ORG"})) for seed in SEEDS])
    tagged = tagger.tag([record.text for record in UNSEEN])
    assert score([record.spans for record in UNSEEN], tagged).by_label["ORG"].f > 0.8


def test_a_saved_model_tags_alike_and_holds_no_pickle(whole, saved):
    texts = [record.text for record in UNSEEN]
    assert load_tagger(saved).tag(texts) == whole.tag(texts)
    suffixes = {path.suffix for path in saved.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".npy", ".safetensors"}


def test_every_character_but_white_space_is_one_token():
    tokens = ["[UNK]", "国", "，", ",", '"', "a", "b", "##b", "1", "##1", "国家"]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    table = CharacterTable.of(vocabulary, first=0, last=0, padding=0, unknown=0)
    found = table.tokens(["國 ＡB1\u3000b", "", "b𠮷，,“"])
    expected = ["国", "a", "##b", "##1", "b", "b", "[UNK]", "，", ",", '"']
    assert [tokens[number] for number in found.ids] == expected
    assert found.rows.tolist() == [0, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    assert found.offsets.tolist() == [0, 5, 5, 10]


def test_offsets_hold_after_spaces_and_astral_characters(whole):
    plain, odd = "王伟昨天去了青云山。", "  王伟昨天 去𠮷青云山。\n"
    for text, spans in zip([plain, odd], whole.tag([plain, odd]), strict=True):
        assert [text[span.start : span.end] for span in spans] == ["王伟", "青云山"]
    assert whole.tag(["", " \t"]) == [[], []]
    assert whole.tag([]) == []


@pytest.mark.parametrize("length", [0, 1, 64, 65, 97, 1000])
def test_windows_fit_and_give_each_token_one_owner_with_context(length):
    windows = windows_of([5, 5 + length], 64)
    owned = [at for window in windows for at in range(window.own_start, window.own_end)]
    assert owned == list(range(5, 5 + length))
    for window in windows:
        assert window.size <= 64
        assert window.start == max(5, window.own_start - 8)
        assert window.end == min(5 + length, window.own_end + 8)


def test_text_longer_than_the_encoder_is_learnt_and_tagged_to_its_end(fit):
    def joined(parts):
        starts = np.cumsum([0, *(len(part.text) for part in parts)]).tolist()
        spans = [s.shifted(at) for part, at in zip(parts, starts, strict=False) for s in part.spans]
        return Record("".join(part.text for part in parts), spans)

    tagger, _ = fit([joined(SEEDS), joined(records(ALL[150:300]))])
    assert f_of(tagger, [joined(UNSEEN)]) > 0.7


def test_an_analysis_has_confidences_alternatives_and_words(tagger):
    texts = [record.text for record in UNSEEN] + ["海伟山昨天去了王柳公司。", "军洋松是李县的经理"]
    analyses = tagger.analyse(texts)
    assert [analysis.spans for analysis in analyses] == tagger.tag(texts)
    assert any(analysis.candidates for analysis in analyses)
    for text, analysis in zip(texts, analyses, strict=True):
        assert span_problem(text, analysis.spans, LABELS) is None
        assert all(0.4 <= span.confidence <= 1 for span in analysis.spans)
        assert "".join(text[word.start : word.end] for word in analysis.words) == text
        assert np.allclose(np.sum(list(analysis.label_scores.values()), axis=0), 1)


def test_eight_bit_arithmetic_gives_nearly_the_same_scores(tagger):
    from models_engine.neural import eight_bit

    quick = eight_bit.with_eight_bits(tagger.network, eight_bit.ALL)
    if quick is tagger.network:
        pytest.skip("this processor has no 8-bit kernels")
    texts = [record.text for record in UNSEEN]
    assert 0 < np.abs(quick.scores(texts) - tagger.network.scores(texts)).mean() < 0.05
    assert f_of(replace(tagger, eight_bit=eight_bit.ALL)) > f_of(tagger) - 0.02


def test_layers_that_were_trained_in_eight_bits_stay_so_where_the_others_would_drift(
    tagger, monkeypatch
):
    from models_engine.neural import eight_bit

    network, texts = tagger.network, [record.text for record in UNSEEN]
    frozen = eight_bit.with_eight_bits(network, eight_bit.FROZEN)
    if frozen is network:
        pytest.skip("this processor has no 8-bit kernels")
    is_exact = [hasattr(layer.output.dense, "weight") for layer in frozen.encoder.encoder.layer]
    assert is_exact == [False, True, True]
    monkeypatch.setattr(eight_bit, "_LEAST_GAIN", 0)
    for drift, way in ((0, eight_bit.FROZEN), (np.inf, eight_bit.ALL)):
        monkeypatch.setattr(eight_bit, "_MOST_DRIFT", drift)
        assert eight_bit.choose_eight_bits(network, texts).layers == way


def test_training_shows_some_sentences_without_any_clue_and_tagging_none(saved):
    torch = pytest.importorskip("torch")
    network = load_tagger(saved).network.requires_grad_(False)
    network.new_exits({})
    network.head.weight.zero_()
    network.head.bias.zero_()
    tokens, inputs = network.inputs([record.text for record in UNSEEN])
    windows = windows_of(tokens.offsets, network.longest_window)

    def share_with_clues():
        network(reading := network.begin(inputs, windows))
        return len(reading.owners[reading.scores.any(1)].unique()) / len(windows)

    assert share_with_clues() == 1
    torch.manual_seed(0)
    network.train()
    assert 0.3 < share_with_clues() < 0.7


@pytest.mark.parametrize("family", ["bert", "electra", "ernie", "roberta", "xlm-roberta", "albert"])
def test_windows_laid_end_to_end_are_read_as_the_encoder_reads_each_alone(family, tmp_path):
    torch = pytest.importorskip("torch")
    from models_engine.neural.network import Network
    from models_engine.neural.pretrained import read_encoder

    encoder = read_encoder(save_tiny_encoder(tmp_path, family))
    vocabulary = {character: number for number, character in enumerate("王李张刘", 5)}
    table = CharacterTable.of(vocabulary, first=2, last=3, padding=0, unknown=1)
    network = Network(encoder, table, knowledge_of(build_lexicon(())), 5).requires_grad_(False)
    torch.nn.init.normal_(network.head.weight)
    texts = ["王李张刘王", "刘", "张张李"]
    alone = [
        network.head(encoder(torch.tensor([[2, *map(vocabulary.get, text), 3]]))[0][0, 1:-1])
        for text in texts
    ]
    assert np.allclose(network.scores(texts), np.concatenate(alone), atol=1e-4)


def test_an_encoder_of_another_build_is_fine_tuned_too(fit, tmp_path):
    tagger, _ = fit(encoder=str(save_tiny_encoder(tmp_path, "distilbert")), seconds=1e-6)
    untrained = tagger.network.encoder.transformer.layer[-1].ffn.lin1.weight
    tagger, _ = fit(SEEDS[:60], encoder=str(tmp_path))
    assert not np.allclose(tagger.network.encoder.transformer.layer[-1].ffn.lin1.weight, untrained)
    assert f_of(tagger) > 0.7


def test_tokens_far_from_any_name_leave_early_whatever_else_is_tagged(tagger):
    network, texts = tagger.network, [record.text for record in UNSEEN]
    tokens, inputs = network.inputs(texts)
    network(reading := network.begin(inputs, windows_of(tokens.offsets, network.longest_window)))
    live = reading.live[reading.own].numpy()
    in_names = encode_spans(texts, [record.spans for record in UNSEEN], LABELS) > 0
    assert live[in_names].mean() > 0.99
    assert live[~in_names].mean() < 0.5
    one_by_one = np.concatenate([network.scores([text]) for text in texts[:20]])
    assert np.allclose(network.scores(texts[:20]), one_by_one, atol=1e-3)
    assert tagger.tag(["，明年还要再来。"]) == [[]]


def test_a_rare_label_is_among_what_the_exits_are_fitted_to(tagger):
    from models_engine.neural.lessons import Lessons

    rare = Record("王伟说", spans_from_json([{"start": 0, "end": 2, "label": "RARE"}]))
    seeds = [*SEEDS * 10, rare]
    lessons = Lessons(tagger.network, seeds, [*LABELS, "RARE"], [True] * len(seeds))
    assert len(seeds) - 1 in (sample := lessons.sample(1000))
    assert len(sample) < 100


def test_a_model_without_exits_and_clues_as_release_0_2_stored_it_tags_and_is_continued(
    fit, saved, tmp_path
):
    old = shutil.copytree(saved, tmp_path / "old")
    manifest = json.loads((old / "manifest.json").read_bytes())
    del manifest["exits"], manifest["has_crf"]
    shutil.rmtree(old / "crf")
    (old / "manifest.json").write_text(json.dumps(manifest))
    stored = ("characters", "special-tokens", "head-", "learnt-")
    for path in old.glob("*.npy"):
        if not path.name.startswith(stored):
            path.unlink()
    loaded = load_tagger(old)
    assert not loaded.network.exits and not loaded.network.clues.weight.any()
    assert loaded.analyse(["王伟昨天去了青云山。"])[0].words
    continued, notes = fit(SEEDS + records(ALL[150:160]), previous=[old])
    assert notes["continued"] == 0
    assert f_of(continued) > 0.8


def test_less_time_buys_fewer_layers_and_then_fewer_epochs():
    def plan(seconds):
        sizes = {"new": 50_000, "known": 0}
        return plan_training(**sizes, depths=depths_of(12), layer_seconds=1e-4, seconds=seconds)

    plans = {seconds: plan(seconds) for seconds in (900, 280, 200, 140, 20)}
    shapes = [(plan.depth, plan.epochs) for plan in plans.values()]
    assert shapes == [(11, 4), (8, 4), (6, 4), (6, 2), (6, 1)]
    assert all(plan.seconds <= seconds for seconds, plan in plans.items())
    assert plans[20].share < 1 == plans[140].share


@pytest.mark.parametrize("stop", [Pause, KeyboardInterrupt])
def test_interrupted_training_resumes_to_the_same_model(fit, tagger, tmp_path, monkeypatch, stop):
    progress = []

    def stop_part_way(done):
        if done > 0.55:
            monkeypatch.undo()
            raise stop
        if done > 0.5 and stop is not Pause:
            monkeypatch.setattr("models_engine.neural.learning.CHECKPOINT_SECONDS", 0)

    with pytest.raises(stop):
        fit(scratch=tmp_path, report=stop_part_way)
    resumed, _ = fit(scratch=tmp_path, report=progress.append)
    assert progress[0] > 0.5
    texts = [record.text for record in UNSEEN]
    assert np.array_equal(resumed.network.scores(texts), tagger.network.scores(texts))


def test_training_continues_an_earlier_model_and_remembers_what_that_saw(fit, saved):
    more = records(ALL[170:175])
    continued, notes = fit(SEEDS[1:] + more, previous=[saved], seconds=1e-6)
    assert notes["continued"] == 0
    assert f_of(continued) > 0.8
    assert continued.history.has_seen([fingerprint(SEEDS[0].text)])


@pytest.mark.parametrize(
    "change",
    [
        {"seeds": SEEDS[1:], "excluded": [fingerprint(SEEDS[0].text)]},
        {"seeds": SEEDS[30:]},
        {"labels": [*LABELS, "EVENT"]},
    ],
    ids=["now test text", "withdrawn work", "a new label"],
)
def test_an_earlier_model_that_no_longer_fits_is_not_continued(fit, saved, change):
    fresh, notes = fit(previous=[saved], seconds=1e-6, **change)
    assert notes["continued"] is None
    assert f_of(fresh) < 0.7


def test_an_encoder_that_cannot_be_had_is_refused_with_the_cause(fit, tmp_path):
    with pytest.raises(Refusal, match="could not be downloaded"):
        fit(encoder=str(tmp_path / "absent"))
    with pytest.raises(Refusal, match="holds no complete encoder"):
        fit(encoder=str(tmp_path))


def test_without_the_extra_a_neural_model_says_how_to_get_it(saved, monkeypatch):
    monkeypatch.setattr("models_engine.neural.extra.is_installed", lambda: False)
    with pytest.raises(Refusal, match="scripts/start --neural"):
        load_tagger(saved)


def test_the_doubtful_come_first_with_some_taken_at_random():
    doubts = np.arange(1000, dtype=np.float32)
    assert most_doubtful_first(doubts, 0).tolist() == list(range(999, -1, -1))
    order = most_doubtful_first(doubts, 0.2)
    assert sorted(order) == list(range(1000))
    assert 10 < (order[:100] < 900).sum() < 30


def test_a_teacher_passes_on_what_the_seeds_lack_and_never_labels_test_text(saved, tmp_path):
    # Only the teacher has met an organisation.
    few = [r for r in SEEDS if all(span.label != "ORG" for span in r.spans)][:30]
    test = {fingerprint(record.text) for record in UNSEEN}

    def run(name, excluded=test, **teaching):
        given = TrainingInput(
            LABELS, [few], engines=("crf", "trigram"), refit=True, excluded=excluded,
            teaching=Teaching(**teaching),
        )  # fmt: skip
        Recipe.create(tmp_path / name, given)
        recipe = Recipe(
            tmp_path / name, RawFiles(tmp_path / name / "raw", (r["text"] for r in ALL))
        )
        recipe.run()
        return [f_of(load_tagger(model.folder)) for model in recipe.results()]

    alone, taught = run("alone"), run("taught", teacher=str(saved), characters=1500)
    assert all(after > before + 0.1 for before, after in zip(alone, taught, strict=True))
    sample = json.loads((tmp_path / "taught/labelled-0/taught.json").read_bytes())
    assert 1500 <= sum(len(text) for text, _ in sample) < 1530
    assert not test & {fingerprint(text) for text, _ in sample}
    with pytest.raises(Refusal, match="dev or test text"):
        run("leaky", {fingerprint(SEEDS[-1].text)}, teacher=str(saved))


def test_the_command_line_trains_replaces_and_tags(tiny_encoder, tmp_path):
    seeds, unseen, out = tmp_path / "seeds.jsonl", tmp_path / "unseen.jsonl", tmp_path / "model"
    seeds.write_bytes(jsonl(ALL[:150]))
    unseen.write_bytes(jsonl(record.text for record in UNSEEN))
    arguments = ["--seed", seeds, "--engine", "neural", "--encoder", tiny_encoder, "--out", out]
    for more in ([], ["--continue-from", out]):
        ran = CliRunner().invoke(train.command, [*map(str, arguments + more)])
        assert ran.exit_code == 0, ran.exception
    assert json.loads((out / "training.json").read_bytes())["continued"] == 0
    assert {path.name for path in tmp_path.iterdir()} == {seeds.name, unseen.name, out.name}
    lines = CliRunner().invoke(tag.command, ["--model", str(out), str(unseen)]).stdout.splitlines()
    found = [record.spans for record in records(map(json.loads, lines))]
    assert score([record.spans for record in UNSEEN], found).overall.f > 0.9


@pytest.mark.real_encoder
def test_the_default_encoder_learns_from_a_hundred_sentences(tmp_path):
    demo = records(demo_sentences())
    options = NeuralOptions(DEFAULT_ENCODER, minutes=1.5)
    given = TrainingInput(
        LABELS, [demo[::3]], engines=("neural",), refit=True, options={"neural": options}
    )
    Recipe.create(tmp_path, given)
    recipe = Recipe(tmp_path, RawFiles(tmp_path / "raw", []))
    recipe.run()
    assert f_of(load_tagger(recipe.results()[0].folder), demo[1::3]) > 0.75
