import pytest

from annotator.projects import naming
from annotator.projects.models import Project
from annotator.relabelling.splitting import SplitLabel
from annotator.training.sets import current_sets
from tests.platform.labels.support import (
    answer,
    exported,
    label_id,
    label_path,
    marked,
    merge,
    refusal,
    split,
    start_split,
)
from tests.platform.support import listed_names, names_in, run_steps
from tests.support.sentences import record

SEEDS = ["[PER 甲一]来了", "去[LOC 乙寺]", "去[LOC 丙山]", "[LOC 乙寺]在[LOC 丁村]"]
BOTH = ["FAC", "LOC"]


@pytest.fixture
def project(project):
    project.api.patch(project.path, auto_train_characters=0)
    project.add(map(record, SEEDS), role="seed")
    return project


def taught(project):
    row = Project.objects.get(pk=project.id)
    with naming.using(row.naming):
        seeds = [seed.record for seed in current_sets(row).seeds]
    return {r.text: ([s.label for s in r.spans], sorted(r.unchecked_labels)) for r in seeds}


def test_the_sentences_with_the_label_go_before_people_and_teach_nothing_of_it(project, first):
    usage = project.get(f"labels/{label_id(project, 'LOC')}/usage/")
    assert (usage["sentences"], usage["names"][0]) == (3, {"text": "乙寺", "count": 2})
    job = start_split(project, "LOC", "FAC")
    assert taught(project)["去乙寺"] == ([], BOTH)
    assert project.api.finish(job) == {"sentences": 3, "sorted": 0, "queued": 3, "left": 0}
    assert taught(project)["甲一来了"] == (["PER"], [])
    assert taught(project)["去丙山"] == ([], BOTH)

    work = first.take()
    assert sorted(map(marked, work)) == sorted(SEEDS[1:])
    assert all("FAC was split off LOC" in row["note"] for row in work)
    answer(first, "去[FAC 乙寺]", "去[LOC 丙山]")
    assert exported(project) == {SEEDS[0]: [], "去[FAC 乙寺]": [], SEEDS[2]: [], SEEDS[3]: BOTH}


def test_names_that_the_supervisor_sorts_need_no_student(project, first):
    project.add(["远望乙寺"], "raw.jsonl")
    project.post("fixes/", text="乙寺", action="tag", new_label="LOC")
    project.post("entities/", name="乙寺", label="LOC")
    result = split(project, "LOC", "FAC", moved=["乙寺"], kept=["丙山"])

    assert result == {"sentences": 3, "sorted": 2, "queued": 1, "left": 0}
    assert exported(project) == {
        SEEDS[0]: [], "去[FAC 乙寺]": [], SEEDS[2]: [], "[FAC 乙寺]在[LOC 丁村]": BOTH,
        "远望[FAC 乙寺]": [],
    }  # fmt: skip
    assert project.export()[1]["spans"][0]["entity"] == "乙寺"
    assert listed_names(project) == names_in(project.export())
    assert [marked(row) for row in first.take()] == ["[FAC 乙寺]在[LOC 丁村]"]

    fix = project.get("fixes/")["results"][0]
    assert fix["summary"]["occurrences"]["changed"] == 2
    project.post(f"fixes/{fix['id']}/undo/")
    assert exported(project)[SEEDS[1]] == BOTH


def test_without_queueing_the_sentences_can_be_queued_later(project, first):
    assert split(project, "LOC", "FAC", queue=False)["left"] == 3
    assert not first.take()
    assert project.run(f"labels/{label_id(project, 'LOC')}/queue/") == {"sentences": 3}
    assert "has changed" in first.take()[0]["note"]


def test_an_answer_from_before_the_split_does_not_check_the_two_labels(project, first):
    project.add(["去戊寺"], "raw.jsonl")
    project.draw()
    [work] = first.take()
    split(project, "LOC", "FAC", queue=False)
    first.submit(work, record("去[LOC 戊寺]")["spans"], naming=work["naming"])
    assert exported(project)["去[LOC 戊寺]"] == BOTH


def test_a_dispute_about_the_label_is_not_won_by_the_one_who_saw_no_name(project, first, second):
    project.add(["去戊寺"], "raw.jsonl")
    project.draw(overlap_share=1)
    answer(first, "去戊寺")
    answer(second, "去[LOC 戊寺]")
    assert split(project, "LOC", "FAC", kept=["乙寺", "丙山", "丁村"])["queued"] == 1
    assert exported(project)["去[LOC 戊寺]"] == BOTH


def test_a_label_that_was_added_to_earlier_work_stays_there_when_it_is_split(project, first):
    project.post("labels/", name="OFI")
    project.run(f"labels/{label_id(project, 'OFI')}/queue/")
    answer(first, "[PER 甲一][OFI 来了]")
    split(project, "OFI", "RANK", queue=False)
    assert exported(project)["[PER 甲一][OFI 来了]"] == ["OFI", "RANK"]
    assert not project.get("review/disputes/")["count"]


def test_merging_the_halves_again_undoes_the_split(project, first):
    split(project, "LOC", "FAC")
    merge(project, "FAC", "LOC")
    assert exported(project) == {sentence: [] for sentence in SEEDS}
    assert not first.take()


def test_a_job_that_starts_again_does_nothing_twice(project, monkeypatch):
    job = start_split(project, "LOC", "FAC", moved=["乙寺"])
    start = SplitLabel.start
    monkeypatch.setattr(SplitLabel, "start", lambda self: start(self) and start(self))
    assert project.api.finish(job) == {"sentences": 3, "sorted": 1, "queued": 2, "left": 0}
    assert Project.objects.get(pk=project.id).fixes.get().revisions.count() == 2


def test_what_a_split_refuses(project):
    path = label_path(project, "LOC") + "split/"
    assert "already has" in refusal(project, "POST", path, name="PER")
    assert "both" in refusal(project, "POST", path, name="FAC", moved=["乙寺"], kept=["乙寺"])
    run_steps()
    assert exported(project) == {sentence: [] for sentence in SEEDS}
