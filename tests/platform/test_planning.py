import csv
import io
import re

import pytest
from django.conf import settings

from annotator.annotation.models import Batch
from annotator.planning.advice import Advice
from annotator.planning.effort import BatchEffort, Effort
from annotator.tagging.models import ModelVersion
from annotator.training.models import System
from models_engine.method.curves import Point, fit
from models_engine.scoring.counts import score
from models_engine.text.spans import spans_from_json
from tests.platform.support import run_steps
from tests.support.sentences import bare, demo_sentences, record, unlabelled

SENTENCES = demo_sentences()
SEEDS, CORPUS, TEST = SENTENCES[0::3], SENTENCES[1::3], SENTENCES[2::3]
RIGHT = {row["text"]: row["spans"] for row in SENTENCES}


def correct_all(project, ms_a_character=0):
    while assignments := project.take(50):
        for one in assignments:
            project.submit(one, RIGHT[one["text"]], active_ms=ms_a_character * len(one["text"]))
    run_steps()


def train(project, **options):
    return project.run("training-runs/", engines=["trigram"], **options)


def page(project, path=""):
    response = project.api.call("GET", f"/projects/{project.id}/{path}")
    assert response.status_code == 200
    return response.content.decode()


def test_the_home_page_leads_from_an_empty_project_to_the_export(project, add_member):
    def step():
        answer = project.get("next-step/")
        assert f'<p data-step="{answer["step"]}">' in page(project)
        return answer["step"]

    project.api.patch(project.path, live_policy="trigram", target_f=0.3)
    run_steps()
    assert step() == "upload"
    project.upload(unlabelled(SENTENCES))
    assert step() == "wait"
    run_steps()
    assert step() == "correct"
    assert [row["step"] for row in project.get("next-step/")["also"]] == ["add_people"]
    student = add_member("student")
    assert step() == "draw_test_set"
    assert [row["step"] for row in project.get("next-step/")["also"]] == ["draw_dev_set", "draw"]
    project.draw(100, overlap_share=1)
    assert step() == "correct"
    assignment = student.take(1)[0]
    question = student.api.post(f"assignments/{assignment['id']}/questions/", start=0, end=1)
    assert step() == "answer_questions"
    project.api.put(f"{project.path}questions/{question['id']}/answer/", answer="不标。")
    student.submit(assignment, [{"start": 0, "end": 1, "label": "ORG"}])
    correct_all(project)
    assert step() == "adjudicate"
    student.submit(assignment, RIGHT[assignment["text"]])
    correct_all(student)
    assert step() == "draw"
    project.draw(2400)
    correct_all(student)
    assert step() == "train"
    train(project)
    assert step() == "draw_test_set"
    assert "chosen for their difficulty. The corpus" in page(project, "outlook/")
    project.run("evaluation-sets/", purpose="test", characters=800, annotators=1)
    correct_all(student)
    assert step() == "measure_curve"
    project.run("curve-runs/")
    assert step() == "export"
    project.api.patch(project.path, target_f=0.99)
    assert step() == "draw"

    train(project, method="bootstrap")
    [newest, pinned] = [
        row["scores"]["test"]["f"] for row in project.get("models/")["results"][1::-1]
    ]
    project.api.patch(project.path, target_f=(newest + pinned) / 2)
    assert step() == "export"
    project.api.finish(project.api.put(project.path + "live-model/", version=2))
    outlook = project.get("outlook/")
    assert (step(), outlook["stop"], outlook["target"]["state"]) == ("unpin", False, "pinned")
    assert "keeps the tags of trigram-v2" in outlook["sentence"]


def test_one_person_finishes_the_proposed_sets_and_most_of_a_small_corpus_is_left(project):
    project.add(unlabelled(SENTENCES))
    size = sum(len(row["text"]) for row in SENTENCES)
    for purpose in ("test", "dev"):
        proposed = project.get("evaluation-sets/")[purpose]["characters"]
        assert f'name="characters" min="1" value="{proposed}"' in page(project, "batches/")
        assert proposed <= project.run("evaluation-sets/", purpose=purpose)["characters"]
    assert project.get("next-step/")["step"] == "correct"
    correct_all(project)
    done = project.get("progress/")["batches"]
    assert [batch["corrected_characters"] for batch in done] == [b["characters"] for b in done]
    assert 0.1 * size < sum(batch["characters"] for batch in done) < 0.17 * size


@pytest.mark.parametrize(
    ("students", "test", "dev"),
    [(0, (5000, 1), (5000, 1)), (2, (5000, 2), (10_000, 1)), (9, (20_000, 2), (10_000, 1))],
)
def test_the_proposal_for_a_large_corpus_grows_with_the_class(
    project, monkeypatch, students, test, dev
):
    monkeypatch.setattr("annotator.planning.proposal.corpus_size", lambda _: {"characters": 10**7})
    for number in range(students):
        project.post("members/", people=f"student{number}", role="student")
    proposed = {name: tuple(row.values()) for name, row in project.get("evaluation-sets/").items()}
    assert proposed == {"test": test, "dev": dev}


def test_one_run_and_its_shares_give_a_curve_on_the_current_set_with_hours(project):
    project.add(unlabelled(SEEDS))
    project.draw()
    correct_all(project, ms_a_character=360)
    project.add(unlabelled(CORPUS))
    project.add(TEST[:60], role="test")
    train(project)
    assert "too few points" in project.get("outlook/")["sentence"]
    table, export = project.get("models/"), project.export()

    project.run("curve-runs/", engine="trigram")
    assert (project.get("models/"), project.export()) == (table, export)
    assert not list(settings.HOME.glob("work/*"))
    outlook = project.get("outlook/")
    points = outlook["curves"][0]["points"]
    assert [point["model"] for point in points] == [None, None, "trigram-v1"]
    assert points[-1]["f"] == table["results"][0]["scores"]["test"]["f"]
    assert [p["hours"] for p in points] == pytest.approx([p["characters"] / 10_000 for p in points])
    left = sum(len(row["text"]) for row in project.export(tagged_by="model"))
    assert outlook["next"]["characters"] == left
    assert outlook["next"]["hours"] == pytest.approx(left / 10_000)
    assert [curve["label"] for curve in outlook["curves"]] == [None, "PER", "LOC", "ORG"]
    assert outlook["sentence"] in page(project, "outlook/?label=ORG")

    project.add(TEST[60:], role="test")
    run_steps()
    shares = System.objects.filter(kind="share")
    assert [share.scores["test"]["sentences"] for share in shares] == [len(TEST)] * 3


def test_too_few_corrections_for_a_curve_are_refused(project):
    project.add(SEEDS[:30], role="seed")
    job = project.api.wait(project.post("curve-runs/"))
    assert (job["state"], "80 sentences" in job["error"]) == ("failed", True)
    assert "too few points" in page(project, "outlook/")


def test_a_few_timed_answers_give_no_pace(project):
    project.add(unlabelled(SEEDS[:20]))
    project.draw()
    project.submit(project.take(1)[0], [], active_ms=600_000)
    correct_all(project)
    assert project.get("outlook/")["labour"]["characters_per_hour"] is None


def test_the_pace_counts_both_people_of_an_overlap_and_fills_in_untimed_answers(
    project, add_member
):
    project.add(unlabelled(SEEDS[:20]))
    project.draw(overlap_share=1)
    correct_all(project, ms_a_character=360)
    correct_all(add_member("student"))
    labour = project.get("outlook/")["labour"]
    assert labour["characters_per_hour"] == pytest.approx(5000)
    assert labour["hours_spent"] == pytest.approx(labour["corrected_characters"] / 10_000)


TIMED, UNTIMED = Effort([BatchEffort(80_000, 80_000, 8, 8)], 8), Effort([], 0)


@pytest.mark.parametrize(
    ("effort", "target", "left", "state", "said"),
    [
        (TIMED, 0.84, 10**7, "within_reach", r"ten hours.* by \d\.\d, to 8.* hours away \(.* to "),
        (UNTIMED, 0.84, 10**7, "within_reach", r"next 80,000 characters.* characters away"),
        (TIMED, 0.84, 1000, "beyond_corpus", "out of reach.* has 1,000 left"),
        (TIMED, 0.99, 10**9, "out_of_reach", "99.0 looks out of reach"),
        (TIMED, 0.75, 10**7, "reached", r"75.0 is reached\.$"),
        (TIMED, 0.795, 10**7, "reached", "still goes below it"),
    ],
)
def test_the_sentence_says_how_far_the_target_is(effort, target, left, state, said):
    fs = {10_000: 0.68, 20_000: 0.72, 40_000: 0.76, 80_000: 0.8}
    curve = fit([Point(size, f, f - 0.01, f + 0.01) for size, f in fs.items()])
    advice = Advice(curve, effort, target, 80_000, left).to_json()
    few_left = left <= 1_000
    assert (advice["target"]["state"], advice["stop"]) == (state, state == "reached" or few_left)
    takes_ten_hours = effort is TIMED and not few_left
    assert str(advice["sentence"]).startswith("The next ten hours") == takes_ten_hours
    assert re.search(said, str(advice["sentence"]))


def test_the_estimate_of_the_export_is_near_its_true_f_where_the_test_set_is_balanced(project):
    easy = [record(f"[LOC 南京]今天有{n}人来访。") | {"domain": "news"} for n in range(450)]
    hard = [record(f"他去了[ORG 一起看海]{n}次。") | {"domain": "blog"} for n in range(50)]
    truth = {row["text"]: row["spans"] for row in easy + hard}
    project.add(unlabelled(easy + hard))
    assert project.get("outlook/")["accuracy"] is None
    project.run("evaluation-sets/", purpose="test", characters=480, annotators=1)
    for assignment in project.take(50):
        project.submit(assignment, truth[assignment["text"]])
    run_steps()

    export = project.export()
    true_f = score(
        (spans_from_json(truth[row["text"]]) for row in export),
        (spans_from_json(row["spans"]) for row in export),
    ).overall.f
    outlook = project.get("outlook/")
    assert outlook["accuracy"]["f"] == pytest.approx(true_f, abs=0.005)
    assert all(
        row["scores"]["test"]["f"] < true_f - 0.2 for row in project.get("models/")["results"]
    )
    by_model = sum(len(row["text"]) for row in export if row["provenance"]["tagged_by"] == "model")
    assert outlook["labour"]["saved_share"] == by_model / sum(map(len, truth))


def test_seeds_chosen_for_their_difficulty_give_no_estimate(project):
    project.add(unlabelled(CORPUS))
    project.add(SEEDS + TEST, role="seed")
    assert project.get("outlook/")["accuracy"]["on"] == "held-out"
    Batch.objects.update(strategy="selected", upload=None)
    assert project.get("outlook/")["accuracy"] is None


def test_a_sample_without_suggestions_says_nothing_about_a_corpus_that_shows_them(project):
    project.add(CORPUS)
    project.add(TEST, role="test")
    assert project.get("outlook/")["accuracy"] is None


def test_the_errors_on_dev_add_up_to_the_score_and_can_be_filtered(project):
    project.add(CORPUS, role="dev")
    run_steps()

    def errors(query=""):
        return project.get(f"errors/?model=fmm&page_size=500&{query}")["results"]

    [fmm] = [
        row["scores"]["dev"] for row in project.get("models/")["results"] if row["name"] == "fmm"
    ]
    found = errors()
    assert sum(len(error["gold"]) for error in found) == fmm["gold"] - fmm["correct"]
    assert sum(len(error["predicted"]) for error in found) == fmm["predicted"] - fmm["correct"]
    wanted = next(error for error in found if error["kind"] == "missed")
    label, domain = wanted["gold"][0]["label"], wanted["domain"]
    some = errors(f"kind=missed&label={label}&domain={domain}")
    assert wanted in some
    assert {(e["kind"], e["gold"][0]["label"], e["domain"]) for e in some} == {
        ("missed", label, domain)
    }
    assert all(span in RIGHT[e["text"]] for e in found for span in bare(e["gold"]))
    shown = page(project, "models/errors/?model=fmm&kind=missed")
    assert "Errors on the dev set" in shown
    link = f"review/sentences/{wanted['sentence']}/"
    assert link in shown
    assert page(project, link)


def test_test_text_never_shows_among_the_errors_even_if_it_is_in_another_set_too(project):
    project.add(TEST, role="test")
    run_steps()
    assert project.get("errors/?model=fmm")["count"] == 0
    project.add(SEEDS + CORPUS + TEST, role="seed")
    run_steps()
    answer = project.get("errors/?model=fmm")
    assert (answer["on"], answer["count"] > 0) == ("held-out", True)
    assert not {error["text"] for error in answer["results"]} & {row["text"] for row in TEST}
    assert "Errors on held-out corrections" in page(project, "models/errors/")


def test_the_work_sheet_opens_in_excel_and_holds_no_formula(project, add_member):
    student = add_member("0020240001")
    project.add(unlabelled(SEEDS[:5]))
    project.draw()
    correct_all(student, ms_a_character=3600)

    def row_with_name(name):
        student.api.user.first_name = name
        student.api.user.save()
        content = project.api.download(project.path + "work-sheet/")
        assert content.startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))[1]

    row, characters = row_with_name('学生,"甲"'), sum(len(row["text"]) for row in SEEDS[:5])
    assert (row["Login"], row["Name"]) == ("0020240001\t", '学生,"甲"')
    assert (row["Characters"], float(row["Hours"])) == (
        str(characters),
        round(characters / 1000, 2),
    )
    for name in ("=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "＝1+1", "甲;=1+1"):
        assert all(cell.startswith("'") for cell in row_with_name(name)["Name"].split(";"))


@pytest.mark.parametrize("route", ["outlook/", "next-step/", "errors/", "work-sheet/"])
def test_only_supervisors_see_these(route, project, add_member):
    reviewer = add_member("reviewer", role="reviewer")
    assert reviewer.api.call("GET", project.path + route).status_code == 403


def test_the_estimate_does_not_believe_a_model_that_has_retrained_on_the_corpus(project):
    def estimate():
        return project.get("outlook/")["accuracy"]["machine_tagged"]

    project.api.patch(project.path, live_policy="trigram")
    project.add(unlabelled(CORPUS))
    project.add(SEEDS[:40], role="seed")
    project.add(TEST, role="test")
    train(project)
    rows = project.export(tagged_by="model")
    true_f = score(
        (spans_from_json(RIGHT[row["text"]]) for row in rows),
        (spans_from_json(row["spans"]) for row in rows),
    ).overall.f
    found = estimate()
    assert found["low"] < true_f < found["high"]
    ModelVersion.objects.update(details=ModelVersion.objects.get().details | {"iterations": []})
    assert estimate()["f"] > found["f"] + 0.03


def test_no_set_is_proposed_from_a_few_sentences_that_are_left(project):
    project.add(SEEDS, role="seed")
    project.add(unlabelled(CORPUS[:3]))
    answer = project.get("next-step/")
    assert [row["step"] for row in (answer, *answer["also"])] == ["train", "correct"]
