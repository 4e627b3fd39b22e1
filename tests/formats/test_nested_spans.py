import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_engine.documents import sentences_of
from models_engine.formats.writing import WRITERS
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span, fitting, in_text_order
from tests.formats.support import entities, written
from tests.formats.test_round_trips import LABELS, PLAIN, SEEDED, TEXTS

DEEP = Record(
    "北京大学医学部在海淀",
    [Span(0, 7, "ORG"), Span(0, 4, "ORG"), Span(0, 2, "LOC"), Span(8, 10, "LOC")],
)
ALL = ["ORG 北京大学医学部", "ORG 北京大学", "LOC 北京", "LOC 海淀"]
WHOLE = [name for name, w in WRITERS.items() if (w.nests or w.has_columns) and name != "text"]


@st.composite
def nested(draw):
    text, spans = draw(TEXTS.filter(lambda text: "\n" not in text)) + "京", []
    for _ in range(draw(st.integers(0, 8))):
        start = draw(st.integers(0, len(text) - 1))
        span = Span(start, draw(st.integers(start + 1, len(text))), draw(LABELS))
        spans += fitting([span], spans, nested=True)
    return Record(text, in_text_order(spans))


@pytest.mark.parametrize("format", WHOLE)
@SEEDED
@given(records=st.lists(nested(), max_size=3), by_person=st.booleans())
def test_nested_spans_come_back(read, format, records, by_person):
    records = [
        Record(r.text, r.spans, provenance={"tagged_by": "person"} if by_person else {})
        for r in (PLAIN, *records)
    ]
    content, _ = written(records, format, nesting="columns")
    back = read(content, "export" + WRITERS[format].suffix)
    assert [(r.text, r.spans) for r in back] == [(r.text, r.spans) for r in records]


@pytest.mark.parametrize("format", ["bio", "huggingface"])
def test_columns_come_back_when_the_first_inner_span_is_far_down(read, format):
    content, _ = written([PLAIN] * 1000 + [DEEP], format, nesting="columns")
    assert entities(read(content)[1000:]) == ALL


@pytest.mark.parametrize("format", ["bio", "words", "huggingface"])
def test_a_flat_format_gets_one_layer_and_counts_the_rest(read, format):
    content, said = written([DEEP], format)
    assert entities(read(content)) == ["ORG 北京大学医学部", "LOC 海淀"]
    assert "with the outer one kept: 2." in said
    assert ("a column for each depth" in said) == (format != "words")
    content, said = written([DEEP], format, nesting="inner")
    assert entities(read(content)) == ["LOC 北京", "LOC 海淀"]
    assert "with those inside them kept: 2." in said


def test_a_format_without_columns_says_so():
    with pytest.raises(Refusal, match="no columns"):
        written([DEEP], "words", nesting="columns")


def test_label_studio_gets_an_id_for_each_span():
    [task] = json.loads(written([DEEP], "label-studio")[0])
    assert len({result["id"] for result in task["annotations"][0]["result"]}) == 4


def test_a_guessed_inner_span_stays_a_guess(read):
    guessed = Record(DEEP.text, DEEP.spans, unchecked_inner=True)
    for format in ("jsonl", "doccano", "label-studio"):
        assert read(written([guessed], format)[0])[0].unchecked_inner
    assert "nobody has looked for inner spans" in written([guessed], "brat")[1]
    content, _ = written([guessed], "jsonl")
    assert entities(read(content, nesting="inner")) == ["ORG 北京大学医学部", "LOC 海淀"]


COLUMNS = "北 B-ORG B-LOC\n京 I-ORG I-LOC\n大 I-ORG O\n学 I-ORG O\n好 O O\n"
TABLE = "编号,字,外层,内层\n1," + "\n1,".join(COLUMNS.replace(" ", ",").split())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "[O [L 北京]大学]好"),
        ("a.txt", "<ORG><LOC>北京</LOC>大学</ORG>好"),
        ("a.txt", "{{北京|LOC}大学|ORG}好"),
        ("a.txt", "[北京/ns 大学/n]nt 好/a"),
        ("a.txt", COLUMNS),
        ("a.txt", "北 B-LOC B-ORG\n京 I-LOC I-ORG\n大 O I-ORG\n学 O I-ORG\n好 O O\n"),
        ("a.txt", "1\t北京\tB-ORG\tB-LOC\n2\t大学\tI-ORG\tO\n3\t好\tO\tO\n"),
        (
            "a.csv",
            TABLE,
        ),
        (
            "a.json",
            '{"tokens": ["北京", "大学", "好"], "ner_tags": ["B-ORG", "I-ORG", "O"],'
            ' "nested_ner_tags": ["B-LOC", "O", "O"]}',
        ),
        (
            "a.json",
            '{"text": "北京大学好", "label": {"LOC": {"北京": [[0, 1]]},'
            ' "ORG": {"北京大学": [[0, 3]]}}}',
        ),
        (
            "a.json",
            '{"text": "北京大学好", "entities": [{"entity": "北京", "type": "LOC"},'
            ' {"entity": "北京大学", "type": "ORG"}]}',
        ),
    ],
)
def test_every_kind_of_reader_keeps_nested_spans(read, name, content):
    assert entities(read(content, name)) == ["ORG 北京大学", "LOC 北京"]
    assert (read.report.inner_count, read.report.left_out) == (1, [])


@pytest.mark.parametrize(
    "content",
    [
        "北 B-NP B-LOC\n京 I-NP I-LOC\n人 I-NP O\n好 O O\n",
        "北 B-ORG B-LOC\n京 I-ORG I-LOC\n好 O O\n\n京 B-LOC B-LOC\n",
    ],
    ids=["chunks", "a second tagger"],
)
def test_other_columns_of_tags_are_no_depths(read, content):
    assert entities(read(content))[0] == "LOC 北京"
    assert "Only the last of them is read" in read.notes


def test_a_broken_cell_in_a_tables_outer_column_is_named(read):
    with pytest.raises(Refusal, match="“机构” is not a tag"):
        read(TABLE.replace("B-ORG", "机构"), "a.csv")


def test_the_parts_of_a_bracketed_person_are_no_names(read):
    assert entities(read("[林/nr 晓岚/nr]nr 在/p [南京/ns]nt")) == ["PER 林晓岚", "ORG 南京"]


@pytest.mark.parametrize(
    ("layer", "kept", "left_out"),
    [("outer", [ALL[0], ALL[3]], {"nested": 2}), ("inner", ALL[2:], {"enclosing": 2})],
)
def test_one_layer_can_be_read_and_the_rest_is_listed(read, layer, kept, left_out):
    [record] = read(written([DEEP], "jsonl")[0], nesting=layer)
    assert (entities([record]), read.report.left_out_counts) == (kept, left_out)
    assert record.is_fully_annotated()


def test_inner_spans_that_cross_are_a_problem_unless_only_the_outer_are_read(read):
    line = json.dumps({"text": "北京大学", "spans": [[0, 4, "ORG"], [0, 2, "LOC"], [1, 3, "LOC"]]})
    with pytest.raises(Refusal, match="cross each other"):
        read(line)
    assert entities(read(line, nesting="outer")) == ["ORG 北京大学"]


def test_no_sentence_ends_inside_an_outer_span():
    record = Record("读北京。上海。好。", [Span(1, 6, "BOOK"), Span(1, 3, "LOC")])
    assert [entities([one]) for one in sentences_of(record)] == [
        ["BOOK 北京。上海", "LOC 北京"],
        [],
    ]
