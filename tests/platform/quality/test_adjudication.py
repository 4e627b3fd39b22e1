import pytest

from annotator.annotation.models import Purpose
from annotator.annotation.selectors import labelled_sentences
from annotator.projects.models import Project
from tests.platform.quality.support import (
    answer,
    id_of,
    offered,
    page,
    refusal,
    review,
    rule,
    rule_on,
    skip,
    spans,
)
from tests.support.sentences import demo_sentences, record

TEXT = "王明住在南京市。"
LONG, SHORT = "[PER 王明]住在[LOC 南京市]。", "[PER 王明]住在[LOC 南京]市。"


@pytest.fixture
def disputed(project, first, second):
    project.add([TEXT])
    project.draw(overlap_share=1)
    return answer(first, LONG), answer(second, SHORT)


def seeds(project):
    return labelled_sentences(Project.objects.get(pk=project.id), Purpose.SEED)


def test_a_disagreement_trains_nothing_until_a_reviewer_rules(project, disputed, reviewer):
    assert not seeds(project)
    assert [row["text"] for row in reviewer.get("review/disputes/")["results"]] == [TEXT]
    case = review(reviewer, TEXT)
    assert [version["author"] for version in case["versions"]] == ["first", "second"]
    assert [(d["start"], d["end"]) for d in case["differences"]] == [(4, 7)]
    rule(reviewer, SHORT)
    assert len(seeds(project)) == 1
    assert reviewer.get("review/")["disputed"] == 0
    assert project.export()[0]["spans"] == spans(SHORT)


def test_the_slower_of_two_reviewers_overwrites_nothing(project, disputed, reviewer):
    case = review(reviewer, TEXT)
    stored = rule_on(reviewer, case, spans(LONG))
    assert rule_on(reviewer, case, spans(LONG)) == stored, "a retry stores nothing"
    assert rule_on(project, case, spans(SHORT))["conflict"]
    now = review(project, TEXT)
    assert now["spans"] == spans(LONG)
    assert now["history"][-1]["spans"] == spans(SHORT)
    assert not rule_on(project, now, spans(SHORT))["conflict"]


def test_a_ruling_needs_a_base_and_valid_spans(disputed, reviewer):
    path = f"review/sentences/{id_of(TEXT)}/"
    assert "base_revision" in refusal(reviewer, "PUT", path, spans=[])
    outside = [{"start": 5, "end": 50, "label": "LOC"}]
    assert "does not fit" in refusal(reviewer, "PUT", path, spans=outside, base_revision=None)


def test_only_the_overruled_student_sees_the_change_and_its_reason(
    disputed, first, second, reviewer
):
    rule(reviewer, LONG, reason="市 belongs to <the> name")
    assert first.get("my-feedback/")["results"] == []
    [change] = second.get("my-feedback/")["results"]
    assert (change["own_spans"], change["spans"]) == (spans(SHORT), spans(LONG))
    assert "my-work/feedback/" in page(second, "my-work/")
    assert "市 belongs to &lt;the&gt; name" in page(second, "my-work/feedback/")


def test_students_learn_nothing_of_a_test_sentences_answer(project, first, second, reviewer):
    project.add([TEXT])
    project.run("evaluation-sets/", purpose="test", characters=100)
    answer(first, LONG), answer(second, SHORT)
    assert reviewer.get("review/disputes/?set=test")["count"] == 1
    assert review(reviewer, TEXT)["candidates"] == []
    rule(reviewer, LONG)
    assert second.get("my-feedback/")["results"] == []
    path = f"review/sentences/{id_of(TEXT)}/"
    assert "Rule on it" in refusal(reviewer, "POST", path + "return/")
    assert second.api.call("GET", second.path + path).status_code == 403


def test_another_projects_sentence_does_not_exist(disputed, supervisor):
    other = supervisor.new_project()
    assert supervisor.call("GET", f"{other.path}review/sentences/{id_of(TEXT)}/").status_code == 404


def test_a_sentence_in_no_set_becomes_a_seed_when_ruled_on(project, reviewer):
    project.add([TEXT, "今天下雨。"])
    assert review(reviewer, TEXT)["status"] is None
    rule(reviewer, LONG)
    rule(reviewer, "今天下雨。")
    assert [seed.batch for seed in seeds(project)] == [1, 1]


def test_agreement_is_by_label_and_pair_and_ignores_copying_the_ruling(
    project, disputed, second, reviewer
):
    rule(reviewer, LONG)
    second.submit(disputed[1], spans(LONG))
    report = reviewer.get("review/agreement/")
    assert (report["f"], report["sentences"]) == (0.5, 1)
    assert {label: row["f"] for label, row in report["labels"].items()} == {"LOC": 0, "PER": 1}
    assert [member["name"] for member in report["pairs"][0]["members"]] == ["first", "second"]
    assert 0 < report["alpha"] == report["pairs"][0]["alpha"] < 1
    assert reviewer.get("review/agreement/?set=dev")["pairs"] == []
    project.api.patch(f"{project.path}members/{second.member_id}/", left_out=True)
    assert reviewer.get("review/agreement/")["f"] is None


def test_a_flag_waits_until_it_is_dealt_with(project, first, second, reviewer):
    texts = ["甲说了话。", "乙说了话。", "丙说了话。", "丁说了话。"]
    project.add(texts)
    project.draw()
    for text in texts[:3]:
        skip(first, text, "unreadable")
    skip(first, texts[3], "unsure")
    flags = {flag["text"]: flag for flag in reviewer.get("review/flags/")["results"]}
    assert set(flags) == set(texts[:3])
    assert texts[0] in page(reviewer, "review/flags/")
    rule(reviewer, texts[0])
    reviewer.post(f"review/sentences/{id_of(texts[1])}/return/", note="It is readable.")
    reviewer.api.delete(f"{reviewer.path}review/flags/{flags[texts[2]]['id']}/")
    assert reviewer.get("review/")["flagged"] == 0
    assert reviewer.get("review/flags/?all=true")["count"] == 4
    assert offered(second, texts[1])["note"] == "It is readable."


def test_only_unconfirmed_work_is_sent_back(project, first, second, reviewer):
    project.add([TEXT, "今天下雨。"])
    project.draw()
    answer(first, SHORT), answer(first, "今天下雨。")
    rule(reviewer, "今天下雨。")
    terms = {"author": first.member_id, "reader": second.member_id, "note": "Mind 市"}
    assert reviewer.run("review/send-backs/", **terms, since="2999-01-01") == {"sentences": 0}
    assert reviewer.run("review/send-backs/", **terms) == {"sentences": 1}
    assert first.take() == []
    [again] = second.take()
    assert (again["spans"], again["note"]) == (spans(SHORT), "Mind 市")
    second.submit(again, spans(LONG))
    assert review(reviewer, TEXT)["spans"] == spans(LONG)


def test_the_report_finds_a_mistyped_name_both_ways(project, reviewer):
    people = [f"[PER {family}{given}]" for family in "王李张刘陈" for given in "明华"]
    places = ["南京", "上海", "北京", "天津", "杭州", "广州"]
    right = [
        f"{person}{verb}[LOC {place}]。"
        for person in people
        for place in places
        for verb in ("住在", "去了", "来到")
    ]
    wrong = "[PER 赵明]住在[PER 南京]。"
    project.add(map(record, [*right, wrong]), role="seed")
    assert reviewer.run("review/consistency/")["folds"] == 5
    [string] = reviewer.get("review/consistency/strings/")["results"]
    assert [(way["label"], way["count"]) for way in string["ways"]] == [("LOC", 30), ("PER", 1)]
    [doubt] = reviewer.get("review/consistency/doubts/")["results"]
    assert doubt["sentence"] == string["ways"][1]["examples"][0]["sentence"]
    assert doubt["preferred"]["spans"][0]["label"] == "LOC"
    assert "赵明" in page(reviewer, "names/?order=disagreements")
    assert "赵明" in page(reviewer, "review/doubts/")
    rule(reviewer, wrong)
    assert reviewer.get("review/consistency/doubts/")["count"] == 0


def test_few_seeds_are_compared_but_not_judged_by_a_model(project, reviewer):
    assert "No sentence" in reviewer.api.wait(reviewer.post("review/consistency/"))["error"]
    project.add(demo_sentences()[:20], role="seed")
    assert reviewer.run("review/consistency/")["folds"] == 0
