import pytest
from django.utils import translation

from annotator.annotation.models import Revision
from annotator.guideline.rendering import Labels, html_of
from annotator.guideline.selectors import open_question_count
from annotator.guideline.starter import starter_for
from annotator.projects.models import Project
from tests.support.sentences import record

LABELS = ("PER", "LOC", "ORG")
MARK = '<mark data-label="LOC">申城<small>LOC</small></mark>'
RULING = {"rule": "城市的别称整个标出。", "text": "申城", "example": "[LOC 申城]博览会"}


def ask(student, assignment, **more):
    body = {"start": 0, "end": 2, "label": "LOC"} | more
    return student.api.post(f"assignments/{assignment['id']}/questions/", **body)


@pytest.fixture
def student(project, add_member):
    """Has one sentence open, as `work`."""
    project.add(["申城博览会今天开幕。"])
    project.draw()
    student = add_member("s1")
    [student.work] = student.take()
    return student


@pytest.mark.parametrize(
    "written", ["[LOC 申城]", "[L 申城]", "【loc　申城】", "[LOC 申城](上海)", "[LOC 申城]: 上海"]
)
def test_an_example_is_shown_as_a_marked_span_however_it_is_typed(written):
    html = html_of(written, Labels(LABELS))
    assert MARK in html
    assert "<a" not in html


def test_markdown_brings_in_no_html_script_image_or_style():
    html = html_of(
        "<script>x</script> ![a](http://example.org/a.png) [b](javascript:x) [LOC <b>] [记者 某]"
        "\n\n| a |\n|--:|\n| b |",
        Labels(LABELS),
    )
    assert not any(part in html for part in ("<script", "<img", '"javascript', "<b>", "style"))
    assert "[记者 某]" in html
    assert "<td>b</td>" in html


def test_the_starter_follows_the_language_and_the_labels():
    with translation.override("zh-hans"):
        chinese = starter_for([*LABELS, "TIME"])
    assert "## PER：人名" in chinese
    assert "[TIME 名称]" in chinese
    assert "## PER: people" in starter_for(LABELS)
    assert "PER" not in starter_for(["DRUG"])
    assert "[" not in html_of(chinese, Labels((*LABELS, "TIME")))


def test_an_edit_is_a_new_version_and_never_overwrites_a_newer_one(project, student):
    first = student.get("guideline/")
    text = first["markdown"].replace("## Events", "## Fairs").replace("\n", "\r\n")
    second = project.api.put(project.path + "guideline/", markdown=text, base_version=1)
    assert second["changes"] == [
        {"added": False, "html": "<h2>Events</h2>\n"},
        {"added": True, "html": "<h2>Fairs</h2>\n"},
    ]
    stale = {"markdown": "other", "base_version": 1}
    assert project.api.call("PUT", project.path + "guideline/", stale).status_code == 400
    assert student.api.call("PUT", project.path + "guideline/", stale).status_code == 403
    assert student.get("guideline/versions/1/") == first
    student.submit(student.work, [])
    assert Revision.objects.get().guideline_version == 2
    for made_under, stored in ((1, 1), (3, 2)):
        student.submit(student.work, [], guideline_version=made_under)
        assert Revision.objects.last().guideline_version == stored


def test_a_question_is_stored_once_and_is_private(project, student, add_member):
    ask(student, student.work, question_id="a")
    ask(student, student.work, question_id="a", note="申还是申城？")
    [question] = project.get("questions/?open=true")["results"]
    assert (question["text"], question["note"]) == ("申城", "申还是申城？")
    assert open_question_count(Project.objects.get()) == 1
    other, path = add_member("s2"), f"assignments/{student.work['id']}/questions/"
    assert other.get("questions/")["results"] == []
    assert other.api.call("POST", path, {"start": 0, "end": 1}).status_code == 404
    assert student.api.call("POST", path, {"start": 0, "end": 99}).status_code == 400


def test_an_answer_is_news_once_and_leaves_the_guideline_alone(project, student, add_member):
    question = ask(student, student.work)
    reviewer = add_member("r1", "reviewer")
    reviewer.api.put(f"{project.path}questions/{question['id']}/answer/", answer="[LOC 申城]")
    news = student.get("guideline/news/")
    assert (news["version"], news["changes"]) == (1, [])
    assert MARK in news["answers"][0]["answer_html"]
    student.api.put(project.path + "guideline/news/", version=1, questions=[question["id"]])
    assert student.get("guideline/news/")["answers"] == []


def test_a_ruling_answers_becomes_a_version_and_queues_what_disagrees(project, student, add_member):
    question = ask(student, student.work)
    student.submit(student.work, record("[LOC 申]城")["spans"])
    project.add([record("[LOC 申城]很大。"), record("[LOC 北京]很大。")], role="seed")
    project.add([record("[LOC 申]城下雨。")], role="test")
    touched = project.get("guideline/touched/?text=申城&example=[LOC 申城]博览会")
    assert [hit["text"] for hit in touched["seed"]] == ["申城博览会今天开幕。"]
    assert [hit["text"] for hit in touched["evaluation"]] == ["申城下雨。"]

    ruling = project.post("guideline/rulings/", **RULING, questions=[question["id"]])
    assert project.api.finish(ruling["job"])["again"] == 1
    assert open_question_count(Project.objects.get()) == 0
    news = student.get("guideline/news/")
    assert news["version"] == news["answers"][0]["version"] == 2
    assert MARK in news["changes"][-1]["html"]
    assert add_member("s2").get("guideline/news/")["changes"] == []

    [again] = student.take()
    assert RULING["rule"] in again["note"]
    student.submit(again, record("[LOC 申城]")["spans"])
    path = f"{project.path}guideline/rulings/{ruling['id']}/queue/"
    assert "no sentence" in project.api.call("POST", path).json()["error"]["message"]


def test_a_ruling_brings_back_a_sentence_that_everyone_gave_up(project, student, add_member):
    question = ask(student, student.work)
    student.api.put(f"assignments/{student.work['id']}/skip/", reason="unsure")
    other = add_member("s2")
    other.api.put(f"assignments/{other.take()[0]['id']}/skip/", reason="unsure")
    assert student.take() == []
    [line] = project.get(f"guideline/touched/?questions={question['id']}")["seed"]
    assert line["kinds"] == ["given-up"]
    ruling = project.post("guideline/rulings/", **RULING, questions=[question["id"]])
    project.api.finish(ruling["job"])
    assert len(student.take()) == 1


@pytest.mark.parametrize("fault", [{"example": "[LOC申城]博览会"}, {"questions": [99]}])
def test_a_faulty_ruling_publishes_nothing(project, fault):
    response = project.api.call("POST", project.path + "guideline/rulings/", RULING | fault)
    assert response.status_code == 400
    assert project.get("guideline/")["number"] == 1
