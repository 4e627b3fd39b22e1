"""A document as running text, and marking its sentences as read."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.annotation.models import Item, Revision
from annotator.corpus import assembly
from annotator.corpus.models import Document
from annotator.reading import stretches
from tests.support.sentences import bare, record

STORY = ["[PER 王明]住在[LOC 南京]。", "他去了[LOC 上海]。", "天气很好。"]


def text_of(project, document=None, **place):
    document = document or Document.objects.filter(project=project.id).earliest("pk").pk
    query = "&".join(f"{name}={value}" for name, value in place.items())
    return project.get(f"documents/{document}/text/?{query}")


def lines_of(project):
    text = text_of(project)
    return [line | {"in_force": text["in_force"]} for line in text["sentences"]]


def send(project, line, marked=None):
    seen = {name: line[name] for name in ("base_revision", "last_fix", "in_force")}
    spans = record(marked)["spans"] if marked else bare(line["spans"])
    path = f"{project.path}sentences/{line['id']}/reading/"
    return project.api.call("PUT", path, {"spans": spans, **seen})


def mark(project, line, marked=None):
    response = send(project, line, marked)
    assert response.status_code == 200, response.content
    return response.json()


@pytest.fixture
def story(project):
    project.add([record("".join(STORY[:2]) + "\n" + STORY[2])])
    return project


def test_only_what_is_marked_as_read_becomes_a_seed(story):
    lines = lines_of(story)
    assert [line["begins_paragraph"] for line in lines] == [True, False, True]
    assert [span["by_people"] for span in lines[0]["spans"]] == [False, False]
    assert not Item.objects.exists()

    assert mark(story, lines[0], "[PER 王明]住在[ORG 南京]。")["counts"]
    after = lines_of(story)
    assert [line["is_complete"] for line in after] == [True, False, False]
    assert [(s["label"], s["by_people"]) for s in after[0]["spans"]] == [
        ("PER", True),
        ("ORG", True),
    ]
    assert [item.sentence_id for item in Item.objects.all()] == [lines[0]["id"]]
    assert [row["provenance"]["tagged_by"] for row in story.export()] == ["person", *["model"] * 2]


def test_a_repeated_request_stores_nothing_and_a_stale_one_overwrites_nothing(story, add_member):
    line = lines_of(story)[0]
    assert mark(story, line) == mark(story, line)
    assert mark(add_member("reviewer", "reviewer"), line, "王明住在[LOC 南京]。")["conflict"]
    assert [r.conflict for r in Revision.objects.all()] == [False, True]
    assert bare(lines_of(story)[0]["spans"]) == record(STORY[0])["spans"]


def test_a_bulk_fix_that_the_reader_has_not_seen_is_not_undone(story):
    line = lines_of(story)[0]
    story.post("fixes/", text="南京", action="tag", new_label="ORG")
    assert send(story, line).status_code == 400
    assert not Item.objects.exists()
    fixed = lines_of(story)[0]
    assert [span["by_people"] for span in fixed["spans"]] == [False, True]
    assert not fixed["is_read"]
    assert mark(story, fixed)["counts"]


def test_a_reading_is_silent_about_a_label_that_came_after_the_page(story):
    line = lines_of(story)[0]
    story.post("labels/", name="TIME")
    mark(story, line)
    assert story.export()[0]["unchecked_labels"] == ["TIME"]
    assert [lines_of(story)[0][key] for key in ("is_read", "is_complete")] == [True, False]


def test_a_reading_is_silent_about_inner_names_if_nesting_came_after_the_page(story):
    line = lines_of(story)[0]
    story.api.patch(story.path, nested=True)
    mark(story, line)
    again = lines_of(story)[0]
    assert not again["is_complete"]
    mark(story, again, "[PER [PER 王]明]住在[LOC 南京]。")
    assert lines_of(story)[0]["is_complete"]


def test_a_student_who_holds_the_sentence_is_named_and_their_answer_is_kept(story, first):
    story.draw()
    work = {assignment["text"]: assignment for assignment in first.take()}
    line = next(line for line in lines_of(story) if not line["blind"])
    assert line["held_by"] == ["first"]
    mark(story, line, f"[PER {line['text']}]")
    assert not first.submit(work[line["text"]], [])["counts"]
    [now] = (each for each in lines_of(story) if each["id"] == line["id"])
    assert (now["status"], len(now["spans"])) == ("contested", 1)


def test_an_answer_that_came_while_the_page_was_open_is_not_overruled_unseen(story, first):
    story.draw()
    line = lines_of(story)[0]
    first.submit(next(a for a in first.take() if a["text"] == line["text"]), [])
    assert mark(story, line, STORY[0])["conflict"]
    assert lines_of(story)[0]["spans"] == []


@pytest.mark.parametrize("purpose", ["dev", "test"])
def test_dev_and_test_sentences_show_no_machine_tags_and_stay_in_their_set(story, purpose):
    story.run("evaluation-sets/", purpose=purpose, characters=1000, annotators=1)
    lines = lines_of(story)
    assert [(line["blind"], line["spans"]) for line in lines] == [(True, [])] * 3
    mark(story, lines[0], STORY[0])
    assert story.export()[0]["provenance"]["set"] == purpose
    assert bare(lines_of(story)[0]["spans"]) == record(STORY[0])["spans"]


def test_a_student_reaches_neither_the_text_nor_the_pages(story, first):
    line, document = lines_of(story)[0], Document.objects.get().pk
    pages = [
        f"/projects/{story.id}/{path}/"
        for path in (f"documents/{document}", f"sentences/{line['id']}")
    ]
    for path in [*pages, f"{story.path}documents/{document}/text/"]:
        assert story.api.call("GET", path).status_code == 200
        assert first.api.call("GET", path).status_code == 403
    assert send(first, line).status_code == 403


def test_no_id_leads_into_another_project(story, supervisor):
    other = supervisor.new_project()
    other.add(["别处的话。"])
    own, foreign = Document.objects.order_by("pk").values_list("pk", flat=True)
    [line] = lines_of(other)
    for path in (f"documents/{foreign}/text/", f"documents/{own}/text/?at={line['id']}"):
        assert story.api.call("GET", story.path + path).status_code == 404
    assert send(story, line).status_code == 404


def test_a_withdrawn_document_is_read_but_not_corrected(story):
    story.post("documents/withdrawals/", documents=[Document.objects.get().pk], withdrawn=True)
    assert "withdrawn" in send(story, lines_of(story)[0]).json()["error"]["message"]


def test_during_an_import_the_reader_is_told_to_repeat_the_request(story):
    line, job = lines_of(story)[0], story.upload(["又一句。"], "more.jsonl")
    assert send(story, line).json()["error"]["code"] == "busy"
    story.api.finish(job)
    assert mark(story, line)["counts"]


def test_a_mended_sentence_still_names_its_place_but_takes_no_tags(story):
    line = lines_of(story)[1]
    story.post(f"review/sentences/{line['id']}/mending/", lines="他去了\n上海。")
    texts = [each["text"] for each in text_of(story, at=line["id"])["sentences"]]
    assert texts[1:3] == ["他去了", "上海。"]
    assert "replaced" in send(story, line).json()["error"]["message"]
    assert story.api.call("GET", f"/projects/{story.id}/sentences/{line['id']}/").status_code == 200


@pytest.mark.parametrize("in_paragraph", [1, 4, 300])
def test_stretches_give_every_sentence_once_in_either_direction(project, monkeypatch, in_paragraph):
    monkeypatch.setattr(assembly, "LONGEST_PART", 400)
    monkeypatch.setattr(stretches, "CHARACTERS", 150)
    monkeypatch.setattr(stretches, "_ROWS_AT_ONCE", 7)
    sentences = [f"这是第{number}句。" for number in range(300)]
    paragraphs = ["".join(sentences[at : at + in_paragraph]) for at in range(0, 300, in_paragraph)]
    project.add([{"text": text, "document": "书"} for text in paragraphs] + ["另一篇。"])

    stretch = text_of(project)
    forward = stretch["sentences"]
    while not stretch["is_last"]:
        stretch = text_of(project, after=forward[-1]["id"])
        assert sum(len(line["text"]) for line in stretch["sentences"]) < 320
        forward += stretch["sentences"]
    assert [line["text"] for line in forward] == sentences
    assert sum(line["begins_paragraph"] for line in forward) == len(paragraphs)

    stretch = text_of(project, share=1000)
    backward = stretch["sentences"]
    while not stretch["is_first"]:
        stretch = text_of(project, before=backward[0]["id"])
        backward = stretch["sentences"] + backward
    assert backward == forward

    middle = text_of(project, at=forward[150]["id"])
    assert forward[150] in middle["sentences"]
    assert middle["from_share"] < 0.55 < middle["to_share"] + 0.07


def test_a_stretch_takes_as_many_queries_however_much_of_it_is_corrected(project):
    project.add([{"text": "".join(f"第{number}句。" for number in range(40))}])

    def queries():
        with CaptureQueriesContext(connection) as captured:
            text_of(project)
        return len(captured)

    lines = lines_of(project)
    mark(project, lines[0])
    few = queries()
    for line in lines[1:20]:
        mark(project, line)
    assert queries() == few
