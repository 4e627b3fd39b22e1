"""Ways in which work was once lost or miscounted, each with the right outcome."""

import io
import json
import zipfile

import pytest

from annotator.projects.models import Project
from annotator.training.sets import current_sets
from tests.platform.quality.support import answer, offered, page, refusal, review, rule, skip, spans
from tests.platform.support import run_steps
from tests.platform.test_concordance import add, corpus, found
from tests.support.sentences import bare, record

TEXT = "孔明在新野见了甲乙会。"
GUESS, RIGHT = "[PER 孔明]在新野见了甲乙会。", "[PER 孔明]在[LOC 新野]见了甲乙会。"
OTHER = "[PER 孔明]在[ORG 新野]见了甲乙会。"
FULL = "[PER 孔明]在[LOC 新野]见了[ORG 甲乙会]。"


@pytest.fixture
def reviewer(add_member):
    return add_member("reviewer", "reviewer")


@pytest.fixture
def drawn(project):
    add(project, GUESS)
    project.draw()
    return project


def state(project):
    [row] = project.export()
    return corpus(project)[0], row["provenance"]["status"]


def leave_out(project, member, left_out=True):
    project.api.patch(f"{project.path}members/{member.member_id}/", left_out=left_out)
    run_steps()


def flags(project, query=""):
    return [(row["reason"], row["note"]) for row in project.get(f"review/flags/{query}")["results"]]


def ruling(project, rule, text="新野"):
    project.post("guideline/rulings/", rule=rule, text=text)
    run_steps()


def test_a_flag_outlasts_its_students_answer_which_waits_for_a_reviewer(drawn, first):
    held = offered(first, TEXT)
    skip(first, TEXT, "unreadable")
    receipt = first.submit(held, bare(held["spans"]))
    assert not receipt["counts"] and "flag" in receipt["message"]
    assert (state(drawn), flags(drawn)) == ((GUESS, "machine-tagged"), [("unreadable", "")])
    drawn.api.delete(f"{drawn.path}review/flags/{drawn.get('review/flags/')['results'][0]['id']}/")
    assert state(drawn) == (GUESS, "corrected")


def test_a_student_flags_what_they_accepted_and_takes_that_back(drawn, first):
    held = answer(first, RIGHT)
    first.api.put(f"assignments/{held['id']}/skip/", reason="bad_split")
    assert state(drawn) == (GUESS, "machine-tagged")
    assert first.submit(held, spans(RIGHT), withdraws_flag=True)["counts"]
    assert (state(drawn), flags(drawn)) == ((RIGHT, "corrected"), [])


def test_a_doubt_about_an_accepted_sentence_reaches_a_reviewer_and_is_answered(
    drawn, first, second
):
    held = answer(first, RIGHT)
    first.api.put(f"assignments/{held['id']}/skip/", reason="unsure")
    assert (state(drawn), flags(drawn)) == ((RIGHT, "corrected"), [("unsure", "")])
    [flag] = first.get("my-flags/")["results"]
    assert flag["waiting"]
    drawn.api.put(f"{drawn.path}review/flags/{flag['id']}/answer/", answer="标得对")
    [flag] = first.get("my-flags/")["results"]
    assert (flag["waiting"], flag["answer"], flags(drawn)) == (False, "标得对", [])
    assert second.get("my-flags/")["results"] == []


def test_a_changed_reason_is_kept_with_the_first_and_both_take_time(drawn, first, second):
    path = f"assignments/{offered(first, TEXT)['id']}/skip/"
    first.api.put(path, reason="unreadable", note="乱码", active_ms=3_000)
    assert second.take() == []
    for _ in range(2):
        first.api.put(path, reason="unsure", note="不确定", active_ms=500)
    assert flags(drawn) == [("unsure", "不确定")]
    assert flags(drawn, "?all=true") == [("unsure", "不确定"), ("unreadable", "乱码")]
    assert first.get("my-progress/")["active_ms"] == 3_500
    assert offered(second, TEXT)


def test_a_student_who_is_left_out_gets_no_work_and_strands_none(drawn, first, second):
    held = offered(first, TEXT)
    leave_out(drawn, first)
    assert (first.take(), first.get("my-progress/")["waiting"]) == ([], 0)
    assert not first.submit(held, spans(OTHER))["counts"]
    answer(second, RIGHT)
    assert state(drawn) == (RIGHT, "corrected")


def test_work_sent_back_to_somebody_who_is_then_left_out_goes_to_others(drawn, first, second):
    answer(first, OTHER)
    drawn.run("review/send-backs/", author=first.member_id, note="再看看")
    leave_out(drawn, first)
    assert offered(second, TEXT)["note"] == "再看看"


def test_a_sentence_that_everybody_has_met_is_shown_to_wait(drawn):
    skip(drawn, TEXT, "unsure")
    assert drawn.get("review/")["unreachable"] == 1
    assert TEXT in page(drawn, "review/unreachable/")
    rule(drawn, RIGHT)
    assert drawn.get("review/unreachable/")["results"] == []


@pytest.mark.parametrize(("given", "disputes"), [(RIGHT, 0), (OTHER, 1)])
def test_an_answer_after_a_ruling_never_replaces_an_adjudication(
    drawn, first, reviewer, given, disputes
):
    rule(reviewer, RIGHT)
    ruling(drawn, "新野是地名。")
    receipt = first.submit(offered(first, TEXT), spans(given))
    assert state(drawn) == (RIGHT, "adjudicated")
    assert (drawn.get("review/disputes/")["count"], receipt["counts"]) == (disputes, not disputes)
    assert first.get("my-feedback/")["results"] == []


def test_revising_an_adjudicated_sentence_asks_for_a_review(drawn, first, reviewer):
    held = answer(first, RIGHT)
    rule(reviewer, RIGHT)
    receipt = first.submit(held, spans(FULL))
    assert not receipt["counts"] and "reviewer" in receipt["message"]
    assert first.get("my-feedback/")["results"] == []
    assert [each["spans"] for each in review(reviewer, TEXT)["versions"]] == [
        spans(FULL),
        spans(RIGHT),
    ]
    rule(reviewer, RIGHT, reason="不是机构。")
    assert drawn.get("review/")["disputed"] == 0
    assert [row["reason"] for row in first.get("my-feedback/")["results"]] == ["不是机构。"]


@pytest.mark.parametrize(("given", "counting"), [(GUESS, RIGHT), (OTHER, OTHER)])
def test_a_fix_holds_unless_the_student_changed_that_very_name(drawn, first, given, counting):
    held = offered(first, TEXT)
    fix = drawn.post("fixes/", text="新野", action="tag", new_label="LOC")
    first.submit(held, spans(given))
    assert state(drawn) == (counting, "corrected")
    drawn.post(f"fixes/{fix['id']}/undo/")
    assert state(drawn) == (given, "corrected")


def test_a_student_who_saw_a_fix_can_vote_against_it(drawn, first):
    drawn.post("fixes/", text="新野", action="tag", new_label="LOC")
    first.submit(answer(first, GUESS), spans(GUESS))
    assert state(drawn) == (GUESS, "corrected")


def test_revising_another_name_keeps_the_fix(drawn, first):
    held = answer(first, GUESS)
    drawn.post("fixes/", text="新野", action="tag", new_label="LOC")
    first.submit(held, spans("[PER 孔明]在新野见了[ORG 甲乙会]。"))
    assert state(drawn) == (FULL, "corrected")


def test_a_fix_cuts_the_models_slips_and_spares_names(project):
    add(project, "[PER 孔明灯]是人名吗。", "[PER 孔明先生]到了。", role="seed")
    add(project, "[PER 孔明曰]：善。", "[ORG 孔明书院]开了。", "[PER 孔明先生]走了。")
    fix = {"text": "孔明", "action": "tag", "new_label": "PER"}
    longer = project.post("fixes/preview/", **fix)["longer_names"]
    assert {row["text"]: row["spared"] for row in longer} == {
        "孔明曰": False,
        "孔明书院": True,
        "孔明先生": True,
    }
    project.post("fixes/", **fix, spare=["孔明书院"])
    assert corpus(project) == [
        "[PER 孔明灯]是人名吗。", "[PER 孔明先生]到了。",
        "[PER 孔明]曰：善。", "[ORG 孔明书院]开了。", "[PER 孔明]先生走了。",
    ]  # fmt: skip


def test_a_fix_adds_its_reason_to_an_adjudications(drawn, first, reviewer):
    answer(first, GUESS)
    rule(reviewer, RIGHT, reason="漏了地名。")
    drawn.post("fixes/", text="甲乙会", action="tag", new_label="ORG", note="会是机构。")
    [change] = first.get("my-feedback/")["results"]
    assert (change["reviewer"], change["reason"]) == ("reviewer", "漏了地名。\n会是机构。")
    assert state(drawn) == (FULL, "adjudicated")


def test_a_second_ruling_reaches_a_student_who_holds_the_first(drawn, first):
    answer(first, GUESS)
    ruling(drawn, "第一条")
    assert "第一条" in offered(first, TEXT)["note"]
    ruling(drawn, "第二条", "孔明")
    assert all(words in offered(first, TEXT)["note"] for words in ("第一条", "第二条"))


def test_a_second_question_joins_the_first(drawn, first):
    path = f"assignments/{offered(first, TEXT)['id']}/questions/"
    for note in ("", "是人名吗？", "是人名吗？", "字也标吗？", ""):
        first.api.post(path, question_id="0-2", start=0, end=2, note=note)
    notes = [row["note"] for row in drawn.get("questions/")["results"]]
    assert sorted(notes) == sorted(["是人名吗？", "字也标吗？"])


def test_the_supervisor_learns_who_gets_no_check_items(drawn, first, second):
    drawn.api.patch(drawn.path, check_share=0.2)
    assert drawn.get("review/")["without_checks"] == [first.member_id, second.member_id]
    answer(first, GUESS)
    rule(drawn, RIGHT)
    assert drawn.get("review/")["without_checks"] == [first.member_id]
    assert all("get no check items" in page(drawn, path) for path in ("", "settings/"))


@pytest.fixture
def before_org(supervisor):
    project = supervisor.new_project(labels=["PER", "LOC"])
    add(project, GUESS)
    return project


def add_org(project):
    label = project.post("labels/", name="ORG")
    run_steps()
    return f"labels/{label['id']}/queue/"


def test_earlier_work_is_silent_about_a_later_label_until_it_is_asked(before_org, add_member):
    project, student = before_org, add_member("first", to=before_org)
    project.draw()
    held = offered(student, TEXT)
    queue = add_org(project)
    student.submit(held, spans(RIGHT))
    project.post("fixes/", text="甲乙会", action="tag", new_label="ORG")

    def learnt():
        [seed] = current_sets(Project.objects.get(pk=project.id)).seeds
        return len(seed.record.spans), seed.record.unchecked_labels

    assert learnt() == (2, {"ORG"})
    assert (project.export()[0]["unchecked_labels"], found(project, label="ORG")) == (
        ["ORG"],
        [FULL],
    )
    assert "before ORG was in use" in page(project, "labels/")
    assert project.run(queue) == {"sentences": 1}
    assert "No sentence" in refusal(project, "POST", queue)
    again = offered(student, TEXT)
    assert bare(again["spans"]) == spans(FULL) and "ORG" in again["note"]
    student.submit(again, spans(FULL))
    assert learnt() == (3, set())
    assert "unchecked_labels" not in project.export()[0]


def test_answers_before_and_after_a_new_label_agree_on_the_others(before_org, add_member):
    first, second = (add_member(name, to=before_org) for name in ("first", "second"))
    before_org.draw(overlap_share=1)
    answer(first, RIGHT)
    add_org(before_org)
    answer(second, FULL)
    assert state(before_org) == (FULL, "corrected")
    assert before_org.get("review/agreement/")["f"] == 1


def test_a_new_label_joins_an_adjudicated_test_sentence_without_a_models_help(
    before_org, add_member
):
    student = add_member("first", to=before_org)
    before_org.run("evaluation-sets/", purpose="test", characters=100, annotators=1)
    rule(before_org, RIGHT)
    before_org.run(add_org(before_org), sets=["test"])
    assert offered(student, TEXT)["spans"] == spans(RIGHT)
    assert student.submit(offered(student, TEXT), spans(FULL))["counts"]
    assert state(before_org) == (FULL, "adjudicated")


def test_the_exported_test_set_is_the_one_that_is_scored(project, first, second):
    texts = [f"孔明第{number}次到新野。" for number in range(3)]
    project.add(texts)
    project.run("evaluation-sets/", purpose="test", characters=1000, annotators=2)
    project.add(["孔明第０次到新野。", "别处无事。"], name="reprints.jsonl")
    answer(first, "[PER 孔明]第0次到新野。")
    answer(first, "[PER 孔明]第1次到[LOC 新野]。")
    answer(second, "[PER 孔明]第1次到新野。")
    archive = zipfile.ZipFile(
        io.BytesIO(project.api.download(project.run("exports/", format="huggingface")["url"]))
    )

    def split(name):
        return [json.loads(line)["text"] for line in archive.read(f"{name}.jsonl").splitlines()]

    assert (split("test"), split("machine_train")) == (texts[:2], ["别处无事。"])
    assert [row["text"] for row in project.export(sets=["held-back"])] == [
        texts[2],
        "孔明第０次到新野。",
    ]
    [scores] = [
        m["scores"]["test"] for m in project.get("models/")["results"] if m["name"] == "rules"
    ]
    assert (scores["sentences"], scores["gold"]) == (2, 3)


def test_a_confidence_filter_does_not_pass_a_sentence_because_nothing_was_found(project):
    add(project, RIGHT, role="seed")
    project.add(["北京下雨。", "阿猫在乙村。"])
    assert [row["text"] for row in project.export(min_confidence=0.5)] == [TEXT]


def test_a_pass_for_a_label_replaces_no_earlier_work(before_org, add_member):
    add(before_org, RIGHT, role="test")
    student = add_member("first", to=before_org)
    before_org.run(add_org(before_org))
    answer(student, "孔明在[LOC 新野]见了[ORG 甲乙会]。")
    assert state(before_org) == (RIGHT, "disputed")


def test_a_new_label_takes_in_a_students_shorter_name_and_falls_with_their_work(
    before_org, add_member
):
    first, second = (add_member(name, to=before_org) for name in ("first", "second"))
    before_org.draw()
    answer(first, "[PER 孔明]在[LOC 新野]见了[LOC 甲乙]会。")
    before_org.run(add_org(before_org))
    answer(second, FULL)
    assert state(before_org) == (FULL, "corrected")
    leave_out(before_org, first)
    assert state(before_org) == (GUESS, "machine-tagged")
    assert offered(second, TEXT)["note"] == ""


def test_a_dispute_is_not_queued_for_a_new_label(before_org, add_member):
    first, second = (add_member(name, to=before_org) for name in ("first", "second"))
    before_org.draw(overlap_share=1)
    answer(first, GUESS)
    answer(second, RIGHT)
    assert "No sentence" in refusal(before_org, "POST", add_org(before_org))


def test_a_file_with_only_the_new_label_adds_it_to_peoples_tags(before_org):
    before_org.draw()
    answer(before_org, RIGHT)
    add_org(before_org)
    only_org = record("孔明在新野见了[ORG 甲乙会]。") | {"unchecked_labels": ["PER", "LOC"]}
    before_org.add([only_org], role="seed")
    assert state(before_org) == (FULL, "corrected")
    assert "unchecked_labels" not in before_org.export()[0]


def test_a_drawn_seed_that_a_file_makes_a_test_sentence_comes_blind(drawn):
    waiting = {"provenance": {"tagged_by": "model", "set": "test"}}
    drawn.add([record(GUESS) | waiting], role="seed")
    assert (offered(drawn, TEXT)["blind"], offered(drawn, TEXT)["spans"]) == (True, [])


def test_a_second_blind_reading_is_not_turned_into_a_pass_for_a_label(before_org, add_member):
    first, second = (add_member(name, to=before_org) for name in ("first", "second"))
    before_org.run("evaluation-sets/", purpose="test", characters=100, annotators=2)
    answer(first, RIGHT)
    assert "No sentence" in refusal(before_org, "POST", add_org(before_org))
    assert offered(second, TEXT)["spans"] == []


def test_a_label_that_was_archived_while_the_sentence_waited_is_not_checked(drawn, first):
    held = offered(first, TEXT)
    [place] = [f"{drawn.path}labels/{x['id']}/" for x in drawn.get("labels/") if x["name"] == "LOC"]
    drawn.api.patch(place, archived=True)
    first.submit(held, spans(GUESS))
    drawn.api.patch(place, archived=False)
    assert drawn.export()[0]["unchecked_labels"] == ["LOC"]
