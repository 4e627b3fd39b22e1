import pytest

from annotator.annotation.models import Revision
from tests.platform.labels.support import (
    answer,
    exported,
    label_id,
    label_names,
    label_path,
    marked,
    merge,
    refusal,
    start_merge,
)
from tests.platform.support import listed_names, names_in, run_steps
from tests.support.sentences import record


@pytest.fixture
def project(supervisor):
    return supervisor.new_project(labels=["PER", "LOC", "GPE"], auto_train_characters=0)


def test_a_merge_holds_before_its_job_has_run_and_rewrites_no_work(project, first):
    project.add([record("[GPE 南京]有[LOC 钟山]")], role="seed")
    project.add([record("[GPE 北京]到了"), "甲乙丙丁"], "raw.jsonl")
    project.post("fixes/", text="甲乙", action="tag", new_label="GPE")
    project.post("patterns/", text="《…》", label="GPE")
    stored = list(Revision.objects.values())
    start_merge(project, "GPE", "LOC")

    assert label_names(project) == ["PER", "LOC"]
    assert len(project.get("search/?label=LOC")["results"]) == 4
    assert project.get("patterns/")[0]["label"] == "LOC"
    assert set(exported(project)) == {"[LOC 南京]有[LOC 钟山]", "[LOC 北京]到了", "[LOC 甲乙]丙丁"}
    assert listed_names(project) == names_in(project.export())
    assert list(Revision.objects.values()) == stored
    assert "[GPE" not in project.get("guideline/")["markdown"]


@pytest.mark.parametrize(("synonyms", "unchecked"), [(False, ["LOC"]), (True, [])])
def test_who_read_for_one_of_two_labels_has_not_read_for_both(project, first, synonyms, unchecked):
    project.add([record("[LOC 钟山]上有甲寺")], role="seed")
    project.post("labels/", name="FAC")
    project.add([record("[FAC 乙寺]在此")], "later.jsonl", role="seed")
    merge(project, "FAC", "LOC", synonyms=synonyms)
    rows = {row["text"]: row.get("unchecked_labels", []) for row in project.export()}
    assert rows == {"钟山上有甲寺": unchecked, "乙寺在此": []}
    if unchecked:
        assert project.run(f"labels/{label_id(project, 'LOC')}/queue/") == {"sentences": 1}
        answer(first, "[LOC 钟山]上有[LOC 甲寺]")
        assert exported(project)["[LOC 钟山]上有[LOC 甲寺]"] == []


def test_a_dispute_about_the_two_labels_ends(project, first, second):
    project.add(["去南京", "去北京"])
    project.draw(overlap_share=1)
    answer(first, "去[LOC 南京]", "去[LOC 北京]")
    answer(second, "去[GPE 南京]", "去[PER 北京]")
    assert project.get("review/disputes/")["count"] == 2
    merge(project, "GPE", "LOC")
    assert [row["text"] for row in project.get("review/disputes/")["results"]] == ["去北京"]
    agreement = project.get("review/agreement/")["labels"]
    assert set(agreement) == {"PER", "LOC"}
    assert agreement["LOC"]["f"] == pytest.approx(2 / 3, abs=0.01)


def test_two_spans_with_one_extent_become_one(project, first):
    project.api.patch(project.path, nested=True)
    project.add([record("[GPE [LOC 南京]]和[GPE [LOC 北京]市]")], role="seed")
    project.add([record("[GPE [LOC 上海]]到了")], "raw.jsonl")
    project.draw()
    [work] = first.take()
    merge(project, "GPE", "LOC")

    assert exported(project) == {"[LOC 南京]和[LOC [LOC 北京]市]": [], "[LOC 上海]到了": []}
    assert len(project.get("search/?label=LOC")["results"]) == 4
    assert project.get(f"labels/{label_id(project, 'LOC')}/usage/")["names"][0]["count"] == 1
    assert [marked(row) for row in first.take()] == ["[LOC 上海]到了"]
    assert first.submit(work, work["spans"], naming=work["naming"])["counts"]


def test_an_entity_that_stood_under_both_labels_becomes_one(project):
    project.add([record("[GPE 南京]和[LOC 南京]")], role="seed")
    for label, ref in (("LOC", "a"), ("GPE", "b")):
        project.post("entities/", name="南京", label=label, aliases=[label])
        project.post("entities/", name="江南", label=label, ref=ref)
    merge(project, "GPE", "LOC")
    assert [span["entity"] for span in project.export()[0]["spans"]] == ["南京", "南京"]
    assert sorted(e["name"] for e in project.get("entities/")["results"]) == [
        "南京",
        "江南",
        "江南",
    ]


def test_lists_and_rules_give_the_label_that_stays(project, first):
    project.api.ok(
        "POST", project.path + "word-lists/", {"label": "GPE"}, file=("a.txt", "青石渡".encode())
    )
    project.post("labels/", name="Anything")
    merge(project, "GPE", "LOC")
    merge(project, "LOC", "Anything")
    project.add(["他从青石渡去了南京市。"])
    project.draw()
    assert marked(first.take()[0]) == "他从[Anything 青石渡]去了[Anything 南京市]。"


def test_what_a_merge_refuses(project):
    path = label_path(project, "GPE") + "merge/"
    assert "another label" in refusal(project, "POST", path, into=label_id(project, "GPE"))
    assert "no label" in refusal(project, "POST", path, into=10**9)
    project.api.patch(label_path(project, "PER"), archived=True)
    assert "archived" in refusal(project, "POST", path, into=label_id(project, "PER"))
    start_merge(project, "PER", "LOC")
    assert "Wait" in refusal(project, "POST", path, into=label_id(project, "LOC"))
    run_steps()
    merge(project, "GPE", "LOC")
    assert project.api.call("POST", path, {"into": label_id(project, "LOC")}).status_code == 404
