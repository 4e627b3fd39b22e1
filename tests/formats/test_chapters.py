import json

import pytest

from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.text.headings import chapters_in
from tests.support.sentences import record

PROSE = "　　话说张三到了南京，住了三天。"
UNPUNCTUATED = "元年春王正月公及邾仪父盟于蔑" * 12


def book(outline):
    """Lines between bars. A dot stands for a paragraph, a dash for one without punctuation."""
    return [{".": PROSE, "-": UNPUNCTUATED}.get(line, line) for line in outline.split("|")]


def names(outline):
    return "|".join(chapter.name for chapter in chapters_in(book(outline)))


@pytest.mark.parametrize(
    "headings",
    [
        "第一回 宴桃园豪杰三结义 斩黄巾英雄首立功|第二回 张翼德怒鞭督邮 何国舅谋诛宦竖",
        "第一回灵根育孕源流出|第二回悟彻菩提真妙理，断魔归本合元神|第三回：四海千山皆拱伏",
        "第001章 出山|第００２章 你是谁？|第 3 章|第4章 决战(上)|第4章 决战(下)",
        "第九十九回|第一百回|第一〇一回|第一百零二回|第壹佰零叁囘",
        "楔子|第一章 风起|第二章 云涌|尾声|番外一 旧事|番外二 新事",
        "卷一 五帝本纪第一|卷二 夏本纪第二|卷三上|卷三下|卷之四|卷第五|卷006",
        "資治通鑑卷第一|資治通鑑卷第二 周紀二|資治通鑑巻第三",
        "卷首|卷一|卷二|卷末",
        "卷上|卷中|卷下",
        "学而第一|为政第二|八佾篇第三",
        "第一卷 少年 第一章 出山|第一卷 少年 第二章 入城|第二卷 江湖 第一章 远行",
        "第一節 緣起|第二節 方法",
    ],
)
def test_headings_as_books_have_them(headings):
    assert names(headings.replace("|", "|.|") + "|.") == headings
    assert names("书名|" + headings.replace("|", "|-|") + "|-") == headings


@pytest.mark.parametrize(
    "line",
    [
        "第二回合开始了", "第三章讲的是他的童年。", "第一回见到他时，他还是个孩子",
        "第一部分", "第三节课", "第一集团军", "读书破万卷", "卷上珠帘总不如", "席卷千里",
        "事见卷三", "安全第一", "“第二回！”",
        "第一节 小标题", "第一章", "第一章 出山 （完）",
    ],
)  # fmt: skip
def test_lines_that_only_look_like_headings(line):
    assert names(f"第一章 出山|.|{line}|.|第二章 入城|.") == "第一章 出山|第二章 入城"


@pytest.mark.parametrize(
    ("outline", "starts"),
    [
        ("目录|第一回 甲|第二回 乙|第三回 丙|第一回 甲|.|第二回 乙|.|第三回 丙|.", [4, 6, 8]),
        ("第一回 甲……1|第二回 乙……9|.|第一回 甲|.|第二回 乙|.", [3, 5]),
        ("第一回 甲|第二回 乙|第三回 丙|第四回 丁|第一回 甲|.|第二回 乙|.", [4, 6]),
        ("序|第一回 甲|第二回 乙|后记|序|.|第一回 甲|.|第二回 乙|.|后记|.", [4, 6, 8, 10]),
        ("卷一|高祖|卷二|太宗 高宗|卷一|-|卷二|-", [4, 6]),
        ("第一卷|第一章|第二章|第二卷|第一章|第一卷|第一章|.|第二章|.|第二卷|第一章|.", [5, 8, 10]),
        ("第一回 甲|.|第二回 乙|.|目录|第一回 甲|第二回 乙", [0, 2]),
        ("史记卷一|-|史记卷一|史记卷二|史记卷二|-|史记卷二终", [0, 3]),
        ("卷一|-|卷二|阙|卷三|阙|卷四|-", [0, 2, 4, 6]),
        ("第一回 甲|.|.", []),
    ],
)
def test_contents_and_repeated_headings_begin_no_chapter(outline, starts):
    assert [chapter.line for chapter in chapters_in(book(outline))] == starts


def test_a_name_takes_its_title_from_below_and_its_volume_where_it_needs_it():
    assert names("【第一回】|桃园结义|.|## 第二回||怒鞭督邮|.") == "第一回 桃园结义|第二回 怒鞭督邮"
    assert names("卷一|第一章|.|第二章|.|卷二|第一章|.") == "卷一 第一章|第二章|卷二 第一章"
    assert names("史記卷一|五帝本紀第一|-|史記卷二|夏本紀第二|-") == "五帝本紀第一|夏本紀第二"


def test_one_record_that_holds_a_book_is_cut_with_its_spans(tmp_path):
    whole = record(
        "题记\n第一回 [PER 张三]出山\n他到了[LOC 南京]。\n\n第二回 入城\n[PER 李四]来了。"
    )
    (path := tmp_path / "书.jsonl").write_text(json.dumps(whole | {"document": "书", "作者": "某"}))
    records = list(read_records(path, options=ReadOptions(chapters=True)))
    assert "\n".join(each.text for each in records) == whole["text"]
    assert [(r.document, r.meta, [r.text[s.start : s.end] for s in r.spans]) for r in records] == [
        ("书", {"作者": "某"}, []),
        ("第一回 张三出山", {"book": "书", "作者": "某"}, ["张三", "南京"]),
        ("第二回 入城", {"book": "书", "作者": "某"}, ["李四"]),
    ]
