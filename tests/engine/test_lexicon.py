import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import models_engine
from models_engine import storage
from models_engine.lexicon import lexicon as lexicon_module
from models_engine.lexicon.lexicon import build_lexicon, default_lexicon
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.trie import build_trie, find_matches
from models_engine.lexicon.word_lists import WordList, read_word_list
from models_engine.loading import load_tagger, untrained_tagger
from models_engine.messages import Refusal
from models_engine.text.folding import code_points, fingerprint, fold
from models_engine.text.spans import Span

LETTERS = "abA中𠮷"


def own_list(*words):
    entries = [word if isinstance(word, Entry) else Entry(word) for word in words]
    return WordList("own", entries, replaces_default=True)


def read(tmp_path, content, encoding="utf-8", **options):
    (tmp_path / "list").write_bytes(content.encode(encoding))
    return read_word_list(tmp_path / "list", name="names.txt", **options).entries


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(LETTERS, min_size=1, max_size=4), unique=True), st.text(LETTERS))
def test_the_trie_finds_what_comparing_every_word_finds(words, text):
    first, ends, found = find_matches(build_trie(words), code_points(text))
    for start in range(len(text)):
        matches = range(first[start], first[start + 1])
        expected = sorted((start + len(w), w) for w in words if text.startswith(w, start))
        assert [(ends[match], words[found[match]]) for match in matches] == expected


def test_folding_keeps_offsets_and_joins_script_width_and_case():
    assert fold("「臺灣」‧ＡbＣ１😀") == "“台湾”·abc1😀"
    assert fingerprint(" 臺灣１ ") == fingerprint("台湾1") != fingerprint("台湾2")


def test_maximum_matching_takes_the_longest_word_even_where_that_is_wrong():
    tagger = untrained_tagger("fmm", [], [own_list("研究", "研究生", "生命", "起源")])
    (analysis,) = tagger.analyse(["研究生命起源😀"])
    assert [word.end for word in analysis.words] == [3, 4, 6, 7]


def test_an_untrained_tagger_uses_the_projects_own_labels_and_no_others():
    text = "毛澤東在北京"
    assert untrained_tagger("fmm", ["人名", "Address"]).tag([text, ""]) == [
        [Span(0, 3, "人名"), Span(4, 6, "Address")],
        [],
    ]
    assert untrained_tagger("fmm", ["DRUG"]).tag([text]) == [[]]


def test_a_name_list_adds_names_and_overrides_the_dictionarys_flags():
    names = WordList("drugs", [Entry("氯唑林定", "DRUG"), Entry("北京", "DRUG")])
    (spans,) = untrained_tagger("fmm", ["LOC", "DRUG"], [names]).tag(["南京北京氯唑林定"])
    assert spans == [Span(0, 2, "LOC"), Span(2, 4, "DRUG"), Span(4, 8, "DRUG")]


def test_a_replacing_list_leaves_the_dictionary_out():
    lexicon = build_lexicon([own_list("甲乙")])
    assert lexicon.word(lexicon.find("甲乙")) == "甲乙"
    assert lexicon.find("北京") is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    content = "词语,标签\r\n云计算 5 n\r\n\r\n南京大学,ORG,\r\n"
    content += "New York\r\nLe Monde\t3\t报纸\r\n张三　人名\r\n"
    assert read(tmp_path, content, encoding, label="X") == [
        Entry("云计算", "X", 5, "n"),
        Entry("南京大学", "ORG"),
        Entry("New York", "X"),
        Entry("Le Monde", "报纸", 3),
        Entry("张三", "人名"),
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("北京\n上海 广州 深圳\n", "names.txt, line 2: Expected a word"),
        ("北京 -3\n", "line 1: “-3” is not a clear frequency"),
        ("北京\n\n" + "长" * 101, "line 3: A word may have up to 100"),
        ("\n \n", "holds no words"),
        ("PK\x03\x04\0\0\0", "not a text file"),
    ],
)
def test_a_bad_list_is_refused_with_its_place(tmp_path, content, reason):
    with pytest.raises(Refusal, match=reason):
        read(tmp_path, content)


def test_a_damaged_dictionary_cache_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUANMING_CACHE", str(tmp_path))
    monkeypatch.setattr(lexicon_module, "_default_fields", lambda: ["甲乙", "3", "n"])
    default_lexicon.__wrapped__()
    (trie,) = tmp_path.glob("*/trie.npy")
    size = trie.stat().st_size
    trie.write_bytes(b"")
    assert default_lexicon.__wrapped__().find("甲乙") == 0
    assert trie.stat().st_size == size


@pytest.fixture
def saved(tmp_path):
    untrained_tagger("fmm", ["LOC"], [own_list(Entry("南京", "LOC"))]).save(tmp_path / "model")
    return tmp_path / "model"


def test_a_saved_tagger_loads_through_the_public_api(saved):
    assert models_engine.load(saved).tag(["去南京"]) == [[Span(1, 3, "LOC")]]


def test_loading_tells_missing_from_unfinished_from_another_version(saved):
    with pytest.raises(Refusal, match="no model folder"):
        load_tagger(saved / "elsewhere")
    trie = saved / "lexicon" / "trie.npy"
    trie.write_bytes(trie.read_bytes()[:1000])
    with pytest.raises(Refusal, match=r"not a complete model: trie\.npy"):
        load_tagger(saved)
    (saved / storage.MANIFEST).write_text(json.dumps({"format": 99}), encoding="utf-8")
    with pytest.raises(Refusal, match="format version 99"):
        load_tagger(saved)


def test_a_folder_appears_whole_or_not_at_all_and_replaces_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), storage.atomic_folder(tmp_path / "model") as draft:
        storage.write_manifest(draft, "fmm", share=1 / 0)
    assert list(tmp_path.iterdir()) == []
    with storage.atomic_folder(tmp_path / "model") as draft:
        storage.write_manifest(draft, "first")
    with pytest.raises(FileExistsError), storage.atomic_folder(tmp_path / "model") as draft:
        storage.write_manifest(draft, "second")
    assert storage.read_manifest(tmp_path / "model")["kind"] == "first"


@pytest.mark.parametrize(
    "saved",
    [
        "张　三\n李小四",
        "序号,姓名\n1,张　三\n2,李小四",
        "sep=;\n人名;类型\n张三;PER\n李小四;PER",
        "张三，PER\n李小四；PER",
    ],
)
def test_a_roster_is_read_as_its_names(tmp_path, saved):
    path = tmp_path / "roster.csv"
    path.write_text(saved, "utf-8")
    entries = read_word_list(path, name=path.name, label="PER").entries
    assert [(entry.word, entry.label) for entry in entries] == [("张三", "PER"), ("李小四", "PER")]
