"""Small files that would take gigabytes or hours, and names that point out of an archive."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import docx
import openpyxl
import pytest

from models_engine.formats.writing import write_records
from models_engine.text.records import Record
from tests.formats.support import zipped

MEGABYTE = 2**20
UNDER_A_CAP = """
import resource, sys
from models_engine.formats.reading import read_records
from models_engine.messages import Refusal
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print(len(list(read_records(path))))
    except Refusal as refusal:
        print(ascii(str(refusal)))
"""


def zipped_with_bzip2():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "a")
    return stream.getvalue()


def padded(office_file, part, mark, padding):
    stream = io.BytesIO()
    office_file.save(stream)
    with zipfile.ZipFile(stream) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {part: members[part].replace(mark, mark + padding)})


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_AS")
def test_files_that_expand_hugely_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    zeros, workbook = bytes(MEGABYTE), openpyxl.Workbook()
    workbook.active.append(["text"])
    doubling = "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))
    card = {"README.md": f"---\na0: &a0 {{x: 1}}\n{doubling}---\n"}
    cases = [
        (gzip.compress(zeros) * 200, "Unpacked, this is larger"),
        (lzma.compress(zeros, preset=0) * 200, "Unpacked, this is larger"),
        (bz2.compress(zeros) * 2000, "Unpacked, this is larger"),
        (zipped_with_bzip2(), "rare method"),
        (b"PK\x03\x04" + b"PK\x01\x02".ljust(46) * 410_000, "may hold 200,000 files"),
        (
            padded(docx.Document(), "word/document.xml", b"<w:body>", b"<w:p/>" * 3 * 10**6),
            "pieces of formatting",
        ),
        (
            padded(workbook, "xl/worksheets/sheet1.xml", b"</c>", b"<c/>" * 3 * 10**6),
            "pieces of formatting",
        ),
        (zipped(card | {"a.jsonl": '{"tokens": ["a"], "ner_tags": [0]}'}), "tags are numbers"),
        (b"text" + b",a" * 20_000, "16,384 columns"),
    ]
    paths = [tmp_path / f"{number}.csv" for number in range(len(cases))]
    for path, (content, _) in zip(paths, cases, strict=True):
        path.write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, encoding="ascii"
    )
    assert done.returncode == 0, done.stderr
    for answer, (_, reason) in zip(done.stdout.splitlines(), cases, strict=True):
        assert reason in answer


def test_member_names_are_only_names_in_reading_and_harmless_in_writing(read, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("不可读", "utf-8")
    names = ["../../甲.txt", f"{tmp_path}/乙.txt", "C:\\丙.txt", "..\\..\\丁.txt"]
    members = dict.fromkeys(names, "我去南京")
    members[f"{tmp_path}/outside.ann"] = "T1\tLOC 0 2\t不可\n"
    before = set(tmp_path.parent.rglob("?.txt"))
    records = read(zipped(members), skip_bad=True)
    assert [record.text for record in records] == ["我去南京"] * 4
    assert set(tmp_path.parent.rglob("?.txt")) == before

    for format in ("brat", "huggingface"):
        stream = io.BytesIO()
        write_records([Record("南京", document=name) for name in names], format, stream)
        for name in zipfile.ZipFile(stream).namelist():
            assert not {"/", "\\", ":"} & set(name)
            assert not name.startswith(".")


def test_a_projects_name_stays_text_in_a_dataset_card():
    stream = io.BytesIO()
    write_records([Record("南京")], "huggingface", stream, title="<b>[a](b)")
    assert r"# \<b\>\[a\](b)" in zipfile.ZipFile(stream).read("README.md").decode()
