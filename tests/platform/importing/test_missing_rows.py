"""Tables that the releases 0.1.0 and 0.2.0 read only in part."""

import gzip
import io
import json
import zipfile

import pytest

from annotator.annotation.models import Revision
from annotator.common.files import in_home
from annotator.corpus.models import Document, Sentence, Upload
from annotator.exchange.services import complete_earlier_imports
from tests.platform.importing.support import days, tags_of
from tests.platform.support import run_steps
from tests.support.sentences import bare, record

CUT = 2**17
ROWS = [
    record(f"第{n}天[PER 林晓岚]到了。{n}号她从[LOC 南京]去了[LOC 杭州]。")
    for n in range(1000, 1300)
]
TEXTS = [row["text"] for row in ROWS]


def table(cut_after, columns="note,text", rows=ROWS):
    """A CSV file whose first 131,072 bytes end with these words of its 250th row."""

    def line(row, note):
        spans = '"' + json.dumps(row["spans"]).replace('"', '""') + '"'
        cells = {"note": note, "text": row["text"], "spans": spans, "domain": "essay"}
        return ",".join(cells[name] for name in columns.split(",")) + "\n"

    def content(padding):
        lines = [line(row, "-" * (250 + padding * (n == 0))) for n, row in enumerate(rows)]
        return (columns + "\n" + "".join(lines)).encode()

    short, words = content(0), cut_after.encode()
    return content(CUT - short.index(words, short.index(rows[249]["text"].encode())) - len(words))


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def stored_earlier(project, name, kept, read=None, **options):
    """An upload of which only `read` was imported, after the upgrade."""
    upload_id = project.add(kept[:CUT] if read is None else read, name, **options)["import"]
    in_home(Upload.objects.get(pk=upload_id).path).write_bytes(kept)
    Upload.objects.filter(pk=upload_id).update(missing_rows=None)
    complete_earlier_imports()
    run_steps()
    return f"imports/{upload_id}/"


def page(project, name=""):
    return project.api.call("GET", f"/projects/{project.id}/{name}").content.decode()


def by_document(project):
    documents = {}
    for row in project.export():
        documents[row["document"]] = documents.get(row["document"], "") + row["text"]
    return list(documents.values())


def test_the_supervisor_is_told_and_one_action_imports_the_rest_in_its_place(project):
    path = stored_earlier(project, "新闻.csv", table("她从南"))
    project.add(["后来的文件。"])
    assert project.get(path)["missing_rows"] == 51
    for name in ("", "corpus/"):
        assert "新闻.csv was imported only in part. Missing rows: 51." in page(project, name)

    result = project.run(path + "missing-rows/")
    assert (result["rows"], result["documents"], result["sentences"]) == (51, 50, 100)
    assert by_document(project) == [*TEXTS, "后来的文件。"]
    [upload, _] = project.get("imports/")["results"]
    assert [upload[key] for key in ("missing_rows", "documents", "sentences", "characters")] == [
        *(0, 300, 600),
        len("".join(TEXTS)),
    ]
    assert "only in part" not in page(project)
    assert "was cut short, and is whole now" in page(project, "corpus/")
    assert project.api.call("POST", project.path + path + "missing-rows/").status_code == 400

    project.api.finish(project.api.delete(project.path + path))
    assert (Document.objects.count(), Upload.objects.count()) == (1, 1)


def test_work_is_kept_and_a_sentence_that_was_cut_is_asked_about_again(project):
    path = stored_earlier(project, "a.csv", table("她从南京去了杭"))
    project.post("search/queue/", text="1249")
    run_steps()
    work = {each["text"]: each for each in project.take(50)}
    whole, cut = record("第1249天[ORG 林晓岚]到了。"), record("1249号她从[ORG 南京]去了[PER 杭]")
    for answer in (whole, cut):
        project.submit(work[answer["text"]], answer["spans"])

    result = project.run(path + "missing-rows/")
    assert "waits at the desk again" in result["summary"][1]
    assert by_document(project) == TEXTS
    first, second = project.export()[498:500]
    assert (first["provenance"]["status"], first["spans"]) == ("corrected", whole["spans"])
    assert (second["provenance"]["status"], second["provenance"]["set"]) == (
        "partly-checked",
        "seed",
    )
    assert bare(second["spans"]) == record("1249号她从[ORG 南京]去了[LOC 杭州]。")["spans"]
    assert Revision.objects.count() == 2


@pytest.mark.parametrize("role", ["seed", "dev", "test"])
@pytest.mark.parametrize(
    ("columns", "cut_after"),
    [("note,text,spans", "她从"), ("note,spans,text", "杭州"), ("note,text,spans", '""start')],
    ids=["in the text", "after the spans", "in the spans"],
)
def test_every_row_of_a_labelled_table_ends_up_in_its_set(project, role, columns, cut_after):
    content = table(cut_after, columns)
    path = stored_earlier(project, "a.csv", content, role=role, skip_bad=True)
    project.run(path + "missing-rows/")
    exported = project.export(tagged_by="person")
    assert len(exported) == Sentence.objects.filter(retired=False).count() == 600
    assert sum(len(row["spans"]) for row in exported) == 900
    assert by_document(project) == TEXTS
    assert {row["provenance"]["set"] for row in exported} == {role}


def test_labels_that_were_missing_reach_text_that_is_in_the_corpus(project):
    rows = days(range(1000, 1300))
    project.add([row["text"] for row in rows])
    path = stored_earlier(
        project, "a.csv", table('""start', "note,text,spans", rows), role="test", skip_bad=True
    )
    assert project.get(path)["missing_rows"] == 51
    assert project.run(path + "missing-rows/")["sentences"] == 0
    assert tags_of(project.export(sets=["test"])) == tags_of(rows)


def test_a_row_that_lost_only_its_other_cells_gets_them_back(project):
    content = table("杭州。,es", "note,text,domain", days(range(1000, 1249)) + ROWS[249:])
    path = stored_earlier(project, "a.csv", content)
    project.run(path + "missing-rows/")
    assert set(Document.objects.values_list("domain", flat=True)) == {"essay"}
    assert Document.objects.count() == 300


@pytest.mark.parametrize("columns", ["document,domain,text", "document,text,domain"])
def test_rows_that_make_up_one_document_are_completed_without_a_stray_piece(project, columns):
    texts = [f"{n}{'-' * 500}。" for n in range(1000, 1300)]
    cells = {"document": "diary", "domain": "essay"}
    rows = [",".join(cells.get(name, text) for name in columns.split(",")) for text in texts]
    path = stored_earlier(project, "a.csv", "\n".join([columns, *rows]).encode())
    project.run(path + "missing-rows/")
    assert "".join(by_document(project)) == "".join(texts)
    assert set(Document.objects.values_list("name", "domain")) == {("diary", "essay")}


def test_each_table_of_an_archive_is_completed_where_it_stands(project):
    others = [record(f"第{n}夜没有下雨。") for n in range(1000, 1300)]
    members = {"a.csv": table("她从"), "b.txt": "完。".encode(), "c.csv": table("夜", rows=others)}
    read = zipped({name: content[:CUT] for name, content in members.items()})
    path = stored_earlier(project, "all.zip", zipped(members), read)
    assert project.run(path + "missing-rows/")["rows"] == 102
    assert by_document(project) == [*TEXTS, "完。", *(row["text"] for row in others)]


def test_a_compressed_table_is_found_and_its_rest_can_be_declined(project):
    content = table("她从")
    path = stored_earlier(project, "a.csv.gz", gzip.compress(content), gzip.compress(content[:CUT]))
    assert project.get(path)["missing_rows"] == 51
    project.api.delete(project.path + path + "missing-rows/")
    assert "only in part" not in page(project)


def test_a_cancelled_completion_leaves_everything_as_it_was(project):
    path = stored_earlier(project, "a.csv", table("她从"))
    before, job = project.export(), project.post(path + "missing-rows/")
    run_steps(most=2)
    project.api.post(f"jobs/{job['id']}/cancel/")
    assert project.export() == before
    assert (Upload.objects.get().missing_rows, Document.objects.count()) == (51, 250)


LONG = table("她从")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("whole.csv", LONG, {}),
        ("as-text.csv", LONG, {"format": "text"}),
        ("few-long-rows.csv", "text\n" + "".join(f"{n}{'-' * 999}。\n" for n in range(150)), {}),
        ("lines.txt", "".join(f"{n}{'-' * 500}。\n" for n in range(300)), {}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_import_that_is_whole_raises_no_alarm(project, name, content, options):
    content = content if isinstance(content, bytes) else content.encode()
    assert (
        project.get(stored_earlier(project, name, content, content, **options))["missing_rows"] == 0
    )


def test_a_table_that_was_taken_for_plain_text_raises_no_alarm(project):
    as_text = zipped({"a.txt": "\n".join(f"-{text}" for text in TEXTS), "b.txt": "完。"})
    kept = zipped({"a.txt": LONG, "b.txt": "完。"})
    assert project.get(stored_earlier(project, "a.zip", kept, as_text))["missing_rows"] == 0
