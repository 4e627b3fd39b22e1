import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from annotator.cli import tag, train
from models_engine.classifier.tokens import tokenise, windows
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from tests.support.api import jsonl
from tests.support.encoders import invented_sentences, save_tiny_classifier

torch = pytest.importorskip("torch", reason="the neural extra is not installed")
transformers = pytest.importorskip("transformers", reason="the neural extra is not installed")

TEXT = "王伟在 青云山见李。"
SCHEMES = {
    "BIO": "B-name I-name B-address I-address I-address B-name",
    "BIOES": "B-name E-name B-address I-address E-address S-name",
    "BMES": "B-name E-name B-address M-address E-address S-name",
    "BILOU": "B-name L-name B-address I-address L-address U-name",
    "suffixed": "name-B name-I address-B address-I address-I name-B",
    "IO": "name name address address address name",
}
TAGS = dict(zip("王伟青云山李", SCHEMES["BIO"].split(), strict=True))
NAMES = [("王伟", "name"), ("青云山", "address"), ("李", "name")]


def opened(source):
    from models_engine.classifier.tagger import ClassifierTagger

    return ClassifierTagger.open(str(source))


def names(tagger, text):
    return [(text[span.start : span.end], span.label) for span in tagger.tag([text])[0]]


@pytest.fixture
def folder(tmp_path):
    return save_tiny_classifier(tmp_path / "theirs", TAGS)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_gives_the_same_names(tmp_path, scheme):
    tags = dict(zip(TAGS, SCHEMES[scheme].split(), strict=True))
    assert names(opened(save_tiny_classifier(tmp_path, tags)), TEXT) == NAMES


def test_a_long_text_is_tagged_to_its_end_beside_short_and_empty_ones(folder):
    tagger, long = opened(folder), "😀𠮷\u200b[SEP]" + TEXT * 40
    assert names(tagger, long) == NAMES * 40
    texts = ["", long, " ", TEXT]
    assert tagger.tag(texts) == [tagger.tag([text])[0] for text in texts]
    assert all(0.5 < span.confidence <= 1 for span in tagger.analyse([TEXT])[0].spans)


def test_windows_keep_every_token_once():
    for length in range(90):
        cut = list(windows(length, 16))
        assert [at for w in cut for at in range(w.start, w.end)[w.kept]] == list(range(length))
        assert all(w.end - w.start <= 16 for w in cut)


def tokenizer_of(kind):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    if kind == "no offsets":
        return transformers.ByT5Tokenizer()
    if kind == "bytes":
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
        inner = Tokenizer(models.BPE({piece: n for n, piece in enumerate(alphabet)}, []))
        inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    else:
        pieces = ["<unk>", "▁", "▁青云", *"王伟在山见李。kmAnna𠮷"]
        inner = Tokenizer(models.Unigram([(piece, -1.0) for piece in dict.fromkeys(pieces)], 0))
        inner.normalizer, inner.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner)


@pytest.mark.parametrize("kind", ["pieces", "bytes", "no offsets"])
def test_any_tokenizer_gives_offsets_into_the_text_as_it_is(kind):
    text, tokenizer = "王𠮷㎞ Anna在 青云山", tokenizer_of(kind)
    ids, units = tokenise(tokenizer, text)
    hill = ["青云"] if kind == "pieces" else ["青", "云"]
    assert [text[u.start : u.end] for u in units] == ["王", "𠮷", "㎞", "Anna", "在", *hill, "山"]
    assert tokenizer.convert_ids_to_tokens(ids[units[0].token]) not in ("▁", "Ġ")


def test_a_saved_model_keeps_its_mapping_and_needs_its_source_no_more(folder, tmp_path):
    replace(opened(folder), label_map={"name": "人名", "address": ""}).save(tmp_path / "ours")
    (folder / "model.safetensors").unlink()
    assert names(load_tagger(tmp_path / "ours"), TEXT) == [("王伟", "人名"), ("李", "人名")]


def configure(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_weights_in_a_pickle_are_refused_however_they_are_named(folder):
    torch.save(opened(folder).network.state_dict(), folder / "adapter_model.bin")
    configure(folder, transformers_weights="adapter_model.bin")
    with pytest.raises(Refusal, match="Other formats"):
        opened(folder)
    configure(folder, transformers_weights=None)
    (folder / "adapter_model.bin").rename(folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(Refusal, match="Other formats"):
        opened(folder)


def test_a_models_own_code_never_runs(folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Model"}
    configure(folder, model_type="own", auto_map=classes)
    with pytest.raises(Refusal, match="no code of its own"):
        opened(folder)
    assert not (tmp_path / "ran").exists()


def test_a_model_that_cannot_name_entities_says_why(folder, tiny_encoder):
    with pytest.raises(Refusal, match="not been trained to classify"):
        opened(tiny_encoder)
    configure(folder, id2label={n: f"LABEL_{n}" for n in range(5)}, label2id=None)
    with pytest.raises(Refusal, match="id2label"):
        opened(folder)


def test_the_command_line_tags_with_a_proposed_or_given_mapping(folder, tmp_path):
    def labels(*more):
        ran = CliRunner().invoke(tag.command, ["--model", str(folder), *more, str(file)])
        return [span["label"] for span in json.loads(ran.stdout)["spans"]]

    file = tmp_path / "text.jsonl"
    file.write_bytes(jsonl([TEXT]))
    assert labels() == ["name", "address", "name"]
    assert labels("--labels", "人名,地名") == ["人名", "地名", "人名"]
    assert labels("--labels", "人名,地名", "--model-map", "name=") == ["地名"]


def test_a_teacher_that_lacks_labels_does_not_teach_that_there_are_none(tmp_path, monkeypatch):
    from models_engine.method import teaching

    rows, taught = invented_sentences(120), []
    tags = dict.fromkeys("王李张刘陈杨赵黄", "B-name") | dict.fromkeys(
        "伟芳娜敏静丽强磊军洋", "I-name"
    )
    save_tiny_classifier(tmp_path / "theirs", tags)
    (tmp_path / "seed.jsonl").write_bytes(jsonl(rows[:80]))
    (tmp_path / "raw.jsonl").write_bytes(jsonl(row["text"] for row in rows[80:]))
    write = teaching.write_records
    monkeypatch.setattr(teaching, "write_records", lambda *a: (taught.extend(a[1]), write(*a)))
    monkeypatch.chdir(tmp_path)
    arguments = "--seed seed.jsonl --raw raw.jsonl --engine crf --teacher theirs --out ours"
    ran = CliRunner().invoke(train.command, arguments.split())
    assert ran.exit_code == 0, ran.exception
    assert len(taught) == 40
    assert {span.label for record in taught for span in record.spans} == {"PER", "LOC", "ORG"}


@pytest.mark.real_classifier
def test_a_public_model_from_the_hub_finds_what_its_own_pipeline_finds():
    source = "dslim/bert-base-NER"
    text = "My name is Wolfgang Amadeus and I live in Berlin, where Siemens has offices."
    theirs = transformers.pipeline("ner", source, aggregation_strategy="first")(text)
    expected = [(text[found["start"] : found["end"]], found["entity_group"]) for found in theirs]
    tagger = opened(source)
    assert names(tagger, text) == expected != []
    assert names(tagger, "It was raining again. " * 150 + text) == expected
