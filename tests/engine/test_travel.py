"""A model as a zip: it runs as it is, and one that is not whole is refused before a kernel runs."""

import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import models_engine
from annotator.cli.main import cli
from models_engine import storage
from models_engine.formats.writing import write_records
from models_engine.keeping import keep_model
from models_engine.lexicon.trie import build_trie
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.relabelling import RelabelledTagger
from models_engine.travel.checking import check_model
from models_engine.travel.zips import write_zip
from tests.support.encoders import save_tiny_classifier
from tests.support.invented import invented_nested

TEXTS = [record.text for record in invented_nested(30, 1)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A nested CRF, which holds a trigram model too. One of its labels has no example."""
    folder = tmp_path_factory.mktemp("travel")
    seeds = invented_nested(80, 0)
    with (folder / "seed.jsonl").open("wb") as stream:
        write_records(seeds, "jsonl", stream)
    (folder / "words.txt").write_text("医生\n建议\n服用\n", encoding="utf-8")
    labels = ",".join(sorted({span.label for seed in seeds for span in seed.spans} | {"UNSEEN"}))
    arguments = ["train", "--seed", folder / "seed.jsonl", "--engine", "crf", "--labels", labels]
    arguments += ["--lexicon", folder / "words.txt", "--replace-lexicon", "--out", folder / "model"]
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return folder / "model"


def zipped(folder, path):
    with path.open("wb") as stream:
        write_zip(folder, stream)
    return path


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return path


def files_of(folder, prefix=""):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_command_tags_with_a_zip_as_with_its_folder(model, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    keep_model(model, tmp_path / "packed")
    archive = zipped(tmp_path / "packed", tmp_path / "模型 1.zip")
    outputs = [
        CliRunner().invoke(cli, ["tag", "--model", str(path), str(tmp_path / "text.txt")]).stdout
        for path in (model, archive)
    ]
    assert outputs[0] == outputs[1]
    assert '"label"' in outputs[0]
    assert b"Copyright (c) 2013 Sun Junyi" in zipfile.ZipFile(archive).read("NOTICE.txt")


def test_a_folder_that_a_user_zipped_again_runs(model, tmp_path):
    members = files_of(model, "我的模型\\crf-v2/") | {
        "__MACOSX/._x": b"",
        "我的模型/.DS_Store": b"",
    }
    tagger = models_engine.load(zip_of(tmp_path / "again.zip", members))
    assert tagger.tag(TEXTS) == load_tagger(model).tag(TEXTS)


def test_the_models_of_earlier_releases_run_from_their_zips(tmp_path):
    kinds = set()
    for home in (Path(__file__).parents[1] / "upkeep" / "files").glob("format-*.tar.xz"):
        with tarfile.open(home) as packed:
            packed.extractall(tmp_path / home.name, filter="data")
        for folder in (tmp_path / home.name).glob("models/*/*-0"):
            if (kind := storage.read_manifest(folder)["kind"]) != "neural":
                tagger = models_engine.load(zip_of(tmp_path / "old.zip", files_of(folder)))
                assert tagger.tag(TEXTS) == load_tagger(folder).tag(TEXTS)
                kinds.add(kind)
    assert kinds == {"trigram", "crf"}


def test_neural_models_of_earlier_releases_and_classifiers_run_too(tiny_encoder, tmp_path):
    from models_engine.classifier.tagger import ClassifierTagger

    with tarfile.open(Path(__file__).parents[1] / "upkeep" / "files" / "format-1.tar.xz") as packed:
        packed.extractall(tmp_path / "home", filter="data")
    save_tiny_classifier(tmp_path / "theirs", {"南": "B-LOC", "京": "I-LOC"})
    ClassifierTagger.open(str(tmp_path / "theirs")).save(tmp_path / "brought")
    for folder in (next(tmp_path.glob("home/models/*/neural-0")), tmp_path / "brought"):
        tagger = models_engine.load(zip_of(tmp_path / "model.zip", files_of(folder)))
        assert tagger.tag(["南京", *TEXTS]) == load_tagger(folder).tag(["南京", *TEXTS])


def test_a_mapping_renames_merges_and_drops_and_travels_with_the_model(model, tmp_path):
    plain = load_tagger(model)
    found = plain.tag(TEXTS)
    first, second, third = list(dict.fromkeys(s.label for spans in found for s in spans))[:3]
    label_map = {first: "名", second: "名", third: ""}
    RelabelledTagger(plain, label_map).save(tmp_path / "mapped")
    tagger = models_engine.load(zipped(tmp_path / "mapped", tmp_path / "mapped.zip"))
    for before, after in zip(found, tagger.analyse(TEXTS), strict=True):
        expected = {(s.start, s.end, label_map.get(s.label, s.label)) for s in before}
        assert {span.key for span in after.spans} == {key for key in expected if key[2]}
        assert (
            {span.label for span in after.candidates} <= {*tagger.labels} == {*after.label_scores}
        )


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"../outside.json": b"{}"}, "leads out of its folder"),
        ({"trigram\\..\\..\\outside.json": b"{}"}, "leads out of its folder"),
        ({"/outside.json": b"{}"}, "leads out of its folder"),
        ({"C:outside.json": b"{}"}, "leads out of its folder"),
        ({f"{n}.txt": b"" for n in range(1_000)}, "far more than a model holds"),
        ({"manifest.json": b'{"format": 3}'}, "newer release"),
        ({"manifest.json": b'{"format": 1, "kind": "language-model"}'}, "no trained model"),
        ({"manifest.json": b'{"format": 1, "kind": "rules"}'}, "no trained model"),
        ({"manifest.json": b"[]"}, "damaged or incomplete"),
        ({"label-map.json": b'{"UNSEEN": 3}'}, "damaged or incomplete"),
        ({"output.npy": b""}, "output.npy"),
    ],
)
def test_a_zip_that_is_no_whole_model_is_refused_with_its_cause(model, tmp_path, more, cause):
    with pytest.raises(Refusal, match=cause):
        models_engine.load(zip_of(tmp_path / "model.zip", files_of(model) | more))


def test_other_files_and_cut_or_swollen_zips_are_refused(model, tmp_path, monkeypatch):
    whole = zipped(model, tmp_path / "model.zip").read_bytes()
    middle = len(whole) // 2
    for content in (
        b"",
        b"text",
        whole[:middle],
        whole[:middle] + bytes(99) + whole[middle + 99 :],
    ):
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(Refusal, match=r"bad\.zip is not a zip file, or is damaged"):
            models_engine.load(tmp_path / "bad.zip")
    with pytest.raises(Refusal, match="does not hold one model"):
        models_engine.load(zip_of(tmp_path / "corpus.zip", {"a.txt": "南京"}))
    monkeypatch.setattr("models_engine.travel.zips.max_unpacked_bytes", lambda size: size)
    with pytest.raises(Refusal, match="far more than a model holds"):
        models_engine.load(tmp_path / "model.zip")


def filled(field, value):
    def change(array):
        (array[field] if field else array)[...] = value
        return array

    return change


def shortened(array):
    return array[:-1]


def one_long_name(trie):
    return build_trie(["长" * 201])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("trigram/lexicon/trie", filled("word", 2**30)),
        ("trigram/lexicon/trie", filled("symbol", 1)),
        ("trigram/lexicon/trie", shortened),
        ("trigram/lexicon/entries", filled("tag", 999)),
        ("trigram/unigrams", shortened),
        ("trigram/unigrams", filled("score", -np.inf)),
        ("trigram/ngrams", filled("symbol", 0)),
        ("trigram/ngrams", filled("backoff", np.nan)),
        ("trigram/by_class", filled("piece_row", -5)),
        ("trigram/by_class", filled("character_row", 2**30)),
        ("trigram/pieces", filled("whole", np.inf)),
        ("trigram/pieces", lambda array: array[:, :1].copy()),
        ("trigram/shape_labels", filled(None, 99)),
        ("trigram/characters", np.asfortranarray),
        ("trigram/seen_trie", one_long_name),
        ("extra_trie", filled("word", 2**20)),
        ("words", filled("cost", np.inf)),
        ("embeddings", shortened),
        ("embeddings", lambda array: array[:, :2]),
        ("output", shortened),
        ("transitions", filled(None, np.nan)),
        ("feature_values", filled(None, 2**32 - 1)),
        ("broad_words", shortened),
        ("inner/weights", lambda array: array[:0]),
        ("inner/lexicon/trie", filled("symbol", 0xFFFF)),
    ],
)
def test_an_array_that_would_lead_a_kernel_astray_is_refused(model, tmp_path, name, change):
    folder = shutil.copytree(model, tmp_path / "model")
    path = folder / f"{name}.npy"
    np.save(path, change(np.load(path)))
    with pytest.raises(Refusal, match=rf"damaged or incomplete \({path.stem}\)"):
        check_model(folder)


def test_a_packed_array_cannot_claim_more_room_than_packing_ever_saves(model, tmp_path):
    packed = io.BytesIO()
    nothing = np.zeros(0, np.uint8)
    np.savez(packed, rows=np.zeros((1, 32)), others=nothing, numbers=nothing, length=10**6)
    members = files_of(model) | {"embeddings.npz": packed.getvalue()}
    with pytest.raises(Refusal, match=r"embeddings\.npz"):
        models_engine.load(zip_of(tmp_path / "model.zip", members))


@pytest.mark.parametrize(
    "setting",
    [{"num_hidden_layers": 10**6}, {"vocab_size": 10**6}, {"_attn_implementation": "sdpa"}],
)
def test_an_encoders_settings_must_fit_its_weights(tiny_encoder, tmp_path, setting):
    from models_engine.travel.encoders import check_encoder
    from models_engine.travel.tables import Unsound

    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    check_encoder(folder)
    settings = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(settings | setting))
    with pytest.raises(Unsound):
        check_encoder(folder)
