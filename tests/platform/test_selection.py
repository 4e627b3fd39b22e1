import pytest
from django.conf import settings

from annotator.annotation.jobs import select_again
from annotator.annotation.models import Item, Vacancy
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.tagging.taggers import trained_tagger
from models_engine.method import selection
from models_engine.method.held_out import is_held_out
from tests.platform.support import run_steps
from tests.support.sentences import demo_sentences, unlabelled

SENTENCES = demo_sentences()
SEEDS, CORPUS = SENTENCES[0::3], SENTENCES[1::3] + SENTENCES[2::3]


@pytest.fixture
def corpus(project):
    project.add(unlabelled(CORPUS))
    return project


def queue():
    return list(
        Vacancy.objects.order_by("priority", "id").values_list("item__sentence__text", flat=True)
    )


def train(project):
    project.api.patch(project.path, live_policy="trigram")
    project.run("training-runs/", engines=["trigram"])


def batches(project):
    return [row for row in project.get("progress/")["batches"] if row["strategy"] != "import"]


def another_round(project):
    select_again(project=Project.objects.get(pk=project.id))


def test_by_default_a_draw_takes_what_the_live_model_is_unsure_of(corpus):
    corpus.add(SEEDS, role="seed")
    train(corpus)

    tagger = trained_tagger(ModelVersion.objects.get().path)

    def doubt_for_a_character(texts):
        offers = selection.assess(tagger, [selection.Offer(0, text, "") for text in texts])
        return sum(sum(offer.doubts.values()) for offer in offers) / len("".join(texts))

    corpus.draw(500)
    usual = doubt_for_a_character([row["text"] for row in CORPUS])
    assert doubt_for_a_character(queue()) > 1.5 * usual > 0
    corpus.draw(500, strategy="random")
    assert [batch["strategy"] for batch in batches(corpus)] == ["selected", "random"]
    assert not list(settings.HOME.glob("work/*"))


def test_a_draw_larger_than_a_round_is_all_handed_out_with_no_training(corpus, monkeypatch):
    monkeypatch.setattr(selection, "ROUND_CHARACTERS", 300)
    monkeypatch.setattr("annotator.workflows.desk.SENTENCES_BETWEEN_SELECTIONS", 7)
    corpus.draw(1500)
    texts = []
    while work := corpus.take(5):
        for row in work:
            texts.append(row["text"])
            corpus.submit(row, [])
        run_steps()
    assert 1500 <= sum(map(len, texts)) < 1600
    assert len(set(texts)) == len(texts)
    assert any(job.result["new"] for job in Job.objects.filter(kind="replace"))


def test_a_better_model_chooses_again_only_what_nobody_was_shown(corpus):
    corpus.draw(800)
    corpus.draw(400, strategy="random")
    held, before = corpus.take(5), queue()
    at_random = set(Item.objects.filter(batch__strategy="random").values_list("sentence__text"))
    corpus.add(SEEDS, role="seed")
    train(corpus)

    after = queue()
    assert [row["id"] for row in corpus.take(5)] == [row["id"] for row in held]
    assert after[:5] == before[:5]
    assert set(after[5:10]) - set(before)
    assert {(text,) for text in after[15:]} >= at_random
    assert 800 <= batches(corpus)[0]["characters"] < 900


def test_a_sentence_taken_or_drawn_for_the_test_set_during_a_round_stays_where_it_is(corpus):
    corpus.draw(1000, overlap_share=1)
    another_round(corpus)
    while not Job.objects.filter(kind="select", steps__name="choose_from_pool").exists():
        run_steps(most=1)
    corpus.post("evaluation-sets/", purpose="test", characters=2000, annotators=2)
    held = corpus.take(5)
    run_steps()
    assert {job.state for job in Job.objects.all()} == {"succeeded"}
    assert corpus.take(5) == held
    seed, test = sorted(batches(corpus), key=lambda batch: batch["purpose"])
    assert 1000 <= seed["characters"] < 1100
    assert test["characters"] >= 2000
    assert len(queue()) == 2 * Item.objects.count()


def test_copies_of_test_text_are_never_selected(project):
    project.add(["张伟在２００３年去了南京。", "李娜去了广州。"])
    project.add([{"text": "張偉在2003年去了南京。", "spans": []}], role="test")
    project.draw()
    another_round(project)
    run_steps()
    assert queue() == ["李娜去了广州。"]


def test_held_out_scores_of_selected_seeds_are_said_to_be_hard(corpus):
    def warns():
        page = corpus.api.call("GET", f"/projects/{corpus.id}/models/").content.decode()
        return "selected for being hard" in page

    corpus.add(SEEDS, role="seed")
    train(corpus)
    corpus.draw()
    assert not warns()
    corpus.submit(next(row for row in corpus.take(100) if is_held_out(row["text"])), [])
    assert warns()


def test_an_unknown_strategy_is_refused(corpus):
    body = {"characters": 10, "strategy": "best"}
    assert corpus.api.call("POST", corpus.path + "seed-sets/", body).status_code == 400


@pytest.mark.parametrize("strategy", ["selected", "random"])
@pytest.mark.parametrize("has_dev_set", [False, True])
def test_without_a_dev_set_the_held_out_share_comes_without_highlights_until_it_is_enough(
    project, monkeypatch, strategy, has_dev_set
):
    monkeypatch.setattr("models_engine.method.held_out.FEWEST_UNREAD_CHARACTERS", 1_000)
    monkeypatch.setattr("models_engine.method.held_out.MOST_BLIND_CHARACTERS", 150)
    project.add(unlabelled(demo_sentences()))
    if has_dev_set:
        project.run("evaluation-sets/", purpose="dev", blind=False)
    project.draw(5000, strategy=strategy)
    select_again(project=Project.objects.get())
    run_steps()
    work = project.take(500)
    blind = [row for row in work if row["blind"]]
    held_out = [row for row in work if is_held_out(row["text"])]
    assert blind == held_out[: len(blind)] != held_out
    assert not any(row["spans"] for row in blind)
    assert (150 <= sum(len(row["text"]) for row in blind) < 220) != has_dev_set


def test_nothing_is_read_blind_where_people_will_read_nearly_everything(project, monkeypatch):
    monkeypatch.setattr("models_engine.method.held_out.FEWEST_UNREAD_CHARACTERS", 1_000)
    project.add(unlabelled(demo_sentences()))
    project.draw()
    work = project.take(500)
    assert any(is_held_out(row["text"]) for row in work)
    assert not any(row["blind"] for row in work)
