"""Plain text, tables, Word documents and archives."""

import datetime
import gzip
import io
import lzma
from dataclasses import fields
from types import SimpleNamespace

import docx
import openpyxl
import pytest
from docx.oxml import OxmlElement

from models_engine.documents import tag_records
from models_engine.formats import limits
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport
from models_engine.messages import Refusal
from models_engine.text.records import Record
from tests.formats.support import texts, workbook, zipped

FIRST, SECOND = "林晓岚昨天在杭州参观了青禾书院。", "今天下午没有会议，大家都很高兴。"


def test_plain_text_keeps_indents_and_blank_lines(read):
    records = read(f"\n　　{FIRST}\r\n \r\n{SECOND} \n")
    assert texts(records) == [f"　　{FIRST}", SECOND]
    assert [(r.before, r.line, r.document, r.annotated) for r in records] == [
        ("\n", 2, "a.txt", False),
        ("\n\n", 4, "a.txt", False),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_long_file_is_decoded_whatever_character_its_sample_ends_in(read, encoding):
    line = "上😊" + FIRST * 7
    assert set(texts(read((f"{line}\n" * 3000).encode(encoding)))) == {line}


def test_a_broken_character_is_named_with_its_line(read):
    with pytest.raises(Refusal, match="line 2: There is a broken character"):
        read(f"{FIRST}\n{SECOND}".encode()[:-1])


def test_wrapped_lines_are_joined_into_paragraphs(read):
    paragraph = "　　" + (FIRST + SECOND) * 3
    wrapped = "\n".join(paragraph[at : at + 20] for at in range(0, len(paragraph), 20))
    records = read(
        f"标题\n{wrapped}\n{wrapped}\n\n他在很远的地方工作，公司叫做 Blue\nPine。", join_lines=True
    )
    assert texts(records) == [
        "标题",
        paragraph,
        paragraph,
        "他在很远的地方工作，公司叫做 Blue Pine。",
    ]
    assert [(r.line, r.before) for r in records[2:]] == [(7, "\n"), (13, "\n\n")]


@pytest.mark.parametrize(
    "content",
    [
        f"domain,text\nnews,{FIRST}\nnews,{SECOND}",
        f"语料表\n\nDomain;TEXT ;\nnews;{FIRST};\n;;\nnews;{SECOND};\n",
        f'sep=|\n"domain"|"正文"\n"news"|"{FIRST}"\n"domain"|"正文"\n"news"|"{SECOND}"',
        f'domain，文本\nnews，{FIRST}\nnews，"{SECOND}"',
        f"domain\t消息\nnews\t{FIRST}\nnews\t{SECOND}\n",
        workbook({"a": [["语料表"], [], ["domain", "内容"], ["news", FIRST], ["news", SECOND]]}),
    ],
    ids=range(6),
)
def test_an_untidy_table_gives_the_same_documents(read, content):
    records = read(content, "a.csv")
    assert [(r.text, r.meta) for r in records] == [(t, {"domain": "news"}) for t in (FIRST, SECOND)]


def test_a_table_without_headings_loses_no_row(read):
    assert texts(read(f"1,{FIRST}\n2,{SECOND}\n", "a.csv")) == [FIRST, SECOND]
    assert texts(read(f'{FIRST}\n"好,""好"""\n', "a.csv")) == [FIRST, '好,"好"']


def test_a_quotation_mark_in_unquoted_tsv_is_text(read):
    assert texts(read('id\ttext\n1\t"好"他说\n2\t"再见\n', "a.tsv")) == ['"好"他说', '"再见']


def test_a_table_with_two_likely_columns_asks_for_one(read):
    content = f"问,答\n{FIRST},{SECOND}\n"
    with pytest.raises(Refusal, match="Choose the column that holds the text: 问, 答"):
        read(content, "a.csv")
    assert read.report.columns == ["问", "答"]
    assert (
        texts(read(content, "a.csv", column="答"))
        == texts(read(content, "a.csv", column="2"))
        == [SECOND]
    )


@pytest.mark.parametrize("bad", ["2,好,不好", '2,"好\n3,不好'])
def test_a_row_that_would_lose_text_is_named(read, bad):
    with pytest.raises(Refusal, match="line 4"):
        read(f'id,text\n1,"好\n好"\n{bad}\n', "a.csv")


def test_every_sheet_with_text_is_read(read):
    day = datetime.datetime(2031, 5, 1)
    sheets = {
        "说明": [["见后"]],
        "一": [["text", "n", "day"], [FIRST, 3.0, day]],
        "二": [["text"], [SECOND]],
    }
    records = read(workbook(sheets))
    assert [(r.text, r.meta) for r in records] == [
        (FIRST, {"n": "3", "day": "2031-05-01"}),
        (SECOND, {}),
    ]
    assert "[说明]: This sheet has no column of text" in read.notes


def test_a_word_document_gives_its_paragraphs_tables_and_tracked_insertions(read):
    document, stream = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph(FIRST[:5])
    insertion = OxmlElement("w:ins")
    insertion.append(paragraph.add_run(FIRST[5:]).element)
    paragraph._p.append(insertion)
    document.add_table(1, 1).cell(0, 0).text = SECOND
    document.save(stream)
    assert texts(read(stream.getvalue())) == [FIRST, SECOND]
    assert texts(read(zipped({"a.docx": stream.getvalue(), "~$a.docx": b"\0"}))) == [FIRST, SECOND]


def test_underlined_names_are_not_lost_in_silence(read):
    document, stream = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph()
    paragraph.add_run(FIRST[:3]).underline = True
    paragraph.add_run(FIRST[3:]).underline = False
    document.save(stream)
    assert texts(read(stream.getvalue())) == [FIRST]
    assert "passages are read as plain text. Such cases: 1." in read.notes


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_a_compressed_file_is_read_and_a_cut_one_refused(read, compress):
    content = compress(f"{FIRST}\n{SECOND}".encode("gb18030"))
    assert texts(read(content)) == [FIRST, SECOND]
    with pytest.raises(Refusal, match="damaged"):
        read(content[:-12])


def test_a_windows_archive_keeps_its_chinese_names_and_drops_its_clutter(read):
    name = "语料/新闻.txt"
    stand_in = "x" * len(name.encode("gbk"))
    members = {
        stand_in: FIRST.encode("gbk"),
        "__MACOSX/._a": b"\0",
        "Thumbs.db": b"\0",
        "乙.txt": SECOND,
    }
    records = read(zipped(members).replace(stand_in.encode(), name.encode("gbk")))
    assert [(r.document, r.text) for r in records] == [(name, FIRST), ("乙.txt", SECOND)]


def test_a_file_of_another_kind_is_named(read):
    content = zipped({"a.txt": FIRST, "b.pdf": "%PDF-1.7"})
    with pytest.raises(Refusal, match=r"b\.pdf: PDF files cannot be read"):
        read(content)
    assert texts(read(content, skip_bad=True)) == [FIRST]


def test_files_past_the_limits_are_refused(read, monkeypatch):
    with pytest.raises(Refusal, match="line 2: A line or record may hold 5,000,000"):
        read("a\n" + "b" * 5_000_001)
    with pytest.raises(Refusal, match="too many times"):
        read(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a")))))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    for content in (gzip.compress(b"a" * 1001), zipped({"a": "a" * 600, "b": "b" * 600})):
        with pytest.raises(Refusal, match="Unpacked, this is larger"):
            read(content)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf \r\n", b"[]", zipped({})])
def test_an_empty_file_is_refused(read, content):
    with pytest.raises(Refusal, match="holds no text"):
        read(content)


@pytest.mark.parametrize("option", ["format", "encoding", "offset_unit"])
def test_an_unknown_option_value_is_refused(read, option):
    with pytest.raises(Refusal, match="“hex” is not"):
        read(FIRST, **{option: "hex"})


def test_progress_rises_while_an_archive_is_read(tmp_path):
    path, report = tmp_path / "a.zip", ReadReport()
    path.write_bytes(zipped(dict.fromkeys("ab", f"{FIRST}\n" * 8000)))
    seen = [report.progress for _ in read_records(path, report=report)]
    assert seen == sorted(seen)
    assert (seen[0] < 0.25, seen[7999], report.progress) == (True, 0.5, 1)


@pytest.mark.parametrize("packed", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_table_of_many_buffers_is_read_to_its_last_row(read, separator, packed):
    sentences = [f"第{number}天，{FIRST}" for number in range(10_000)]
    rows = [f"{number}{separator}{text}\n" for number, text in enumerate(sentences)]
    content = f"id{separator}text\n{''.join(rows)}".encode()
    assert texts(read(packed(content), "a.csv")) == sentences


def word_document(body, namespace, **parts):
    def part(root, xml):
        return f'<w:{root} xmlns:w="{namespace}">{xml}</w:{root}>'

    members = {f"word/{name}.xml": part(name, xml) for name, xml in parts.items()}
    return zipped(members | {"word/document.xml": part("document", f"<w:body>{body}</w:body>")})


@pytest.mark.parametrize(
    "namespace",
    [
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    ],
)
def test_a_word_documents_notes_are_read_and_its_hidden_text_is_not(read, namespace):
    def run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"

    runs = [
        run("甲"),
        run("隐", "<w:vanish/>"),
        run("藏", '<w:rStyle w:val="secret"/>'),
        run("乙", '<w:vanish w:val="0"/>'),
    ]
    content = word_document(
        f"<w:p>{''.join(runs)}</w:p>",
        namespace,
        styles='<w:style w:styleId="secret"><w:rPr><w:vanish/></w:rPr></w:style>',
        footnotes=f"<w:footnote><w:p/><w:p>{run(' 脚注')}</w:p></w:footnote>",
        endnotes=f"<w:endnote><w:p>{run('尾注')}</w:p></w:endnote>",
    )
    assert texts(read(content)) == ["甲乙", "脚注", "尾注"]
    assert "Hidden text is passed over. Such cases: 2." in read.notes


def test_a_workbooks_cells_are_read_as_excel_shows_them(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text", "a", "b", "c", "d"])
    book.active.append(["甲_x000B_乙_x000D_\n丙", 1.2, 7, 0.125, 1.25])
    for cell, shown in zip(book.active[2][1:], ["0.000", "000", "0.0%", "0.0"], strict=True):
        cell.number_format = shown
    book.save(stream)
    [record] = read(stream.getvalue())
    assert (record.text, *record.meta.values()) == ("甲\n乙\n丙", "1.200", "007", "12.5%", "1.25")


@pytest.mark.parametrize("column", [None, "正文"])
def test_each_sheet_and_file_has_its_own_column_format_and_encoding(read, column):
    sheets = {"一": [["正文"], [FIRST]], "二": [["n", "content"], [1, SECOND]]}
    sheets["三"] = [["n", "消息"], [1, FIRST], [2, SECOND]]
    files = {"a.xlsx": workbook(sheets), "b.jsonl": f'{{"text": "{FIRST}"}}'.encode("gbk")}
    assert texts(read(zipped(files), column=column)) == [FIRST, SECOND, FIRST, SECOND, FIRST]
    assert [
        (f.name, f.format, f.encoding, f.column, f.record_count) for f in read.report.files
    ] == [
        ("a.xlsx [一]", "table", "", "正文", 1),
        ("a.xlsx [二]", "table", "", "content", 1),
        ("a.xlsx [三]", "table", "", "消息", 2),
        ("b.jsonl", "jsonl", "gb18030", "text", 1),
    ]
    assert (read.report.format, read.report.column) == ("", "")


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-8"])
def test_the_encoding_is_found_after_a_long_run_of_ascii(read, encoding):
    last = "他們昨天在杭州參觀了書院，大家都很高興。"
    assert texts(read(("Plain words.\n" * 50_000 + last).encode(encoding)))[-1] == last


@pytest.mark.parametrize("before", [FIRST, "他們買了三國演義，花了"])
def test_windows_writes_the_euro_sign_in_gbk_as_one_byte(read, before):
    content = before.encode("gbk") + b"5\x80" + SECOND.encode("gbk")
    assert texts(read(content)) == [f"{before}5€{SECOND}"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(
            (name, "gbk")
            for name in ("甲", "史记", "三國演義", "紅樓夢", "朱镕基", "卷一", "小说", "語料")
        ),
        *((name, "big5") for name in ("三國演義", "紅樓夢", "資料/許功", "語料")),
        ("史记", "utf-8"),
    ],
)
def test_a_name_in_an_archive_is_read_in_the_code_page_that_it_was_written_in(read, name, encoding):
    raw = f"{name}.txt".encode(encoding)
    [record] = read(zipped({"x" * len(raw): FIRST}).replace(b"x" * len(raw), raw))
    assert record.document == f"{name}.txt"


PAGE = f"""<!DOCTYPE html><html><head><title>题</title><style>p {{}}</style></head><body>
<p>{FIRST[:3]}<b>{FIRST[3:6]}</b>\n  {FIRST[6:]}<script>a = 1</script></p><!-- 注 -->
<div><ruby>今<rt>jīn</rt></ruby>{SECOND[1:]}<br>A
&amp; B<span hidden>隐</span></div></body></html>"""


def test_a_web_page_and_a_book_give_the_text_that_they_show(read):
    assert texts(read(PAGE.encode("gbk"))) == [FIRST, SECOND, "A & B"]
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<c><rootfile full-path="book/a.opf"/></c>',
        "book/a.opf": '<p><item id="a" href="a%201.xhtml"/><item id="b" href="b.xhtml"/>'
        '<itemref idref="b"/><itemref idref="a"/></p>',
        "book/a 1.xhtml": PAGE,
        "book/b.xhtml": '<?xml version="1.0"?><html><head><title/></head><body>序</body></html>',
    }
    records = read(zipped(book), "a.epub")
    assert texts(records) == ["序", FIRST, SECOND, "A & B"]
    assert records[0].document == "a.epub#b.xhtml"


@pytest.mark.parametrize(
    "content",
    [
        f"1\n00:00:01,000 --> 00:00:02,000\n<i>{FIRST}</i>\n\n"
        f"2\n00:00:03,000 --> 00:00:04,000\n{SECOND}\n",
        f"WEBVTT\n\n00:01.000 --> 00:02.000\n{FIRST}\n\n"
        f"00:03.000 --> 00:04.000 align:start\n{SECOND}\n",
        "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
        f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{{\\b1}}{FIRST}\\N{SECOND}\n",
    ],
    ids=["srt", "vtt", "ass"],
)
def test_subtitles_give_their_lines_without_times(read, content):
    assert texts(read(content)) == [FIRST, SECOND]


def test_tagging_keeps_every_field_of_a_record_but_those_about_its_tags():
    about_tags = {"spans", "annotated", "provenance", "words", "partial"}
    about_tags |= {"unchecked_labels", "unchecked_inner"}
    record = Record(**{field.name: field.name for field in fields(Record)})
    (tagged,) = tag_records(SimpleNamespace(tag=lambda texts: [[] for _ in texts]), [record])
    for field in fields(Record):
        expected = getattr(Record("") if field.name in about_tags else record, field.name)
        assert getattr(tagged, field.name) == expected
