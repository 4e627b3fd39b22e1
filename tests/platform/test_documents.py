import io
import zipfile

from annotator.corpus.models import Document
from annotator.corpus.selectors import documents_of, parts_of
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
