import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.lexicon.lexicon import build_lexicon, default_lexicon
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.patterns import Pattern
from models_engine.lexicon.rules import RulesTagger
from models_engine.lexicon.word_lists import WordList
from models_engine.loading import load_tagger
from models_engine.text.spans import span_problem

LABELS = ["PER", "LOC", "ORG"]


@pytest.fixture(scope="module")
def rules():
    return RulesTagger(default_lexicon(), LABELS)


def names(tagger, text):
    return " ".join(f"{text[s.start : s.end]}/{s.label}" for s in tagger.tag([text])[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("记者赵晓岚在南京报道", "赵晓岚/PER 南京/LOC"),
        ("記者趙曉嵐在廣州報道", "趙曉嵐/PER 廣州/LOC"),
        ("欧阳文澜教授说", "欧阳文澜/PER"),
        ("请问王先生在吗", "王/PER"),
        ("总统彼得·卡洛维奇今天抵达巴黎", "彼得·卡洛维奇/PER 巴黎/LOC"),
        ("他在杭州蓝鲸软件有限公司工作", "杭州蓝鲸软件有限公司/ORG"),
        ("他毕业于北京大学", "北京大学/ORG"),
        ("中美两国", "中/LOC 美/LOC"),
        ("很多美国人喜欢它", "美国/LOC"),
        ("这位权威说湖泊很美丽，需要高素质的人", ""),
    ],
)
def test_the_rules_find_names_and_leave_ordinary_words_alone(rules, text, expected):
    assert names(rules, text) == expected


def test_overlapping_words_are_settled_and_factoids_are_typed(rules):
    text = "１９９８年他在上海研究生命起源，花了35.5%"
    words = [(text[w.start : w.end], w.label) for w in rules.analyse([text])[0].words]
    assert words[0] == ("１９９８年", "date")
    assert words[3:6] == [("上海", "LOC"), ("研究", "word"), ("生命", "word")]
    assert words[-1] == ("35.5%", "percentage")


def test_only_the_projects_labels_are_given_under_its_own_names():
    tagger = RulesTagger(default_lexicon(), ["地名", "产品"])
    assert names(tagger, "记者赵晓岚在南京报道") == "南京/地名"


def test_a_small_lexicon_of_the_users_own_works_and_survives_saving(tmp_path):
    entries = [Entry("喜欢"), Entry("云雀一号", label="PRODUCT"), Entry("青石坳", label="LOC")]
    lexicon = build_lexicon([WordList("own", entries, replaces_default=True)])
    RulesTagger(lexicon, [*LABELS, "PRODUCT"]).save(tmp_path / "rules")
    tagged = names(load_tagger(tmp_path / "rules"), "青石坳，记者赵晓岚喜欢云雀一号")
    assert tagged == "青石坳/LOC 赵晓岚/PER 云雀一号/PRODUCT"


PIECES = [
    "王",
    "欧阳",
    "斯",
    "·",
    "北京",
    "公司",
    "市",
    "中美",
    "说",
    "a",
    "1",
    " ",
    "😀",
    "\uffff",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=5))
def test_any_text_gets_flat_spans_and_whole_words_whatever_its_neighbours(rules, texts):
    for text, analysis in zip(texts, rules.analyse(texts), strict=True):
        assert span_problem(text, analysis.spans, LABELS) is None
        assert [analysis.spans] == rules.tag([text])
        assert "".join(text[word.start : word.end] for word in analysis.words) == text
        assert set(analysis.spans) <= set(analysis.words)


def test_narrow_types_and_factoids_go_to_the_labels_that_mean_them():
    labels = ["name", "address", "scene", "company", "government", "organization", "position"]
    tagger = RulesTagger(default_lexicon(), [*labels, "时间", "金额"])
    text = (
        "昨天下午3点，华为公司副总经理张伟在上海向教育部和中国足协捐了300万元，2019年3月5日去黄山"
    )
    assert names(tagger, text + "，一时无两").split() == [
        *("昨天下午3点/时间", "华为公司/company", "副总经理/position", "张伟/name", "上海/address"),
        *("教育部/government", "中国足协/organization", "300万元/金额", "2019年3月5日/时间"),
        "黄山/scene",
    ]


def test_a_listed_name_keeps_its_label_whatever_its_type_gets(tmp_path):
    entries = [Entry("蓝鲸", "company"), Entry("玄德", "PER"), Entry("和", "PER")]
    lexicon = build_lexicon([WordList("own", entries, replaces_default=True)])
    patterns = [Pattern("《…》", "ORG")]
    tagger = RulesTagger(lexicon, ["ORG", "company", "PER"], {"person": None}, patterns)
    tagger.save(tmp_path / "rules")
    tagged = names(load_tagger(tmp_path / "rules"), "记者赵晓岚，和，玄德，蓝鲸，《报》")
    assert tagged == "玄德/PER 蓝鲸/company 《报》/ORG"
