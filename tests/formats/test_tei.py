import os
import subprocess

import pytest
from hypothesis import given

from models_engine.formats.links import Entry, Identity
from models_engine.formats.register import read_register
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.formats.support import entities, texts, written
from tests.formats.test_round_trips import AWKWARD, SEEDED, TEXTS
from tests.support.services import require


def span(start, end, label, confidence=None, **keys):
    return Span(start, end, label, confidence).with_extra(keys)


def sentence(text, spans, before="", **more):
    facts = {"document": "甲 <一>", "document_id": 1, "source_file": "书.zip/甲.txt"} | more
    return Record(text, spans, before=before, is_sentence=True, **facts)


REGISTER = [
    Entry(Identity("诸葛亮", "PER", "Q198211"), ("孔明", "丞相"), "蜀 & 汉\n第二行"),
    Entry(Identity("张辽", "PER", "", 1), (), "魏将"),
    Entry(Identity("张辽", "PER", "", 2)),
    Entry(Identity("南京", "地名", "https://example.org/a?b=1&c=2"), ("金陵",)),
    Entry(Identity("南京大学", "ORG")),
    Entry(Identity("丞相", "官职", "o1"), ("相国",), "官名"),
]
BY_MODEL = {"tagged_by": "model", "source": "crf-v3", "status": "partly-checked", "set": "corpus"}
CORPUS = [
    sentence(
        "　　孔明见张辽与张辽。",
        [
            span(2, 4, "PER", entity="诸葛亮", ref="Q198211"),
            span(5, 7, "PER", entity="张辽", homonym=1),
            span(8, 10, "PER", entity="张辽", homonym=2),
        ],
        "\n",
        meta={"domain": "小说", "year": 234, "more": {"a": [None]}},
        provenance={"tagged_by": "person", "set": "test"},
    ),
    sentence(
        "南京大学的丞相",
        [
            span(0, 4, "ORG", 0.5, entity="南京大学"),
            span(
                0, 2, "地名", 1.0, entity="南京", ref=REGISTER[3].identity.ref, tagged_by="person"
            ),
            span(5, 7, "PER", unlinked=True),
            span(5, 7, "官职", entity="丞相", ref="o1"),
        ],
        meta={"domain": "another"},
        provenance=BY_MODEL,
    ),
    sentence("去洛阳", [span(1, 3, "LOC", ref="hvd 12", kb_id="Q187136")], " \r\n\n\t"),
    sentence("".join(AWKWARD), [], "\n", document_id=2, annotated=False),
]


def with_keys(records):
    return [(record, [dict(span.extra) for span in record.spans]) for record in records]


def test_text_spans_links_and_the_register_come_back(read):
    content, said = written(CORPUS, "tei", register=REGISTER, title="书 & <名>")
    assert (with_keys(read(content, "a.xml")), said) == (with_keys(CORPUS), "")
    assert read_register(read.path, name="a.xml") == REGISTER
    assert '<persName ref="#e1" resp="#person">孔明</persName>' in content.decode()
    assert '<rs type="官职" ref="#e6" resp="#model">丞相</rs></persName>' in content.decode()


@SEEDED
@given(text=TEXTS)
def test_any_string_serves_as_a_name_a_ref_or_metadata(read, text):
    record = sentence("孔明", [span(0, 2, "PER", entity=text, ref=text)], "\n", meta={"a": text})
    assert with_keys(read(written([record], "tei")[0])) == with_keys([record])


def test_other_keys_of_spans_are_named_as_lost():
    assert "only the links" in written([Record("孔明", [span(0, 2, "PER", by="甲")])], "tei")[1]


@pytest.mark.parametrize("records", [CORPUS, [], [Record("孔明", [Span(0, 2, "a b")])]])
def test_it_is_valid_against_the_schema_of_the_tei(tmp_path, records):
    if not (schema := os.environ.get("ZHUANMING_TEI_SCHEMA")):
        pytest.skip("ZHUANMING_TEI_SCHEMA does not name a copy of tei_all.rng.")
    path = tmp_path / "corpus.xml"
    path.write_bytes(written(records, "tei", register=REGISTER if records else [])[0])
    checked = subprocess.run([require("jing"), schema, path], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")


def tei(body, header="", prologue='<?xml version="1.0" encoding="UTF-8"?>'):
    return f"""{prologue}
<TEI xmlns="http://www.tei-c.org/ns/1.0" xmlns:cb="http://www.cbeta.org/ns/1.0">
  <teiHeader><fileDesc><titleStmt>
    <title level="s">Canon</title><title level="m">试验经</title><author>佚名</author>
  </titleStmt></fileDesc>{header}</teiHeader>
  <text>{body}</text>
</TEI>"""


EDITION = tei(
    """<body><cb:div type="jing"><cb:mulu level="1">1 目录</cb:mulu>
    <lb n="0001a01"/><head>卷第一</head>
    <lb n="0001a02"/><p>一时<persName key="A1">阿
    <lb n="0001a03"/>难</persName>在<app><lem>舍卫</lem><rdg wit="#宋">舍婆</rdg></app>国<note
      place="foot"><persName>注者</persName>云</note>，<pb n="1b"/>
    <choice><sic>目</sic><corr>日</corr></choice>中<g ref="#CB1">&#xF0001;</g><g ref="#CB2"/>。</p>
    <lg><l>诸行无常<caesura/>是生灭法</l><l><app><rdg>甲</rdg><rdg>乙</rdg></app></l></lg>
    <p>New
       York, Lon<lb break="no"/>
       don</p></cb:div></body>
    <back><cb:div type="apparatus">
    <head>校注</head><p><app><lem>舍</lem></app></p></cb:div></back>""",
    """<encodingDesc><charDecl><char xml:id="CB1"><mapping type="PUA">U+F0001</mapping>
    <mapping type="normal_unicode">U+20BB7</mapping></char></charDecl></encodingDesc>""",
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_an_edition_is_read_as_its_reader_sees_it(read, encoding):
    records = read(EDITION.replace("\n", "\r\n").encode(encoding), "T01.xml")
    assert texts(records) == [
        *("卷第一", "一时阿难在舍卫国，日中𠮷〓。", "诸行无常　是生灭法", "甲", "New York, London")
    ]
    assert (entities(records), records[1].spans[0].extra) == (["PER 阿难"], {"kb_id": "A1"})
    assert {(r.document, r.before, r.annotated) for r in records} == {("T01.xml", "\n", True)}
    assert records[0].meta == {"title": "试验经", "author": "佚名"}
    assert "A note is left out" in read.notes and "〓" in read.notes


MARKED = tei(
    """<body><p><date when="1069">熙宁二年</date>，<persName ref="#w">
        <surname>王</surname><forename>安石</forename>
      </persName>自<settlement ref="https://example.org/1">江宁</settlement>入<orgName><placeName
      >开封</placeName>府</orgName>，见<rs ref="#w2">其人</rs>与
      <name type="person">曾布</name>。</p>
      <p><s>甲。</s> <s>乙。</s></p></body>""",
    """<profileDesc><particDesc><listPerson>
      <person xml:id="w"><persName>王安石</persName><persName>介甫</persName>
        <idno>1762</idno></person>
      <person xml:id="w2"><persName>王安石</persName></person>
    </listPerson></particDesc></profileDesc>""",
)


def test_other_peoples_names_point_to_their_register(read):
    records = read(MARKED, "a.xml")
    assert texts(records) == ["熙宁二年，王安石自江宁入开封府，见其人与曾布。", "甲。", "乙。"]
    assert entities(records) == [
        *("PER 王安石", "LOC 江宁", "ORG 开封府", "LOC 开封", "PER 其人", "PER 曾布")
    ]
    assert [span.extra for span in records[0].spans if span.extra] == [
        {"entity": "王安石", "ref": "1762"},
        {"ref": "https://example.org/1"},
        {"entity": "王安石", "homonym": 2},
    ]
    assert [record.before for record in records[1:]] == ["\n", ""]
    assert "“date” is read as plain text" in read.notes
    for asked in ({"label_map": {"date": "时间"}}, {"labels": ["PER", "LOC", "ORG", "时间"]}):
        assert entities(read(MARKED, "a.xml", **asked))[0] == "时间 熙宁二年"


def test_a_text_without_names_has_not_been_looked_through(read):
    [record] = read(tei("<body><p><date>元年</date>春</p></body>"))
    assert (record.text, record.annotated) == ("元年春", False)


def test_each_text_of_a_corpus_is_a_document(read):
    text = tei("<body><p>甲</p></body>", prologue="")
    first, second = read(f"<teiCorpus><teiHeader/>{text}{text}</teiCorpus>")
    assert (first.document, second.goes_on(first)) == ("试验经", False)


@pytest.mark.parametrize(
    ("doctype", "body", "why"),
    [
        ('[<!ENTITY a "甲"><!ENTITY b "&a;&a;">]', "&b;", "entity “a” is not expanded"),
        ('[<!ENTITY a SYSTEM "FILE">]', "&a;", "entity “a” is not expanded"),
        ('SYSTEM "FILE"', "&a;", "entity “a” is not expanded"),
        ("", "<hi>" * 200, "nested 100 deep"),
        ("", "<persName>甲", "line 6: This is not well-formed XML: mismatched tag"),
    ],
)
def test_nothing_is_expanded_or_fetched_and_bad_xml_is_named(read, tmp_path, doctype, body, why):
    (beside := tmp_path / "beside.dtd").write_text('<!ENTITY a "x">')
    prologue = f"<!DOCTYPE TEI {doctype.replace('FILE', beside.as_uri())}>"
    with pytest.raises(Refusal, match=why):
        read(tei(f"<body><p>{body}</p></body>", prologue=prologue))
