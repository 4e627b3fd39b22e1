import random

import pytest

from annotator.annotation.models import Purpose
from annotator.annotation.selectors import labelled_sentences
from annotator.projects.models import Project
from annotator.quality import checks
from annotator.quality.models import Grade, PlantedError
from models_engine.text.spans import span_problem, spans_from_json
from tests.platform.nesting.support import BARE, CITY, FLAT, NESTED, add, corpus, marked, switch
from tests.platform.quality.support import answer, page, refusal, review, rule, spans


def status(project):
    return review(project, BARE)["status"]


def test_a_project_is_flat_unless_asked_and_then_takes_all_but_crossing_spans(supervisor, project):
    assert supervisor.post("projects/", name="套", nested=True)["nested"]
    add(project, BARE)
    project.draw()
    [work] = project.take()
    path = f"assignments/{work['id']}/submission/"
    refused = supervisor.call("PUT", path, {"spans": spans(NESTED)})
    assert not work["nested"] and "nested names switched on" in refused.json()["error"]["message"]
    switch(project, True)
    assert project.take()[0]["nested"]
    for second in ({"start": 4, "end": 8, "label": "LOC"}, spans(FLAT)[0]):
        assert supervisor.call("PUT", path, {"spans": [*spans(FLAT), second]}).status_code == 400
    project.submit(work, [{"start": 2, "end": 6, "label": "LOC"}, *reversed(spans(NESTED))])
    assert corpus(project) == ["他在[LOC [ORG [LOC 北京]大学]]教书。"]
    assert "unchecked_inner" not in project.export()[0]


def test_a_machine_fills_the_silence_of_earlier_work_and_teaches_nothing_by_it(project, first):
    switch(project, True)
    add(project, NESTED)
    switch(project, False)
    assert corpus(project) == [FLAT]
    project.draw()
    assert marked(answer(first, FLAT)) == FLAT
    switch(project, True)
    [row] = project.export()
    assert (marked(row), row["unchecked_inner"]) == (NESTED, True)
    [seed] = labelled_sentences(Project.objects.get(), Purpose.SEED)
    assert (len(seed.record.spans), seed.record.unchecked_inner) == (1, True)
    switch(project, False)
    assert corpus(project) == [FLAT]


def test_a_reading_that_the_person_corrected_does_not_come_back_as_an_inner_span(project, first):
    add(project, CITY)
    project.draw()
    answer(first, FLAT)
    switch(project, True)
    assert corpus(project) == [FLAT]


@pytest.mark.parametrize(
    ("earlier", "later", "outcome"),
    [
        (FLAT, NESTED, "corrected"),
        (CITY, NESTED, "corrected"),
        (CITY, "他在[ORG [LOC 北京][ORG 大学]]教书。", "corrected"),
        (CITY, FLAT, "disputed"),
        (BARE, NESTED, "disputed"),
        (FLAT, "他在[LOC [LOC 北京]大学]教书。", "disputed"),
    ],
)
def test_silence_about_inner_spans_is_no_disagreement(
    project, first, second, earlier, later, outcome
):
    add(project, BARE)
    project.draw(overlap_share=1)
    answer(first, earlier)
    switch(project, True)
    answer(second, later)
    assert status(project) == outcome
    assert project.get("review/agreement/")["f"] == (outcome == "corrected")
    assert corpus(project) == [later if outcome == "corrected" else earlier]


def test_agreement_shows_outer_and_inner_apart(project, first, second):
    switch(project, True)
    add(project, BARE)
    project.draw(overlap_share=1)
    answer(first, FLAT)
    answer(second, NESTED)
    report = project.get("review/agreement/")
    assert (status(project), report["f"]) == ("disputed", 2 / 3)
    assert (report["outer"], report["inner"]) == ({"f": 1, "spans": 2}, {"f": 0, "spans": 1})
    assert set(report["labels"]) == {"ORG", "LOC"} and "Inner" in page(project, "review/agreement/")
    [difference] = review(project, BARE)["differences"]
    assert [len(version["spans"]) for version in difference["versions"]] == [0, 1]
    rule(project, NESTED)
    assert corpus(project) == [NESTED]
    assert {(g.correct, g.gold) for g in Grade.objects.all()} == {(1, 2), (2, 2)}


def test_earlier_work_is_queued_for_inner_spans_alone(project, first):
    add(project, FLAT, "今天下雨。", role="test")
    assert "No sentence is waiting" in refusal(project, "POST", "inner-spans/queue/")
    switch(project, True)
    assert "Queue them for nested names" in page(project, "labels/")
    project.run("inner-spans/queue/")
    [work] = first.take()
    assert marked(work) == FLAT and "Names may now nest" in work["note"]
    assert first.submit(work, spans(NESTED))["counts"]
    assert (status(project), corpus(project)[0]) == ("corrected", NESTED)
    assert "Queue them for nested names" not in page(project, "labels/")


def test_switching_off_takes_the_question_off_the_desks(project, first):
    add(project, FLAT, role="seed")
    switch(project, True)
    project.run("inner-spans/queue/")
    assert first.take()
    switch(project, False)
    assert (first.take(), status(project)) == ([], "corrected")


def test_nested_highlights_on_a_desk_go_with_the_switch(project, first):
    switch(project, True)
    add(project, NESTED)
    project.draw()
    assert marked(first.take()[0]) == NESTED
    switch(project, False)
    [work] = first.take()
    assert (marked(work), work["nested"]) == (FLAT, False)
    assert first.submit(work, work["spans"])["counts"]
    assert project.get("search/?label=LOC")["results"] == []


@pytest.mark.parametrize("work", ["answer", "adjudication", "import", "fix"])
def test_nesting_stays_on_while_nested_work_exists(project, first, work):
    switch(project, True)
    add(project, FLAT)
    undo = None
    if work == "answer":
        project.draw()
        answer(first, NESTED)
    elif work == "adjudication":
        rule(project, NESTED)
    elif work == "import":
        undo = "DELETE", f"imports/{add(project, NESTED, role='seed')['import']}/"
    else:
        fix = project.post("fixes/", text="北京", action="tag", new_label="LOC")
        undo = "POST", f"fixes/{fix['id']}/undo/"
    assert f"1, such as “{BARE}”" in refusal(project, "PATCH", "", nested=False)
    assert project.get()["nested"]
    if undo:
        project.api.ok(undo[0], project.path + undo[1], {})
        project.api.let_workers_work()
        switch(project, False)
        assert corpus(project) == [FLAT]


@pytest.mark.parametrize("decided_flat", [False, True])
def test_check_items_spoil_nested_spans_and_forgive_silence(
    project, first, monkeypatch, decided_flat
):
    monkeypatch.setattr(checks, "dice", random.Random(0))
    monkeypatch.setattr(checks, "PLANTED_SHARE", 1)
    switch(project, True)
    add(project, *(f"{n}号{NESTED}" for n in range(12)))
    switch(project, not decided_flat)
    for n in range(12):
        rule(project, f"{n}号{FLAT if decided_flat else NESTED}")
    project.api.patch(project.path, nested=True, check_share=0.5)
    add(project, *(f"第{n}天。" for n in range(30)))
    project.draw()
    for work in (each for each in first.take(30) if "北京" in each["text"]):
        right = work["text"].replace(BARE, NESTED)
        assert not span_problem(work["text"], spans_from_json(work["spans"]), nested=True)
        assert marked(work) != right
        first.submit(work, spans(right))
    grades = Grade.objects.filter(is_check=True)
    assert {(g.correct == g.predicted == g.gold, g.passed_planted) for g in grades} == {
        (True, False)
    }
    spoilt = {error.right[2] for error in PlantedError.objects.all()}
    assert spoilt == ({"ORG"} if decided_flat else {"ORG", "LOC"})
