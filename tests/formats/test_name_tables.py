import csv
import io

import openpyxl
import pytest

from models_engine.formats.links import Entry, Identity
from models_engine.formats.register import read_register
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.formats.support import workbook, written
from tests.formats.test_tei import CORPUS, REGISTER


def rows_of(records, format):
    content, said = written(records, format, register=REGISTER)
    assert content.startswith("\ufeff".encode()) and not said
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_index_counts_each_entity_in_each_document_with_people_and_the_machine_apart():
    again = [Span(0, 3, "PER").with_extra({"entity": "诸葛亮", "ref": "Q198211"})]
    other = Record(
        "武乡侯", again, document="甲 <一>", document_id=7, provenance={"tagged_by": "model"}
    )
    rows = [list(row.values()) for row in rows_of([*CORPUS, other], "names")]
    who = ["诸葛亮", "孔明 | 丞相 | 武乡侯", "PER", "Q198211", "", "yes", "甲 <一>"]
    assert rows[:2] == [[*who, "1", "1", "0", "1"], [*who, "7", "0", "1", "1"]]
    assert {(row[0], row[2], row[4], row[5], *row[-3:-1]) for row in rows[2:]} == {
        ("张辽", "PER", "1", "yes", "1", "0"),
        ("张辽", "PER", "2", "yes", "1", "0"),
        ("南京大学", "ORG", "", "yes", "0", "1"),
        ("南京", "地名", "", "yes", "1", "0"),
        ("丞相", "PER", "", "no", "0", "1"),
        ("丞相", "官职", "", "yes", "0", "1"),
        ("洛阳", "LOC", "", "yes", "1", "0"),
    }


def test_mentions_come_with_their_context():
    rows = rows_of(CORPUS, "mentions")
    assert len(rows) == sum(len(record.spans) for record in CORPUS)
    assert list(rows[1].values()) == [
        *(
            "甲 <一>",
            "1",
            "1",
            "5",
            "7",
            "　　孔明见",
            "张辽",
            "与张辽。",
            "PER",
            "张辽",
            "",
            "1",
            "person",
        )
    ]


@pytest.mark.parametrize("format", ["names", "mentions"])
@pytest.mark.parametrize("name", ["=1+1", "@A1", "#N/A", "007", "1-2", "甲\x1a_x0041_"])
def test_cells_stay_text(format, name):
    records = [Record(name, [Span(0, len(name), "PER")], document=name)]
    [row] = rows_of(records, format)
    assert row["document"] == {"=": f"'{name}", "@": f"'{name}", "0": "007\t", "1": "1-2\t"}.get(
        name[0], name
    )
    book = openpyxl.load_workbook(io.BytesIO(written(records, f"{format}-xlsx")[0]))
    cells = {heading.value: cell for heading, cell in book.worksheets[-1].columns}
    assert cells["document"].data_type == "s"
    assert openpyxl.utils.escape.unescape(cells["document"].value) in (name, "甲\x1aA")


@pytest.fixture
def register(tmp_path):
    def read(content, name="人物.csv", **how):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_register(path, name=name, **how)

    return read


PEOPLE = [
    ["三国人物表"],
    ["序号", "姓名", "字", "别名", "CBDB ID", "朝代"],
    [1, "诸葛亮", "孔明", "卧龙，武侯", 25403, ""],
    [2, "张辽", "文远", "", "", "魏"],
    [3, "张辽", "", "", "", "汉"],
    [4, "诸葛武侯", "", "", 25403, ""],
]


@pytest.mark.parametrize("separator", [",", ";", "\t", None])
def test_a_register_is_read_as_people_keep_it(register, separator):
    content = workbook({"说明": [["见下表"]], "人物": PEOPLE})
    if separator:
        content = "\r\n".join(separator.join(map(str, row)) for row in PEOPLE).encode("gbk")
    assert register(content, label="PER") == [
        Entry(Identity("诸葛亮", "PER", "25403"), ("孔明", "卧龙", "武侯", "诸葛武侯")),
        Entry(Identity("张辽", "PER"), ("文远",), "朝代: 魏"),
        Entry(Identity("张辽", "PER"), (), "朝代: 汉"),
    ]


def test_commas_are_text_between_semicolons(register):
    [entry] = register("name;label;aliases;note\n张辽;PER;文远,张文远;魏将, 雁门人\n")
    assert entry == Entry(Identity("张辽", "PER"), ("文远", "张文远"), "魏将, 雁门人")


@pytest.mark.parametrize("format", ["names", "names-xlsx"])
def test_the_index_serves_as_a_register(register, format):
    found = register(written(CORPUS, format, register=REGISTER)[0])
    unnamed = Entry(Identity("洛阳", "LOC", "hvd 12"))
    assert set(found) == {unnamed, *(entry._replace(note="") for entry in REGISTER)}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("诸葛亮,孔明\n", "line 1: A register is a table"),
        ("name,label\n诸葛亮,\n", "line 2: This row has no label"),
        ("name,label\n,PER\n", "line 2: This row has no name"),
        ("name,aliases\n诸葛亮,孔明,卧龙\n", "more cells than there are headings"),
        ("name,label\n", "holds no entity"),
    ],
)
def test_a_table_that_is_no_register_is_refused_with_the_cause(register, content, why):
    with pytest.raises(Refusal, match=why):
        register(content)
