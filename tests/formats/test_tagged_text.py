"""CoNLL, tags after slashes, brackets and brat."""

import io
import re
import zipfile

import pytest

from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.formats.support import entities, texts, written, zipped


@pytest.mark.parametrize(
    "content",
    [
        "去 O\n北 I-LOC\n京 I-LOC\n沪 B-LOC\n",
        "去 O\n北 B-LOC\n京 L-LOC\n沪 U-LOC\n",
        "去 o\n北 b-loc\n京 i-Loc\n沪 b-loc",
        "去 O\n北 B_LOC\n京 I_LOC\n沪 B_LOC\n",
        "去 O\n北 LOC-B\n京 LOC-I\n沪 LOC-B\n",
        "word,tag\n去,O\n北京,B-LOC\n沪,B-LOC\n",
        "去  O \r北  B-LOC\t\r京\tI-LOC\r沪 B-LOC\r\x1a",
        "-DOCSTART- -X- O O\n\n去 VV B-VP O\n北京 NR B-NP B-LOC\n沪 NR I-NP B-LOC\n",
        "# a comment\n1\t去\tO\t-\n2-3\t北京沪\t_\t_\n2\t北京\tB-LOC\t-\n3\t沪\tB-LOC\t-\n",
    ],
)
def test_every_form_of_conll_gives_the_same_sentence(read, content):
    records = read(content)
    assert (texts(records), entities(records)) == (["去北京沪"], ["LOC 北京", "LOC 沪"])
    assert records[0].is_sentence


def test_a_hash_or_a_space_can_be_the_character(read):
    assert texts(read("# O\n  O\n\xa0 O\n1 O\n\n#\tO\n \tO\n好\tO")) == ["# \xa01", "# 好"]


def test_universal_ner_keeps_the_spaces_of_its_text_line_its_words_and_its_documents(read):
    sentence = "# text = 在 3 M\n1\t在\tO\t-\t-\n2\t3\tB-ORG\t-\tx\n3\tM\tI-ORG\t-\tx\n\n"
    records = read(f"# newdoc id = a\n{sentence}{sentence}# newdoc id = b\n{sentence}")
    assert entities(records) == ["ORG 3 M"] * 3
    assert [record.document for record in records] == ["a.txt#a", "a.txt#a", "a.txt#b"]
    assert [word[:2] for word in records[0].words] == [(0, 1), (2, 3), (4, 5)]


def test_a_space_can_be_the_character_beside_further_columns(read):
    assert texts(read("在 p O\n  w O\n京 ns B-LOC\n")) == ["在 京"]


def test_conll_without_blank_lines_is_left_to_be_split(read):
    [record] = read("好 O\n。 O\n" * 3000)
    assert not record.is_sentence


def test_characters_with_unknown_tags_are_not_taken_for_prose(read):
    content = "我 0\n去 0\n南 1\n京 2\n"
    with pytest.raises(Refusal, match="line 1: “0” is not a tag"):
        read(content)
    assert entities(read(content, tag_names=["O", "B-LOC", "I-LOC"])) == ["LOC 南京"]


def test_latin_words_are_not_run_together(read):
    assert entities(read("在 O\nBlue B-ORG\nPine I-ORG\n公司 I-ORG\n")) == ["ORG Blue Pine公司"]


def test_an_entity_that_never_opens_or_closes_is_kept_and_reported(read):
    assert entities(read("南 B-LOC\n京 M-LOC\n的 O\n张 M-PER\n三 E-PER\n")) == [
        "LOC 南京",
        "PER 张三",
    ]
    assert "line 2: An entity is never closed" in read.notes
    assert "line 4: An entity has no B- tag" in read.notes


@pytest.mark.parametrize("bad", ["京", "京 0", "京 O 市 O"])
def test_a_bad_conll_line_is_named_and_its_sentence_can_be_left_out(read, bad):
    content = f"好 O\n的 O\n\n去 O\n南 O\n{bad}\n\n行 O\n"
    with pytest.raises(Refusal, match="line 6"):
        read(content, labels=["LOC"])
    assert texts(read(content, labels=["LOC"], skip_bad=True)) == ["好的", "行"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("林/nr 晓岚/nr 韩/nr 冬/nr 欧阳/nr 若溪/nr 安德森/nr", "林晓岚 韩冬 欧阳若溪 安德森"),
        ("林/nr 晓岚/nr 见/v 山田/nr 美穗/nr", "林晓岚 山田美穗"),
        ("韩冬/nr 叶舟/nr 来/v 了/u", "韩冬 叶舟"),
        ("张/nr 王/nr 两家都来了/o", "张 王"),
    ],
)
def test_surnames_join_their_given_names_and_nothing_else(read, content, expected):
    assert entities(read(content)) == [f"PER {name}" for name in expected.split()]


def test_a_compound_is_one_entity_unless_its_tag_is_no_name(read):
    [record] = read("19980101-01-001-002/m [南京/ns 书院/n]nt 办/v [杭州/ns 年会/n]nz 1/2/m [/w")
    assert (record.text, record.document) == ("南京书院办杭州年会1/2[", "a.txt#19980101-01-001")
    assert entities([record]) == ["ORG 南京书院", "LOC 南京", "LOC 杭州"]


@pytest.mark.parametrize(
    "bad", ["[南京/ns 书院/n 好/a", "南京/ns 书院/n]nt 好/a", "南京/ns 书院 好/a"]
)
def test_a_broken_line_of_tagged_words_is_named(read, bad):
    with pytest.raises(Refusal, match="line 2"):
        read(f"我/r 去/v 南京/ns\n{bad}")


def test_treebank_tags_give_words_and_no_entities(read):
    [record] = read("去/VV 南京/NR 。/PU")
    assert (record.text, record.spans, record.annotated) == ("去南京。", [], False)


def test_other_brackets_stay_text(read):
    [record] = read("见[1]，[O 青禾[新]书院]在[LOC 杭州]]")
    assert record.text == "见[1]，青禾[新]书院在杭州]"
    assert entities([record]) == ["ORG 青禾[新]书院", "LOC 杭州"]


@pytest.mark.parametrize("bad", ["去[L 南京", "[O [L 南京]大学"])
def test_an_unclosed_bracket_is_named(read, bad):
    with pytest.raises(Refusal, match="line 2"):
        read(f"去[L 杭州]\n{bad}")


@pytest.mark.parametrize(
    "prose",
    [
        "[记者 张三]今天下雨。\n见[1 2]和[Enter 键]。",
        "时速300km/h",
        "今天下雨。" * 100 + "写作<TITLE>标题</TITLE>，矩阵[t-1,k 其余]。",
        "http://example.org/news\nhttp://example.org/about",
        "正文\n今天下雨,明天晴。",
        "[新华社]今天下雨。",
        "{今天}下雨。",
        "方案 A\n方案 B",
    ],
)
def test_prose_is_not_mistaken_for_markup(read, prose):
    assert texts(read(prose)) == prose.split("\n")
    assert read.report.format == "text"


def test_segmented_text_loses_its_spaces_and_keeps_its_words(read):
    records = read("我们  今天  去  南京  。  \n" * 10)
    assert (records[0].text, len(records[0].words), records[0].annotated) == (
        "我们今天去南京。",
        5,
        False,
    )
    assert "word boundaries" in read.notes


@pytest.mark.parametrize(("start", "mark"), [(4, ""), (5, ""), (4, "\ufeff"), (6, "\ufeff")])
def test_brat_offsets_may_or_may_not_count_carriage_returns_and_the_mark(read, start, mark):
    annotations = f"T1\tLOC {start} {start + 2}\t南京\r\nR1\tIn Arg1:T1 Arg2:T1\r\n"
    [record] = read(zipped({"a.TXT": f"{mark}好。\r\n去南京了", "a.Ann": annotations}))
    assert (record.text, entities([record])) == ("好。\n去南京了", ["LOC 南京"])


@pytest.mark.parametrize("bad", ["LOC 0 1;2 3\t南 大", "LOC 1 3\t北京", "ORG 1 4\t京大学", "LOC"])
def test_a_discontinuous_misquoted_or_overlapping_brat_span_is_named(read, bad):
    with pytest.raises(Refusal, match=r"a\.ann, line 2"):
        read(zipped({"a.txt": "南京大学", "a.ann": f"T1\tLOC 0 2\t南京\nT2\t{bad}\n"}))


def test_brat_annotations_alone_ask_for_their_text(read):
    with pytest.raises(Refusal, match=r"Zip them with a\.txt"):
        read("T1\tLOC 0 2\t南京\n", "a.ann")


@pytest.mark.parametrize(
    "line",
    [
        "{{PER:韩冬}}到{{LOC: 南京}}了{注}",
        "{韩冬|PER}到 {南京|LOC}了{注}",
        "[@韩冬#PER*]到 [$南京#LOC*]了{注}",
        "<p><PER>韩冬</PER>到 <LOC>南京</LOC>了&#123;注}<br></p>",
        '<?xml version="1.0"?>\n<doc>\n<ENAMEX TYPE="PER">韩冬</ENAMEX>到 '
        "<e type=LOC>南京</e>了{注}\n</doc>",
        "<START:PER> 韩冬 <END>到 <START:LOC> 南京 <END>了{注}",
        "[韩冬](PER)到 [南京](LOC)了{注}",
        "[韩冬]PER到 [南京]/LOC了{注}",
        "【韩冬/PER】到 [南京|LOC]了{注}",
        "[PER:韩冬]到 【LOC：南京】了{注}",
    ],
)
def test_every_style_of_marks_gives_the_same_record(read, line):
    records = read(line)
    assert (texts(records), entities(records)) == (["韩冬到 南京了{注}"], ["PER 韩冬", "LOC 南京"])
    assert "Entities are read from marks such as" in read.notes


@pytest.mark.parametrize(
    "bad", ["去{{LOC:南京", "去南京#LOC*]", "去<LOC>南京</PER>", "去南京|LOC}"]
)
def test_a_mark_without_a_partner_is_named(read, bad):
    styles = {"{{": "{{LOC:杭州}}", "*]": "[@杭州#LOC*]", "<": "<LOC>杭州</LOC>", "|": "{杭州|LOC}"}
    good = next(line for sign, line in styles.items() if sign in bad)
    with pytest.raises(Refusal, match=r"line 2: The mark .* has no partner"):
        read(f"{good}\n{bad}")


def test_yeddas_file_is_read_in_place_of_its_text(read):
    records = read(zipped({"a.txt": "去南京", "a.txt.ann": "去[@南京#地点*]\n[@杭州#地点*]"}))
    assert entities(records) == ["地点 南京", "地点 杭州"]
    assert len(records) == 2


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("韩冬/nh 今天/nt 到/v 书院/ni 。/wp", "PER 韩冬,ORG 书院"),
        ("今天/nt 到/v 南京/ns 。/wp", "LOC 南京"),
        (
            "韩冬/nr 得/v 感冒/nh 去/v [南京/ns 医院/nis]/nth [一/m 天/q]/nnt",
            "PER 韩冬,ORG 南京医院,LOC 南京",
        ),
        ("韩冬/PER 今天/TIME 到/v 南京/ns 了/xc", "PER 韩冬,TIME 今天,LOC 南京"),
        ("韩冬/name 到/O 青禾/company 了/O", "name 韩冬,company 青禾"),
        ("韩冬/人名 到/v 南京/地名 了/u", "人名 韩冬,地名 南京"),
        ("韩/B_nr 冬/E_nr 到/O 南/B-LOC 京/I-LOC", "PER 韩冬,LOC 南京"),
        ("韩/PER 冬/PER 到/O 南/LOC 京/LOC", "PER 韩冬,LOC 南京"),
        ("韩冬_np 今天_t 到_v 南京_ns", "PER 韩冬,LOC 南京"),
    ],
)
def test_each_segmenters_tags_keep_their_own_meaning(read, line, expected):
    assert entities(read(line)) == expected.split(",")


def test_the_tags_that_are_no_entities_are_named_and_can_be_made_so(read):
    line = "读/v 了/u 史记/nz 在/p 南京/ns"
    read(line)
    assert "entities: ns → LOC. Tags read as parts of speech: v u nz p." in read.notes
    assert entities(read(line, label_map={"nz": "BOOK"})) == ["BOOK 史记", "LOC 南京"]


@pytest.mark.parametrize(
    "marked",
    [
        "韩冬(Nb) 到(VCL) 南京(Nc)",
        "B-PER I-PER O B-LOC I-LOC\n韩冬到南京\nO O O O\n下雨了吧",
        "（韩冬：PER）到<南京|LOC>再到<杭州|LOC>",
        "(IP (NP (NR 韩冬)) (VP (VV 来)))",
        "1\t韩冬\t韩冬\tPROPN\tNR\t_\t2\tnsubj\t_\t_\n" * 3,
        "韩冬/nh#S-Nh 到/v#O 南京/ns#S-Ns",
        "[[韩冬]]到[[南京|金陵]]和[[杭州]]",
        "[['韩冬', '到', '南京'], ['PER', 'v', 'LOC']]",
        "韩冬到南京\t0,2 PER|3,5 LOC\n去杭州\t1,3 LOC",
    ],
    ids=range(9),
)
def test_text_full_of_unknown_markup_is_refused_unless_it_is_called_text(read, marked):
    with pytest.raises(Refusal, match=r"line \d: This text is full of markup .* “.+”"):
        read(marked)
    assert texts(read(marked, format="text")) == marked.splitlines()


def test_webanno_gives_stacked_spans_parts_of_tokens_links_and_escapes(read):
    rows = [
        "#FORMAT=WebAnno TSV 3.3",
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue",
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value",
        "#T_SP=webanno.custom.Title|",
        "",
        "#Text=😀到南京了 A_B大学\\t教授",
        "1-1\t10-16\t😀到南京了\t_\t_\t_\t_\t",
        "1-1.1\t13-15\t南京\t_\tQ16666\tLOC\t_\t",
        "1-2\t17-20\tA\\_B\tNR\t*[1]|*[2]\tORG[1]|my\\_name[2]\t_\t",
        "1-3\t20-22\t大学\tNN\t*[1]\tORG[1]\t_\t",
        "1-4\t23-25\t教授\tNN\t_\t_\t*\t",
    ]
    [record] = read("\n".join(rows), skip_bad=True)
    assert record.text == "😀到南京了 A_B大学\t教授"
    assert entities([record]) == ["LOC 南京", "ORG A_B大学", "my_name A_B", "Title 教授"]
    assert record.spans[0].extra == {"ref": "Q16666"}
    assert "The layer “POS” is passed over" in read.notes


def test_brat_gets_labels_that_it_can_spell_and_shows_the_real_ones(read):
    content, said = written([Record("他是教授", [Span(2, 4, "职务")])], "brat")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        name = archive.read("000001.ann").decode().split()[1]
        assert re.fullmatch(r"[\w-]+", name, re.ASCII)
        assert f"\n{name}\n" in archive.read("annotation.conf").decode()
        assert f"\n{name} | 职务\n" in archive.read("visual.conf").decode()
    assert (entities(read(content)), said) == (["职务 教授"], "")


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("我/r#O 去/v#O 南京/ns#B-Ns 市/n#E-Ns ，/wp#O 你/r#O 呢/u#O", "Ns"),
        ("我/r/O 去/v/O 南京/ns/B-LOC 市/n/I-LOC ，/w/O 你/r/O 呢/u/O", "LOC"),
        ("[我/rr, 去/vf, 南京市/ns, ，/w, 你/rr, 呢/y]", "LOC"),
        ("O\t我\nO\t去\nB-LOC\t南京\nI-LOC\t市\nO\t，\nO\t你\nO\t呢\n", "LOC"),
        ("<s><w>我</w><w>去</w><w><NAMEX TYPE='LOC'>南京市</NAMEX></w><w>，你呢</w></s>", "LOC"),
    ],
)
def test_what_taggers_print_leaves_no_mark_in_the_text(read, content, label):
    records = read(content)
    assert (texts(records), entities(records)) == (["我去南京市，你呢"], [f"{label} 南京市"])


def test_tags_apart_from_their_words_are_not_stored_as_text(read):
    with pytest.raises(Refusal, match="full of markup"):
        read("[['我', '去', '南京'], ['r', 'v', 'LOC']]\n" * 10)


@pytest.mark.parametrize("tags", [("O", "LOC", "LOC"), ("0", "B-LOC", "I-LOC")])
def test_bare_labels_and_a_zero_for_o_are_read(read, tags):
    outside, first, second = tags
    lines = [f"{word} {outside}" for word in "我要去"] + [f"南京 {first}", f"市 {second}"]
    records = read("\n".join(lines))
    assert (texts(records), entities(records)) == (["我要去南京市"], ["LOC 南京市"])


OWN_NAMES = {
    "官職": ["太守", "刺史", "都督", "尚書", "司空"],
    "書名": ["史記", "漢書", "論語", "孟子", "春秋"],
}


def marked_as(style):
    pairs = [(name, label) for label, names in OWN_NAMES.items() for name in names]
    return "\n".join(f"其言{style.format(*pair)}之事。" for pair in pairs)


@pytest.mark.parametrize("style", ["【{1}：{0}】", "【{0}/{1}】", "[{0}]({1})", "[{0}|{1}]"])
def test_labels_of_ones_own_are_read_in_brackets_that_prose_has_too(read, style):
    expected = [f"{label} {name}" for label, names in OWN_NAMES.items() for name in names]
    assert entities(read(marked_as(style))) == expected


@pytest.mark.parametrize("style", ["（{0}/{1}）", "[{0}]{1}", "{{{1}:{0}}}", "<{0}|{1}>"])
def test_marks_of_ones_own_are_not_stored_as_text(read, style):
    with pytest.raises(Refusal, match="full of markup"):
        read(marked_as(style))


@pytest.mark.parametrize("line", ["本报讯（记者/{}）今天下雨。", "【编辑：{}】\n【来源：本报】"])
def test_bylines_are_text(read, line):
    content = "\n".join(line.format(f"张{name}") for name in "一二三四五六七八九十")
    assert texts(read(content)) == content.split("\n")
