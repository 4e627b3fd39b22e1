import shutil
from datetime import timedelta

import pytest
from django.conf import settings
from django.test import TestCase
from django.utils import timezone

from annotator.annotation.models import Vacancy
from annotator.jobs import runner
from annotator.jobs.kinds import RunningStep
from annotator.jobs.models import Job, Worker
from annotator.tagging import taggers
from annotator.tagging.models import ModelVersion
from tests.platform.support import run_steps
from tests.support.encoders import invented_sentences
from tests.support.sentences import bare, unlabelled

ALL = invented_sentences(520)
SEEDS, DEV, CORPUS, LATER = ALL[:150], ALL[150:200], ALL[200:440], ALL[440:]
ANSWERS = {row["text"]: row["spans"] for row in ALL}


@pytest.fixture(autouse=True)
def small_rounds(monkeypatch):
    monkeypatch.setattr("annotator.neural.services.FIRST_ROUND_CHARACTERS", 1_000)
    monkeypatch.setattr("annotator.training.services.ENGINES", ("trigram",))


@pytest.fixture
def seeded(project, tiny_encoder):
    Worker.objects.create(name="w", queue="neural", seen_at=timezone.now() + timedelta(days=1))
    project.api.patch(project.path + "neural/", encoder=str(tiny_encoder))
    project.add(unlabelled(CORPUS))
    project.add(SEEDS, role="seed")
    project.add(DEV, role="dev")
    return project


def run_until(done):
    for _ in range(200):
        if done():
            return
        run_steps(1, slow=True)
    raise AssertionError(list(Job.objects.values_list("kind", "state", "error")))


def go_live(project):
    """Up to the moment when the first neural version is live, and has tagged nothing."""
    project.run("training-runs/")
    run_until(lambda: project.get("neural/")["live"])
    project.api.post(f"jobs/{Job.objects.get(kind='neural-tagging').pk}/cancel/")
    run_steps()


def sources(project):
    return {row["provenance"]["source"] for row in project.export(tagged_by="model")}


def newest_version():
    return ModelVersion.objects.first()


def forbid_the_encoder(monkeypatch):
    taggers._trained.cache_clear()
    monkeypatch.setattr("models_engine.neural.extra.is_installed", lambda: False)


def test_a_training_is_followed_by_a_whole_round_that_it_does_not_wait_for(seeded, monkeypatch):
    assert seeded.run("training-runs/")["live"] == "trigram-v1"
    waiting = Job.objects.get(kind="neural-training")
    seeded.add(unlabelled(LATER))
    assert seeded.run("training-runs/")["models"][0]["name"] == "trigram-v2"
    assert seeded.api.get(f"jobs/{waiting.pk}/")["state"] == "running"

    run_steps(slow=True)
    assert not Job.objects.exclude(state="succeeded").exists()
    table = {row["name"]: row for row in seeded.get("models/")["results"]}
    assert table["neural-v3"]["scores"]["dev"]["f"] > table["trigram-v2"]["scores"]["dev"]["f"]
    assert table["neural-v3"]["live"]
    assert table["trigram-v4"]["details"]["teachers"] == ["neural-v3"]
    assert table["trigram-v4"]["details"]["settings"]["taught"]["sentences"] == len(CORPUS + LATER)
    tagged = seeded.export(tagged_by="model")
    assert {row["provenance"]["source"] for row in tagged} == {"neural-v3"}
    assert sum(bare(row["spans"]) == ANSWERS[row["text"]] for row in tagged) > 0.9 * len(tagged)
    assert not list(settings.HOME.glob("work/*"))
    hits = seeded.get("search/?label=ORG&source=model")["results"]
    assert any(hit["text"].startswith("股票") for hit in hits)
    assert all(bare(hit["spans"]) in [bare(row["spans"]) for row in tagged] for hit in hits)

    # From here on no process has the extra, and there is new dev text and new corpus text.
    forbid_the_encoder(monkeypatch)
    seeded.add(CORPUS[:5], role="dev", name="more.jsonl")
    seeded.add(["这是后来加的一句话。"])
    live = seeded.run("training-runs/")["live"]
    assert newest_version().details["settings"]["taught"]["sentences"] == len(CORPUS + LATER) - 5
    assert sources(seeded) == {"neural-v3", live}
    assert seeded.post("tag/", text="王伟昨天去了青云山。")["model"] == live
    [neural] = [row for row in seeded.get("models/")["results"] if row["name"] == "neural-v3"]
    assert neural["scores"]["dev"]["partial"]


def test_students_get_neural_highlights_and_hints_while_the_next_version_trains(
    seeded, add_member, monkeypatch
):
    go_live(seeded)
    seeded.add(LATER, role="seed")
    run_steps(slow=True)
    job = seeded.post("neural/rounds/")
    run_steps()
    training, drawn = runner.claim("neural"), []

    def draw_part_way(step, progress):
        if step is training and progress > 0.3 and not drawn:
            drawn.append(seeded.draw(500, strategy="random"))
            run_steps()

    with monkeypatch.context() as patch, TestCase.captureOnCommitCallbacks(execute=True):
        patch.setattr(RunningStep, "report", draw_part_way)
        runner.run(training)
    assert list(settings.HOME.glob("work/**/checkpoint.safetensors"))
    run_until(Job.objects.filter(kind="neural-highlights", state="succeeded").exists)
    assert ModelVersion.objects.filter(engine="neural").count() == 1

    with monkeypatch.context() as patch:
        forbid_the_encoder(patch)
        patch.setattr("annotator.annotation.hints.tagger_of", None)
        work = add_member("student").take(100)
    assert len(work) == drawn[0]["sentences"]
    assert sum(bare(row["spans"]) == ANSWERS[row["text"]] for row in work) > 0.85 * len(work)
    assert all(row["word_ends"][-1] == len(row["label_scores"]["PER"]) for row in work)
    by_neural = {
        row["text"] for row in seeded.export() if row["provenance"]["source"] == "neural-v2"
    }
    assert by_neural == {row["text"] for row in work}

    run_until(Job.objects.filter(pk=job["id"], state="succeeded").exists)
    assert newest_version().details["continued"] == 0


def test_retagging_takes_the_most_doubtful_sentences_and_keeps_to_its_time(seeded, monkeypatch):
    from models_engine.method.teaching import doubts_of

    go_live(seeded)
    version = newest_version()
    version.details["characters_per_second"] = 30
    version.save()
    clock = iter(range(0, 10**6, 10))  # Each step takes ten seconds.
    monkeypatch.setattr("annotator.slow.tagging.perf_counter", lambda: next(clock))
    estimate = seeded.get("neural/?minutes=1")["estimate"]
    assert estimate["measured"]
    assert estimate["characters"] < estimate["characters_per_minute"] == 1800
    job = seeded.post("neural/retaggings/", minutes=1)
    run_steps(slow=True)
    result = seeded.api.finish(job)
    assert result["seconds"] == 60
    assert 1800 <= result["characters"] == seeded.get("neural/")["tagged_characters"] < 2400

    rows = seeded.export(tagged_by="model")
    quick = taggers.trained_tagger(ModelVersion.objects.get(number=1).path)
    doubts = {"neural-v2": [], "trigram-v1": []}
    for row, doubt in zip(rows, doubts_of(quick, [r["text"] for r in rows], float), strict=True):
        doubts[row["provenance"]["source"]].append(doubt)
    assert min(doubts["neural-v2"]) >= max(doubts["trigram-v1"])

    seeded.api.finish(seeded.api.put(seeded.path + "live-model/", version=1))
    assert sources(seeded) == {"trigram-v1"}
    quick_only = seeded.get("outlook/")["accuracy"]
    forbid_the_encoder(monkeypatch)
    seeded.api.finish(seeded.api.put(seeded.path + "live-model/", version=2))
    assert sources(seeded) == {"trigram-v1", "neural-v2"}
    estimate = seeded.get("outlook/")["accuracy"]
    assert (quick_only["sources"], estimate["sources"]) == (
        ["trigram-v1"],
        ["neural-v2", "trigram-v1"],
    )
    assert estimate["f"] > quick_only["f"] + 0.02

    shutil.rmtree(settings.HOME / version.path)
    seeded.draw(200)
    run_steps(slow=True)
    assert (sources(seeded), seeded.get("neural/")["live"]) == ({"trigram-v3"}, None)
    assert not Job.objects.filter(state="failed").exists()


def test_selection_asks_the_neural_model_about_a_shortlist_and_no_draw_waits_for_it(
    seeded, monkeypatch
):
    from models_engine.neural.tagger import NeuralTagger

    def queued():
        return set(Vacancy.objects.values_list("item__sentence__text", flat=True))

    go_live(seeded)
    monkeypatch.setattr("annotator.slow.services.read_ahead", lambda project: None)
    read, analyse = [], NeuralTagger.analyse
    monkeypatch.setattr(
        NeuralTagger, "analyse", lambda self, texts: read.extend(texts) or analyse(self, texts)
    )
    seeded.draw(200)
    first = queued()
    assert first and not read
    run_steps(slow=True)
    assert 800 <= sum(map(len, read)) < 900
    assert first != queued() <= set(read)


def test_a_version_that_has_seen_test_text_neither_teaches_nor_is_continued(seeded):
    seeded.post("neural/rounds/")
    run_steps(slow=True)
    assert newest_version().details["teachers"] == ["neural-v1"]
    seeded.add([SEEDS[0] | {"text": SEEDS[0]["text"] + "今天下雨。"}], role="test")
    seeded.run("training-runs/")
    assert newest_version().details["teachers"] == []
    job = seeded.post("neural/rounds/")
    run_until(Job.objects.filter(pk=job["id"], state="succeeded").exists)
    assert newest_version().details["continued"] is None


def test_a_version_that_is_worse_than_the_quick_model_tags_nothing(seeded, monkeypatch):
    monkeypatch.setattr("annotator.neural.training.TRAINING_SHARE", 1e-9)
    seeded.run("training-runs/")
    run_steps(slow=True)
    state = seeded.get("neural/")
    assert (state["trained"], state["live"]) == (True, None)
    assert sources(seeded) == {"trigram-v1"}
    assert Job.objects.filter(kind__in=["neural-training", "neural-tagging"]).count() == 1


def test_a_cancelled_training_stops_and_leaves_nothing(seeded, monkeypatch):
    job, reached = seeded.post("neural/rounds/"), []
    report = RunningStep.report

    def cancel_part_way(step, progress):
        reached.append(progress)
        step._reported_at = 0
        if progress > 0.2:
            assert seeded.api.get(f"jobs/{job['id']}/")["progress"] > 0.1
            seeded.api.post(f"jobs/{job['id']}/cancel/")
        report(step, progress)

    run_steps()
    monkeypatch.setattr(RunningStep, "report", cancel_part_way)
    run_steps(slow=True)
    assert 0.2 < max(reached) < 0.3
    assert not ModelVersion.objects.exists()
    assert not list(settings.HOME.glob("work/*"))


def test_a_failed_download_is_explained_on_the_models_page_and_not_tried_over_and_over(seeded):
    seeded.api.patch(seeded.path + "neural/", encoder=str(settings.HOME / "absent"))
    for _ in range(2):
        seeded.run("training-runs/")
        run_steps(slow=True)
    assert Job.objects.get(kind="neural-training").state == "failed"
    assert (
        "could not be downloaded" in seeded.api.download(f"/projects/{seeded.id}/models/").decode()
    )
    assert sources(seeded) == {"trigram-v1"}


def test_without_a_neural_worker_nothing_starts_and_the_page_says_how_to_get_one(
    project, add_member
):
    project.add(SEEDS, role="seed")
    project.run("training-runs/")
    assert not Job.objects.filter(kind__startswith="neural").exists()
    assert (
        "scripts/start --neural" in project.api.download(f"/projects/{project.id}/models/").decode()
    )
    refused = project.api.call("POST", project.path + "neural/rounds/")
    assert refused.status_code == 400
    assert "scripts/start --neural" in refused.content.decode()
    assert add_member("student").api.call("GET", project.path + "neural/").status_code == 403


def test_a_budget_of_no_minutes_starts_no_round(seeded):
    seeded.api.patch(seeded.path + "neural/", minutes=0)
    seeded.run("training-runs/")
    assert not Job.objects.filter(kind__startswith="neural").exists()
