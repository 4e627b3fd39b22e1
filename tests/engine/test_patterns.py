import pytest

from models_engine.lexicon.name_list import NameList
from models_engine.lexicon.overlaying import laid_over, longest_first
from models_engine.lexicon.patterns import Pattern, find_patterns, match, useful_patterns
from models_engine.messages import Refusal
from models_engine.text.spans import Span


def found(pattern, text, **options):
    [spans] = find_patterns([Pattern(pattern, "X", **options)], [text])
    return " ".join(text[span.start : span.end] for span in spans)


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("…公司", "他在杭州蓝鲸软件有限公司工作，该公司很大", "杭州蓝鲸软件有限公司"),
        ("...公司", "華為公司總部和微軟公司", "華為公司 微軟公司"),
        ("……公司", "曾在上海电气（集团）总公司任职", "上海电气（集团）总公司"),
        ("。。。公司", "公司很多，一家公司学习公司法", ""),
        ("…州", "刘备入荆州，孙权取扬州", "荆州 扬州"),
        ("…炎", "他得了肺炎", "肺炎"),
        ("《…》", "读《红楼梦》与《你好，李焕英》，《未完", "《红楼梦》 《你好，李焕英》"),
        ("第…条", "依第十二条，第一，这条不算", "第十二条"),
        ("阿…", "他叫阿岚，是学生", "阿岚"),
        ("(…)", "见😀（甲）", "（甲）"),
        ("a.c", "abc A.C", "A.C"),
    ],
)
def test_dots_stand_for_what_a_reader_would_take_for_the_name(pattern, text, expected):
    assert found(pattern, text) == expected


def test_brackets_and_cue_words_can_be_left_out_of_the_span():
    assert found("《…》", "读《红楼梦》", inside_only=True) == "红楼梦"
    assert found("…先生", "请问赵晓岚先生在吗", inside_only=True) == "赵晓岚"


def test_a_regular_expression_sees_the_text_as_it_is_and_may_mark_a_part():
    assert found(r"[A-Z]\d+", "G20与g20", is_regex=True) == "G20"
    assert found(r"字(?<name>\w\w)，", "备字玄德，涿郡人", is_regex=True) == "玄德"
    assert found(r"(?<=《).+?(?=》)|x*", "《诗》", is_regex=True) == "诗"


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("…", {}, "characters of its own"),
        ("…省…市", {"inside_only": True}, "exactly once"),
        ("甲\n乙", {}, "one line"),
        ("(甲", {"is_regex": True}, "faulty"),
        ("((a{999}){999}){999}", {"is_regex": True}, "repeats too much"),
        ("(?x)(a{99}) {9 9}", {"is_regex": True}, "repeats too much"),
        ("(" * 40 + "a" + ")+" * 40, {"is_regex": True}, "repeats too much"),
    ],
)
def test_an_unusable_pattern_is_refused_with_the_reason(text, options, reason):
    with pytest.raises(Refusal, match=reason):
        found(text, "甲", **options)


def test_a_runaway_expression_is_stopped_and_the_other_patterns_go_on():
    runaway, texts = Pattern("(哈|哈哈)+$", "X", is_regex=True), ["哈" * 80 + "《书》"] * 400
    assert not match(runaway, texts).is_whole
    assert find_patterns([runaway, Pattern("《…》", "B")], texts) == [[Span(80, 83, "B")]] * 400


def test_patterns_are_offered_for_labels_that_say_what_they_mean():
    assert useful_patterns(["PER", "書名", "X"]) == [Pattern("《…》", "書名", inside_only=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("張三去南京大学，又回南京", "張三 南京"),
        ("一张三角形的纸和笔", ""),
        ("操场上，操曰：玄德何在", "操 玄德"),
        ("孔明曰", "孔明"),
        ("pineapple and APPLE", "APPLE"),
        ("南京市长江大桥", "南京市长江大桥"),
    ],
)
def test_listed_names_are_found_but_not_as_parts_of_other_words(text, expected):
    listed = "张三 南京 操 和 玄德 孔明 Apple 南京市长江大桥 长江大桥"
    [spans] = NameList.of((name, "X") for name in listed.split()).find([text])
    assert " ".join(text[s.start : s.end] for s in longest_first(spans)) == expected


def test_given_spans_replace_guesses_but_break_up_no_longer_name():
    guessed = [Span(0, 4, "ORG"), Span(5, 7, "PER"), Span(8, 10, "LOC")]
    given = [Span(0, 2, "LOC"), Span(5, 7, "LOC"), Span(8, 12, "ORG")]
    assert laid_over(guessed, given) == [guessed[0], *given[1:]]
