import pytest

from annotator.annotation.jobs import select_again
from annotator.annotation.models import Assignment, Item
from annotator.projects.models import Project
from models_engine.scoring.intervals import score_with_intervals
from models_engine.text.spans import Span
from tests.platform.documents.support import correct_all, give, ids_of, sentences, story
from tests.platform.support import run_steps

STORIES = {name: story(name) for name in "甲乙丙丁"}


@pytest.fixture
def stories(project):
    project.add(list(STORIES.values()))


def text_of(names):
    return sentences(*map(STORIES.get, names))


def test_each_student_gets_their_documents_in_order(project, stories, first, second):
    assert give(project, "丙甲", first) == {
        "batch": 1, "sentences": 12, "characters": len("".join(text_of("甲丙"))), "held_back": 0,
    }  # fmt: skip
    give(project, "乙", second)
    assert project.take() == []
    assert correct_all(second) == text_of("乙")
    assert correct_all(first) == text_of("甲丙")
    assert give(project, "甲", second)["sentences"] == 0
    assert [batch["set_characters"] > 0 for batch in project.get("progress/")["batches"]] == [1, 1]


def test_the_text_around_a_sentence_goes_on_across_parts(project, monkeypatch):
    monkeypatch.setattr("annotator.corpus.assembly.LONGEST_PART", 20)
    lines = text_of("甲")
    project.add("\n".join(lines).encode(), "甲.txt")
    give(project, ["甲.txt"])
    assert [(row["before"], row["text"], row["after"]) for row in project.take()] == [
        (lines[max(at - 2, 0) : at], lines[at], lines[at + 1 : at + 3]) for at in range(6)
    ]


@pytest.mark.parametrize("strategy", ["random", "selected"])
def test_sentences_that_were_drawn_already_come_in_their_place(project, stories, first, strategy):
    project.draw(200, strategy=strategy, overlap_share=0)
    give(project, "乙丙", first)
    select_again(project=Project.objects.get(pk=project.id))
    run_steps()
    assert correct_all(first, 12) == text_of("乙丙")
    answered = Item.objects.exclude(current=None)
    assert set(answered.values_list("batch__strategy", "blind")) == {("documents", False)}


def test_dev_and_test_text_stays_in_its_set(project, stories, first):
    secret = text_of("甲")[2]
    project.add([{"text": secret, "spans": []}], role="test")
    assert give(project, "甲", first)["held_back"] == 1
    assert correct_all(first) == [text for text in text_of("甲") if text != secret]


def test_a_removed_students_document_goes_to_the_others_after_their_own(
    project, stories, first, second
):
    give(project, "甲", first)
    give(project, "乙", second)
    correct_all(first, 2)
    first.take(2)
    project.api.patch(f"{project.path}members/{first.member_id}/", active=False)
    assert project.get("documents/")["results"][0]["member"] is None
    assert correct_all(second) == text_of("乙") + text_of("甲")[2:]
    body = {"documents": [ids_of(project)["丙"]], "member": first.member_id}
    assert project.api.call("POST", f"{project.path}seed-sets/", body).status_code == 400


def test_a_document_can_pass_to_another_student(project, stories, first, second):
    give(project, "甲", first)
    correct_all(first, 2)
    first.take(2)
    assert give(project, "甲", second)["batch"] is None
    assert first.take() == []
    assert correct_all(second) == text_of("甲")[2:]


def test_second_readers_get_the_shared_sentences(project, stories, first, second):
    give(project, "甲", first, overlap_share=1)
    assert sorted(correct_all(second)) == sorted(text_of("甲"))
    assert correct_all(first) == text_of("甲")
    assert project.take() == []


def test_no_check_item_breaks_into_a_document(project, stories, first):
    project.api.patch(project.path, check_share=0.5)
    give(project, "丁")
    for sentence in Item.objects.values_list("sentence", flat=True):
        project.api.put(f"{project.path}review/sentences/{sentence}/", spans=[], base_revision=None)
    give(project, "甲乙丙", first)
    assert correct_all(first) == text_of("甲乙丙")
    assert not Assignment.objects.filter(is_check=True).exists()


def test_a_cancelled_job_leaves_the_queue_as_it_was(project, stories, first):
    job = project.post("seed-sets/", documents=[ids_of(project)["甲"]], member=first.member_id)
    project.api.post(f"jobs/{job['id']}/cancel/")
    run_steps()
    assert (first.take(), Item.objects.count()) == ([], 0)


def test_scores_within_read_documents_give_no_estimate_and_no_advice(project, monkeypatch):
    monkeypatch.setattr("models_engine.method.held_out.FEWEST_UNREAD_CHARACTERS", 100)
    project.api.patch(project.path, auto_train_characters=0)
    project.add([story("甲", 140), story("乙", 40), story("丙", 15, hero="李四")])
    give(project, "甲")
    assert not Item.objects.filter(blind=True).exists()
    correct_all(project)
    project.run("training-runs/", engines=["trigram"])
    outlook = project.get("outlook/")
    assert (outlook["on"], outlook["on_read_documents"]) == ("held-out", True)
    assert (outlook["accuracy"], outlook["stop"], outlook["target"]) == (None, False, None)

    project.run("evaluation-sets/", purpose="test", characters=150, by_documents=True)
    assert correct_all(project) == sentences(story("丙", 15, hero="李四"))
    run_steps()
    outlook = project.get("outlook/")
    assert (outlook["on"], outlook["on_read_documents"]) == ("test", False)
    assert outlook["accuracy"]["sentences"] == 15


def test_sets_drawn_by_documents_share_none_with_the_seeds(project, stories):
    project.draw(overlap_share=0, strategy="random")
    seen = correct_all(project, 1)[0][0]
    for purpose in ("test", "dev"):
        project.run("evaluation-sets/", purpose=purpose, characters=60, by_documents=True)
    correct_all(project)
    sets = {(row["document"], row["provenance"]["set"]) for row in project.export()}
    assert sorted(name for _, name in sets) == ["dev", "seed", "seed", "test"]
    assert (seen, "seed") in sets
    job = project.post("evaluation-sets/", purpose="test", characters=60, by_documents=True)
    assert "No document" in project.api.wait(job)["error"]


def test_sentences_that_were_drawn_together_have_a_wider_interval():
    gold = [[Span(0, 1, "PER")]] * 200
    predicted = gold[:100] + [[]] * 100

    def width(groups):
        low, high = score_with_intervals(gold, predicted, groups)["interval"]
        return high - low

    assert width([row // 50 for row in range(200)]) > 3 * width(())
    assert width([0] * 200) == width(range(200)) == width(())
