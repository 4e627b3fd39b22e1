import pytest

from models_engine.lexicon.discovery import Proposal, propose_names, survey
from models_engine.lexicon.lexicon import build_lexicon, default_lexicon
from models_engine.lexicon.list_entries import Entry
from models_engine.lexicon.rules import RulesTagger, Survey
from models_engine.lexicon.word_lists import WordList
from tests.engine.test_rules import names
from tests.support.tales import tale

LABELS = ["人名", "地名", "官职", "时间"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "建安五年，太祖遣兵部侍郎韦昶讨之，皆降，乃以为岐州刺史。",
            "建安五年/时间 太祖/人名 兵部侍郎/官职 韦昶/人名 岐州/地名 刺史/官职",
        ),
        ("及卒，子璩，帝乃詔以為太常卿，未幾而還長安。", "璩/人名 太常卿/官职 長安/地名"),
        ("帝乃遣司马懿讨之，而以为大司马，未几而卒。", "司马懿/人名 大司马/官职"),
        ("学而时习之，不亦乐乎？知之者不如好之者也。", ""),
    ],
)
def test_classical_sentences_are_read_by_rules_of_their_own(text, expected):
    assert names(RulesTagger(default_lexicon(), LABELS), text) == expected


def test_a_short_sentence_counts_as_classical_in_a_classical_corpus():
    tagger = RulesTagger(default_lexicon(), LABELS, survey=Survey(is_classical=True))
    assert names(tagger, "赠征东将军、岐州刺史。") == "征东将军/官职 岐州/地名 刺史/官职"


def test_listed_names_hold_in_classical_text_and_a_short_list_makes_no_text_classical():
    lexicon = build_lexicon([WordList("own", [Entry("青囊书", "书名")], replaces_default=True)])
    tagger = RulesTagger(lexicon, [*LABELS, "书名"])
    assert names(tagger, "乃以青囊书授之，遂拜太守而去。") == "青囊书/书名 太守/官职"
    assert "官职" not in names(tagger, "历史课本介绍古代太守制度以及相关研究成果，内容十分丰富有趣")


def test_a_name_that_recurs_in_telling_places_is_found_in_all_places():
    texts = tale("碧巖")
    assert propose_names(texts)[0] == Proposal("碧巖", "person", len(texts))
    plain = "只见碧岩手执宝剑"
    assert names(RulesTagger(default_lexicon(), LABELS), plain) == ""
    assert names(RulesTagger(default_lexicon(), LABELS, survey=survey(texts)), plain) == "碧岩/人名"


def test_modern_text_teaches_only_who_speaks():
    said = [f"{who}笑道：“北京，我们明天见。”" for who in ("晴雯", "母亲", "老同学", "他又")]
    assert survey(said * 5) == Survey(False, {"晴雯": "person"})
    assert Proposal("北京", "place", 20) in propose_names(said * 5)
    assert propose_names([]) == propose_names([""]) == []


def test_a_lone_short_place_is_a_name_only_in_text_that_shortens_places():
    essay, news = ["山美，水也美。", "船进了港。"], ["总统访美。", "中美会谈。", "美总统来了。"]
    text = "中美两国，美总统"
    found = [
        names(RulesTagger(default_lexicon(), LABELS, survey=survey(texts)), text)
        for texts in (essay, news)
    ]
    assert found == ["中/地名 美/地名 总统/官职", "中/地名 美/地名 美/地名 总统/官职"]
