"""Real files are a little wrong: what is put right, what is left out, and what that costs."""

import json
import zipfile

import pytest

from benchmarks.corpora import DATA
from models_engine.documents import sentences_of
from models_engine.formats.nesting import UNDECIDED
from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.report import ReadReport
from models_engine.messages import Refusal
from models_engine.scoring.checked import comparable
from models_engine.text.spans import Span
from tests.formats.support import entities, texts, zipped

TEXT = "他去南京。她在北京大学读书。我到杭州。"
GOOD = ["LOC 2 4\t南京", "ORG 7 11\t北京大学", "LOC 16 18\t杭州"]
ALL = ["LOC 南京", "ORG 北京大学", "LOC 杭州"]


def brat(*annotations, text=TEXT):
    lines = "".join(f"T{number}\t{one}\n" for number, one in enumerate(annotations, 1))
    return zipped({"a.txt": text, "a.ann": lines})


def complete(record):
    return [sentence.annotated for sentence in sentences_of(record)]


@pytest.mark.parametrize(
    ("span", "kind", "statuses"),
    [
        ("LOC 7 9\t北京", "nested", [True, True, True]),
        ("PER 7 11\t北京大学", "nested", [True, True, True]),
        ("ACT 9 13\t大学读书", "crossing", [True, False, True]),
        ("ACT 11 13\t写字", "bad", [True, False, True]),
        ("ACT 5 6;11 13\t她 读书", "bad", [True, False, True]),
        ("LOC 90 92\t上海", "bad", [True, True, False]),
    ],
)
def test_a_span_that_is_left_out_is_listed_and_costs_only_its_sentence(read, span, kind, statuses):
    [record] = read(brat(*GOOD, span), nesting="outer")
    assert (entities([record]), complete(record)) == (ALL, statuses)
    [left_out] = read.report.left_out
    assert (left_out.kind, str(left_out.message)[:14]) == (kind, "a.ann, line 4:")
    assert read.report.partial_count == statuses.count(False)


def test_a_sentence_that_lost_a_span_is_not_scored(read):
    gold = read(brat(*GOOD, "ACT 11 13\t写字"))
    wanted, found = comparable(gold, [[Span(2, 4, "LOC"), Span(11, 13, "ACT")]])
    assert (len(wanted[0]), found) == (2, [[Span(2, 4, "LOC")]])


@pytest.mark.parametrize("bad", [[-1, 1, "PER"], [1, 3, "PER"], [0, 1, "CITY"]])
def test_a_record_that_is_one_sentence_is_refused_or_with_consent_kept(read, bad):
    content = json.dumps({"text": "我去南京", "spans": [[2, 4, "LOC"], bad]})
    with pytest.raises(Refusal, match="line 1"):
        read(content, labels=["LOC", "PER"])
    [record] = read(content, labels=["LOC", "PER"], skip_bad=True)
    assert (len(record.spans), complete(record), len(read.report.left_out)) == (1, [False], 1)


def test_a_few_nested_spans_need_consent_and_a_corpus_that_nests_does_not(read):
    line = json.dumps({"text": "北京大学", "spans": [[0, 2, "LOC"], [0, 4, "ORG"]]}) + "\n"
    with pytest.raises(Refusal, match=r"line 1: .* nested in the first"):
        read(line, nesting=UNDECIDED)
    for records in (read(line, nesting="outer"), read(line * 10, nesting=UNDECIDED)):
        assert set(entities(records)) == {"ORG 北京大学"}
        assert all(record.is_fully_annotated() for record in records)
    assert read.report.left_out_counts == {"nested": 10}


def test_where_most_offsets_are_wrong_no_sentence_is_trusted(read):
    with pytest.raises(Refusal, match="should be “甲乙”"):
        read(brat(GOOD[0], *(f"LOC {at} {at + 2}\t甲乙" for at in (5, 7, 9))))


def test_a_shifted_span_moves_to_its_text_unless_that_stands_twice_nearby(read):
    [record] = read(brat("LOC 3 5\t南京", "ORG 9 13\t北京大学", GOOD[2]))
    assert (entities([record]), complete(record)) == (ALL, [True] * 3)
    assert "line 1: The span “南京” is not at 3 to 5" in read.notes
    [record] = read(brat("X 5 6\t京", GOOD[2]))
    assert (entities([record]), read.report.left_out_counts) == (["LOC 杭州"], {"bad": 1})
    [record] = read(brat("X 9 10\t京", "X 12 14\t读书", "LOC 17 19\t杭州"))
    assert record.spans[0][:2] == (8, 9)


def test_a_dropped_label_takes_its_bad_spans_with_it(read):
    [record] = read(brat(*GOOD, "ACT 11 13\t写字"), label_map={"ACT": ""})
    assert (record.partial, read.report.left_out) == ((), [])


WRAPPED = "他们昨天从很远的地方来到南\n京，又去了Blue\nPine公司，都很高兴。\n\n第二段。"
JOINED = "他们昨天从很远的地方来到南京，又去了Blue Pine公司，都很高兴。"


@pytest.mark.parametrize(
    "content",
    [
        brat("LOC 12 13;14 15\t南 京", "ORG 19 30\tBlue\nPine公司", text=WRAPPED),
        json.dumps({"text": WRAPPED, "label": [[12, 15, "LOC"], [19, 30, "ORG"]]}),
        WRAPPED.replace("南\n京", "[L 南\n京]").replace("Blue\nPine公司", "[O Blue\nPine公司]"),
    ],
    ids=["brat", "doccano", "brackets"],
)
def test_wrapped_lines_of_annotated_text_are_joined(read, content):
    records = read(content, join_lines=True)
    assert "\n\n".join(texts(records)) == f"{JOINED}\n\n第二段。"
    assert entities(records) == ["LOC 南京", "ORG Blue Pine公司"]


@pytest.mark.skipif(not DATA.is_dir(), reason="The public corpora are not here.")
@pytest.mark.parametrize("join_lines", [False, True])
def test_every_span_of_the_literature_corpus_is_read_or_listed(join_lines):
    path, report = DATA / "literature/validation.zip", ReadReport()
    records = list(read_records(path, options=ReadOptions(join_lines=join_lines), report=report))
    with zipfile.ZipFile(path) as archive:
        given = {
            (name, line)
            for name in archive.namelist()
            for line in archive.read(name).split(b"\n")
            if name.endswith(".ann") and line.startswith(b"T")
        }
    sentences = [sentence for record in records for sentence in sentences_of(record)]
    assert len(records) == 58
    [twice] = [note.values["count"] for note in report.notes if "given twice" in str(note)]
    assert sum(len(one.spans) for one in sentences) + len(report.left_out) + twice == len(given)
    usable = sum(len(one.spans) for one in sentences if one.annotated)
    assert usable > 0.99 * len(given)
    assert report.looks_wrapped != join_lines
