from urllib.parse import unquote

import pytest
from django.utils.html import escape

from annotator.exchange.filtering import sure_enough
from annotator.exchange.snapshot import Snapshot
from annotator.projects.models import Project
from models_engine.formats.reading import read_records
from models_engine.formats.writing import WRITERS
from models_engine.tagger import Analysis
from models_engine.text.records import Record
from models_engine.text.spans import Span
from tests.support.api import jsonl
from tests.support.releases import rows_of, unzipped
from tests.support.sentences import bare, record, unlabelled

TRICKY = record("𠮷😀去了[LOC 南京]，[LOC 北京][LOC 上海]\u3000都 下\u00a0雨。")


@pytest.fixture
def mixed(project):
    """One corrected sentence, one drawn, one test sentence and one untouched."""
    project.add([{"text": "我去南京。\n\n北京下雨。", "domain": "news", "year": 2004}])
    project.draw()
    [mine] = [row for row in project.take() if row["text"] == "我去南京。"]
    project.submit(mine, record("我去[ORG 南京]")["spans"])
    project.add([TRICKY | {"domain": "talk"}], role="test")
    project.add([{"text": "上海很大。", "domain": "talk"}])
    return project


def test_each_sentence_says_who_or_what_tagged_it(mixed):
    assert [tuple(row["provenance"].values()) for row in mixed.export()] == [
        ("person", "supervisor", "corrected", "seed"),
        ("model", "rules", "machine-tagged", "seed"),
        ("person", "import", "corrected", "test"),
        ("model", "rules", "machine-tagged", "corpus"),
    ]


@pytest.mark.parametrize(
    ("filters", "starts"),
    [
        ({"tagged_by": "person"}, "我𠮷"),
        ({"tagged_by": "model", "sets": ["corpus"]}, "上"),
        ({"domains": ["news"]}, "我北"),
        ({"min_confidence": 0.999}, "我𠮷"),
    ],
)
def test_filters_choose_sentences(mixed, filters, starts):
    assert "".join(row["text"][0] for row in mixed.export(**filters)) == starts


@pytest.mark.parametrize("format", [name for name in WRITERS if name != "text"])
def test_every_format_is_read_back_with_the_same_text_and_spans(project, format, tmp_path):
    project.add([TRICKY], role="seed")
    path = tmp_path / "exported"
    path.write_bytes(project.api.download(project.run("exports/", format=format)["url"]))
    [back] = read_records(path)
    assert back.text == TRICKY["text"]
    assert [span.key for span in back.spans] == [tuple(s.values()) for s in TRICKY["spans"]]


def test_an_export_imported_as_seeds_keeps_documents_and_makes_no_seeds_of_machine_tags(mixed):
    def essence(rows):
        return [
            (r["text"], bare(r["spans"]), r.get("before"), r["meta"], r["provenance"]["tagged_by"])
            for r in rows
        ]

    copy = mixed.api.new_project()
    assert copy.add(jsonl(mixed.export()), role="seed")["documents"] == 3
    assert essence(copy.export()) == essence(mixed.export())


def test_words_fit_around_a_persons_spans(project):
    project.add([record("他参观了[LOC 申]城博览会。")], role="seed")
    [row] = project.export(words=True)
    words = [(row["text"][w["start"] : w["end"]], w["label"]) for w in row["words"]]
    assert "".join(word for word, _ in words) == row["text"]
    assert [word for word in words if word[1] in ("PER", "LOC", "ORG")] == [("申", "LOC")]


def test_a_snapshot_is_blind_to_later_work(mixed):
    snapshot = Snapshot(Project.objects.get(pk=mixed.id))
    mixed.submit(mixed.take()[0], [])
    mixed.add(["后来的文字。"])
    records = snapshot.records((), lambda _: None)
    assert [r.provenance["tagged_by"] for r in records] == ["person", "model", "person", "model"]


def test_a_sentence_is_sure_only_if_the_model_doubts_none_of_its_gaps():
    class Doubting:
        def analyse(self, texts):
            return [Analysis([], [Span(0, 1, "PER", float(text))]) for text in texts]

    by_model = {"tagged_by": "model", "set": "corpus"}
    records = [Record(chance, provenance=by_model) for chance in ("0.05", "0.4")]
    assert [each.text for each in sure_enough(records, 0.9, Doubting())] == ["0.05"]


def test_an_empty_export_is_a_message_and_leaves_no_file(mixed, settings):
    assert "no sentence yet" in mixed.api.wait(mixed.api.new_project().post("exports/"))["error"]
    assert "No sentence passes" in mixed.api.wait(mixed.post("exports/", sets=["dev"]))["error"]
    assert not mixed.get("exports/")["results"]
    assert not list(settings.HOME.glob("exports/*"))


def test_a_hugging_face_export_has_no_machine_sentence_in_train(mixed):
    rows = rows_of(unzipped(mixed.api.download(mixed.run("exports/", format="huggingface")["url"])))
    assert {name: [row["tagged_by"] for row in own] for name, own in rows.items()} == {
        "train": ["person"],
        "test": ["person"],
        "machine_train": ["model", "model"],
    }


def test_an_export_shows_its_own_filters_and_estimate_before_and_after_download(project):
    def said(text, numbers, domain):
        return [record(text.format(n)) | {"domain": domain} for n in numbers]

    easy, hard = "第{}天到了[LOC 北京]。", "第{}天见了[PER 雨]，到了[LOC 北京]。"
    project.add(said(easy, range(20), "易") + said(hard, range(20), "难"), role="test")
    project.add(unlabelled(said(easy, range(20, 40), "易") + said(hard, range(20, 40), "难")))
    whole = project.run("exports/")["estimate"]
    assert whole["f"] == pytest.approx(project.get("outlook/")["accuracy"]["f"])
    assert project.run("exports/", tagged_by="person")["estimate"] is None
    result = project.run("exports/", tagged_by="model", domains=["难"])
    assert result["estimate"]["f"] == pytest.approx(2 / 3, abs=0.01)
    assert result["summary"][1] == "Only these domains: 难."

    def shown():
        page = project.api.call("GET", f"/projects/{project.id}/export/").text
        row = project.get("exports/")["results"][0]
        return all(escape(line) in page for line in result["summary"]), row["filters"], row["kept"]

    filters = {"tagged_by": "model", "domains": ["难"]}
    assert shown() == (True, filters, False)
    answer = project.api.call("GET", result["url"])
    assert b"".join(answer)
    assert unquote(answer["Content-Disposition"]).endswith("-model-难-F66.2.jsonl")
    assert shown() == (True, filters, True)
