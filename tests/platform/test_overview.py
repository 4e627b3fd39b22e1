"""The first page's figures and steps, and the batches of one who works alone."""

import pytest

from annotator.annotation.models import Item
from tests.platform.support import run_steps
from tests.platform.test_planning import page
from tests.support.sentences import bare, demo_sentences, record, unlabelled

SENTENCES = demo_sentences()
RIGHT = {row["text"]: row["spans"] for row in SENTENCES}


def overview(project):
    return project.api.call("GET", f"/projects/{project.id}/").context


def next_batch(project):
    job = project.post("seed-sets/next/")["job"]
    return job and project.api.finish(job)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("annotator.annotation.alone.usual_batch_characters", lambda _: 4_000)
    monkeypatch.setattr("models_engine.method.held_out.FEWEST_UNREAD_CHARACTERS", 1_000)


def test_alone_batch_follows_batch_and_nothing_wants_a_second_reader(project, small_batches):
    project.api.patch(project.path, overlap_share=1, auto_train_characters=0)
    assert next_batch(project) is None
    importing = project.upload(unlabelled(SENTENCES))
    assert project.post("seed-sets/next/")["job"]["id"] == importing["id"]
    run_steps()
    assert project.take() == []  # A script's request for work draws nothing.

    asked = [project.post("seed-sets/next/")["job"]["id"] for _ in range(2)]
    assert asked[0] == asked[1]
    run_steps()
    assert project.post("seed-sets/next/") == {"job": None, "waiting": Item.objects.count()}
    assert 0 < Item.objects.filter(blind=True).count() < Item.objects.count() / 4
    while (work := project.take(200)) or next_batch(project):
        for assignment in work:
            project.submit(assignment, RIGHT[assignment["text"]])

    assert len(project.get("progress/")["batches"]) == 3
    exported = project.export()
    assert [bare(row["spans"]) for row in exported] == [row["spans"] for row in SENTENCES]
    assert {row["provenance"]["status"] for row in exported} == {"corrected"}


def test_text_that_repeats_the_test_set_is_not_drawn_in_vain(project):
    project.add([{"text": "我去南京。\n我去南京。"}, {"text": "他说：\n我去南京。"}])
    project.add([record("我去[LOC 南京]。"), record("他说：")], role="test")
    assert next_batch(project) is None


def test_with_others_the_supervisor_decides_on_each_batch(project, first):
    project.add(["我去南京。"])
    assert project.api.call("POST", project.path + "seed-sets/next/").status_code == 400
    assert "Choosing your next sentences" not in page(project, "desk/")


def test_a_new_project_shows_its_steps_in_order_until_it_has_been_round(project, add_member):
    def steps():
        return [row["step"] + "✓" * row["is_done"] for row in overview(project)["first_steps"]]

    assert steps() == ["upload", "correct", "export"]
    project.add(unlabelled(SENTENCES[:20]))
    assert steps() == ["upload✓", "correct", "export"]
    add_member("student")
    project.draw(50)
    assert steps() == [
        "upload✓", "add_people✓", "draw_test_set", "draw✓", "correct", "train", "export",
    ]  # fmt: skip
    project.export()
    assert steps() == []


def test_the_saving_counts_edits_against_tagging_from_nothing(project, first):
    suggested = ["[PER 甲某]到[LOC 乙地]", "[PER 丙某]到[PER 丁地]", "[LOC 今天]下雨", "戊某来了"]
    right = ["[PER 甲某]到[LOC 乙地]", "[PER 丙某]到[LOC 丁地]", "今天下雨", "[PER 戊某]来了"]
    answers = {row["text"]: row["spans"] for row in map(record, right)}
    project.add(list(map(record, suggested)))
    project.draw(overlap_share=0)
    assert project.get("outlook/")["edits"] is None
    work = first.take()
    [row] = overview(project)["members"]
    assert (row["holds"], row["today"]) == ({"seed": 4}, 0)

    for assignment in work:
        first.submit(assignment, answers[assignment["text"]])
    edits = {"sentences": 4, "made": 3, "from_blank": 5, "saved": 2, "saved_share": 0.4}
    assert project.get("outlook/")["edits"] == edits
    assert "took 3 edits, where tagging from nothing would have taken 5" in page(project)
    [row] = overview(project)["members"]
    assert (row["holds"], row["today"]) == ({}, 4)

    project.api.patch(f"{project.path}members/{first.member_id}/", left_out=True)
    assert project.get("outlook/")["edits"] is None


def test_pages_that_score_on_different_sets_each_say_which(project):
    project.api.patch(project.path, live_policy="trigram", auto_train_characters=0)
    project.add(SENTENCES[:100], role="seed")
    project.add(SENTENCES[100:130], role="test")
    project.add(SENTENCES[130:200], role="dev")
    project.add(unlabelled(SENTENCES[200:]))
    project.run("training-runs/", engines=["trigram"])

    on_test, on_dev = "Measured on the test set: 30 sentences", "Measured on the dev set: 70"
    assert on_test in page(project)
    assert on_test in page(project, "models/")
    assert on_dev in page(project, "outlook/")
    estimate = f"<dd>{100 * project.get('outlook/')['accuracy']['f']:.1f} <small"
    assert estimate in page(project)
    assert estimate in page(project, "outlook/")
