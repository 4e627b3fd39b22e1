"""The quick path: highlights that learn a project's own labels within its first sentences."""

import shutil

import pytest

from annotator.annotation.models import Assignment, DeskModel
from annotator.jobs.models import Job
from models_engine.scoring.edits import count_edits
from models_engine.text.spans import spans_from_json, spans_to_json
from tests.platform.quality.support import answer, offered, page
from tests.platform.support import run_steps
from tests.support.invented import FRAMES, invented

RECORDS = {record.text: record.spans for record in invented(70, 1, FRAMES[:1])}


@pytest.fixture
def project(supervisor):
    return supervisor.new_project(labels=["人物", "药品"])


@pytest.fixture
def drawn(project):
    project.add(list(RECORDS))
    project.draw()


def correct(student, count):
    for row in student.take(count)[:count]:
        student.submit(row, spans_to_json(RECORDS[row["text"]]))
    run_steps()


def edits(work):
    return sum(count_edits(spans_from_json(row["spans"]), RECORDS[row["text"]]) for row in work)


def trainings():
    return Job.objects.filter(kind="desk-training", state="succeeded").count()


@pytest.mark.usefixtures("drawn")
def test_twenty_sentences_make_a_model_which_reaches_held_work_and_is_renewed(
    project, first, second, tmp_path
):
    held = second.take(10)
    assert edits(held) >= 10
    correct(first, 19)
    assert (trainings(), project.get("highlights/")["highlighter"]) == (0, "rules")
    correct(first, 1)
    renewed = second.take(10)
    assert [row["id"] for row in renewed] == [row["id"] for row in held]
    assert edits(renewed) <= 2
    assert set(renewed[0]["label_scores"]) == {"人物", "药品"}
    assert "learnt 20 corrected sentences" in page(project, "models/")

    correct(first, 9)
    assert trainings() == 1
    correct(first, 1)
    assert (trainings(), project.get("highlights/")["desk_sentences"]) == (2, 30)
    assert len(list((tmp_path / "desk").glob("*/*"))) == 1

    # What somebody has answered keeps the highlights that it had.
    assert not any(each.shown_source == "desk" for each in Assignment.objects.order_by("id")[10:29])


@pytest.mark.usefixtures("drawn")
def test_it_forgets_withdrawn_work_and_survives_the_loss_of_its_files(
    project, first, second, tmp_path
):
    correct(first, 20)
    shutil.rmtree(tmp_path / "desk")
    assert project.get("highlights/")["highlighter"] == "rules"
    correct(first, 1)
    assert edits(second.take(10)) <= 2

    project.api.patch(f"{project.path}members/{first.member_id}/", left_out=True)
    run_steps()
    assert (edits(second.take(10)), DeskModel.objects.get().folder) == (10, "")
    assert not list((tmp_path / "desk").glob("*/*"))


@pytest.mark.parametrize(
    ("role", "terms", "learns"),
    [
        ("seed", {}, True),
        ("dev", {}, False),
        ("test", {}, False),
        ("seed", {"auto_train_characters": 0}, False),
        ("seed", {"live_policy": "trigram"}, False),
    ],
)
def test_it_learns_from_seeds_alone_and_only_where_training_is_automatic(
    project, role, terms, learns
):
    project.api.patch(project.path, **terms)
    rows = [{"text": text, "spans": spans_to_json(spans)} for text, spans in RECORDS.items()]
    project.add(rows[:60], role=role)
    project.add([row["text"] for row in rows[60:]])
    project.draw()
    run_steps()
    assert (edits(project.take(10)) <= 2) == learns == bool(trainings())


def suggested(text):
    spans = [{"start": 0, "end": 2, "label": "药品"}, {"start": 2, "end": 4, "label": "人物"}]
    return {"text": text, "spans": spans}


def test_a_label_whose_highlights_cost_more_than_they_save_is_switched_off(project):
    texts = [f"{word}玄德也。" for word in ("此乃", "是为", "必是", "果然", "原来")]
    project.add(list(map(suggested, texts)))
    project.draw()
    for text in texts[:3]:
        assert len(offered(project, text)["spans"]) == 2
        answer(project, text.replace("玄德", "[人物 玄德]"))
    assert [span["label"] for span in offered(project, texts[3])["spans"]] == ["人物"]
    assert project.get("highlights/")["switched_off"] == [
        {"highlighter": "import", "label": "药品", "edits_lost": 3}
    ]
    assert "imported suggestions" in page(project, "")
    # It is still tried, and so can come back.
    answer(project, "[药品 果然][人物 玄德]也。")
    assert len(offered(project, texts[4])["spans"]) == 2


@pytest.mark.usefixtures("drawn")
def test_a_list_acts_at_once_over_a_model_and_yields_to_people(project):
    correct(project, 20)
    project.take(3)
    project.api.ok(
        "POST", project.path + "word-lists/", {"label": "人物"}, ("a.txt", "医生".encode())
    )
    work = project.take(3)
    assert all(row["spans"][0] == {"start": 0, "end": 2, "label": "人物"} for row in work)
    project.submit(work[0], spans_to_json(RECORDS[work[0]["text"]]))
    assert not any(row["spans"][0]["start"] == 0 for row in project.take(3))
