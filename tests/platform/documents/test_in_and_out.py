import io
import zipfile
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from annotator.corpus.models import Document
from annotator.corpus.selectors import documents_of, parts_of
from annotator.exchange.services import complete_earlier_imports
from models_engine.formats.writing import WITHOUT_DOCUMENTS
from tests.platform.support import run_steps
from tests.support.api import jsonl


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def test_a_long_file_is_one_document_in_several_parts(project, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 30)
    monkeypatch.setattr("annotator.exchange.reading.BLOCK_SENTENCES", 5)
    text = "\n\n".join(f"第{day}天，张三去了南京。" for day in range(20))
    rows = jsonl([{"text": "李四来了。", "title": "短篇"}, "王五走了。"])
    found = project.add(zipped({"书/长篇.txt": text, "短.jsonl": rows}), "书.zip")
    documents = list(documents_of(project.id))
    assert [(each.name, each.source) for each in documents] == [
        ("书/长篇.txt", "书.zip/书/长篇.txt"),
        ("短篇", "书.zip/短.jsonl"),
        ("短.jsonl#2", "书.zip/短.jsonl"),
    ]
    parts = parts_of([documents[0].pk])
    assert (found["documents"], len(parts), Document.objects.count()) == (3, 7, 9)
    assert "".join(part.before + part.text for part in parts) == "\n" + text
    assert sum(part.characters for part in parts) == len(text.replace("\n", ""))


def described(project):
    """Each document as an export gives it."""
    found = {}
    for r in project.export():
        entry = found.setdefault(
            r["document_id"], [r["document"], r["source_file"], r.get("meta"), ""]
        )
        entry[3] += r["text"]
    return list(found.values())


def library():
    poems = [
        {"text": "相见时难别亦难。", "title": "无题", "作者": "李商隐", "年": 851},
        {"text": "昨夜星辰昨夜风。", "title": "无题", "作者": "李商隐", "年": 851},
    ]
    return zipped(
        {
            "乙/长篇.txt": "\n".join(f"第{day}天，张三去了南京。" for day in range(8)),
            "诗.jsonl": jsonl(poems),
            "甲.jsonl": jsonl(["王五走了。", "王五走了。", "李四来了。他住在北京。"]),
        }
    )


@pytest.mark.parametrize(
    "format", ["jsonl", "doccano", "label-studio", "brat", "huggingface", "tei", *WITHOUT_DOCUMENTS]
)
def test_documents_come_back_whole_from_each_format(format, project, supervisor, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 30)
    monkeypatch.setattr("models_engine.formats.brat._MAX_FILE_CHARACTERS", 30)
    project.add(library(), "书.zip")
    before = described(project)
    assert [each[0] for each in before] == [
        "乙/长篇.txt",
        "无题",
        "无题",
        "甲.jsonl#1",
        "甲.jsonl#3",
    ]
    result = project.run("exports/", format=format, by_document=True)
    assert not [note for note in result["notes"] if "document" in note]
    other = supervisor.new_project(name="再读")
    reading = {"format": format} if format in ("words", "brackets") else {}
    other.add(project.api.download(result["url"]), "export", **reading)
    assert described(other) == before


def test_names_and_sources_are_recovered_from_the_kept_upload(project, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 30)
    project.add(library(), "书.zip")
    before, sizes = (
        project.export(),
        list(Document.objects.order_by("pk").values_list("pk", "characters")),
    )
    Document.objects.exclude(name="乙/长篇.txt").update(name="")
    Document.objects.update(source="", part_of=None, characters=0)

    migration = import_module("annotator.corpus.migrations.0006_describe_earlier_documents")
    migration.describe(apps, connection.schema_editor())
    assert project.export()[-1]["document"] == "书.zip#5"
    complete_earlier_imports()
    run_steps()
    assert project.export() == before
    assert list(Document.objects.order_by("pk").values_list("pk", "characters")) == sizes
    assert project.get("progress/")["corpus"]["documents"] == 5


def test_the_preview_offers_chapters_and_shows_them(project):
    headings = ["第一回　出山", "第二回　入城"]
    lines = ["目录", *headings, headings[0], "张三走了。", headings[1], "他到了南京。"]
    content = "\r\n".join(lines).encode("gb18030")
    assert project.add(content, "书.txt", preview=True)["has_chapters"]
    shown = project.add(content, "书.txt", preview=True, chapters=True)["first_documents"]
    project.add(content, "书.txt", chapters=True)
    listed = project.get("documents/")["results"]
    assert shown == [{"name": row["name"], "characters": row["characters"]} for row in listed]
    assert [row["name"] for row in listed] == ["书.txt", "第一回 出山", "第二回 入城"]
    assert (listed[1]["source"], listed[1]["meta"]) == ("书.txt", {"book": "书.txt"})
    assert [record["text"] for record in project.export()] == lines
