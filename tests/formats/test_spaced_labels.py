"""A label such as “Job title” in every format."""

import pytest

from models_engine.formats.options import ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.writing import WRITERS, write_records
from models_engine.lexicon.labels import equivalent_label
from models_engine.messages import Refusal
from models_engine.text.records import Record
from models_engine.text.spans import Span

LABELS = ["PER", "Job", "Job title", "官 职"]
FIRST = Record("张三是总经理。", [Span(0, 2, "PER"), Span(3, 6, "Job title")])
SECOND = Record("李四为丞相。", [Span(0, 2, "PER"), Span(3, 5, "官 职")])


def tagged(records):
    return [(r.text[s.start : s.end], s.label) for r in records for s in r.spans]


def read_text(tmp_path, text, labels=LABELS):
    (path := tmp_path / "text.txt").write_text(text * 4, "utf-8")
    return list(read_records(path, options=ReadOptions(labels=labels)))


@pytest.mark.parametrize("format", sorted(WRITERS.keys() - {"text"}))
def test_it_comes_back_from_every_export(format, tmp_path):
    with (path := tmp_path / f"corpus{WRITERS[format].suffix}").open("wb") as stream:
        notes = write_records([FIRST, SECOND], format, stream, labels=LABELS)
    assert tagged(read_records(path, options=ReadOptions(labels=LABELS))) == tagged([FIRST, SECOND])
    is_kept = tagged(read_records(path)) == tagged([FIRST, SECOND])
    assert is_kept != ("stands for their spaces" in " ".join(map(str, notes)))


@pytest.mark.parametrize(
    ("line", "needs_labels"),
    [
        ("[PER 张三]是[Job title 总经理]。", True),
        ("<PER>张三</PER>是<job title>总经理</job title>。", True),
        ("[张三](PER)是[总经理](Job title)。", True),
        ("[张三/PER]是[总经理/Job title]。", True),
        ("{{PER:张三}}是{{Job title:总经理}}。", False),
        ("{张三|PER}是{总经理|Job title}。", False),
        ("[@张三#PER*]是[@总经理#Job title*]。", False),
    ],
)
def test_it_is_read_from_marks_in_the_text(line, needs_labels, tmp_path):
    records = read_text(tmp_path, line + "\n", LABELS if needs_labels else None)
    assert (records[0].text, tagged(records[:1])) == (FIRST.text, tagged([FIRST]))


def test_columns_hold_it_between_tabs_and_otherwise_say_why_not(tmp_path):
    rows = "张\tB-PER\n三\tI-PER\n是\tO\n经\tB-Job title\n理\tI-Job title\n\n"
    assert tagged(read_text(tmp_path, rows))[1] == ("经理", "Job title")
    with pytest.raises(Refusal, match="“B-Job title” cannot be told from two columns"):
        read_text(tmp_path, rows.replace("\t", " "))


def test_in_brackets_an_unknown_one_is_not_cut_in_silence(tmp_path):
    with pytest.raises(Refusal, match="If “Job title” is one label"):
        read_text(tmp_path, "[PER 张三]是[Job title 总经理]。\n", None)


def test_a_word_list_may_write_it_either_way():
    assert equivalent_label("job_title", LABELS) == "Job title"
