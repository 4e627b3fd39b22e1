import os
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.utils import timezone
from kombu import Connection

from annotator.exchange.models import ExportFile
from annotator.jobs.models import Job
from annotator.tagging.models import Highlighting, Layer, ModelVersion
from annotator.training.models import System
from tests.support.encoders import invented_sentences
from tests.upkeep.support import export_as_released, project_of, zhuanming

LONG_AGO = timezone.now() - timedelta(days=40)


@pytest.fixture
def aged(home, settings):
    """trigram-v1 and crf-v2 are outdone by v4 and the live v5; neural-v3 is the overlay."""
    settings.KEPT_MODELS = 1
    ModelVersion.objects.update(created_at=LONG_AGO)
    for old, new in ((1, 4), (2, 5)):  # Or they would be points of a curve of their own.
        details = ModelVersion.objects.get(number=new).details
        ModelVersion.objects.filter(number=old).update(details=details)
    Layer.objects.exclude(replaced_at=None).update(replaced_at=LONG_AGO)
    for system in System.objects.filter(version__number__lt=3):
        system.scores["dev"]["f"] = 0.1
        system.save()
    return project_of("supervisor")


def pruned(project):
    return [row["name"] for row in project.get("pruned-models/")["results"]]


def refusal(project, method, path, **body):
    return project.api.call(method, project.path + path, body).json()["error"]["message"]


def test_old_models_lose_their_files_but_not_their_scores_and_work_goes_on(aged, home, expected):
    assert "layers: 3; models: 2" in zhuanming("prune")
    assert pruned(aged) == ["crf-v2", "trigram-v1"]
    assert aged.get("pruned-models/")["results"][0]["scores"]["dev"]["f"] == 0.1
    assert not list(home.glob("models/11/*"))
    assert export_as_released(aged) == expected["records"]
    assert "removed to save space" in refusal(aged, "PUT", "live-model/", version=2)
    assert "removed to save space" in refusal(aged, "GET", "models/2/file/")

    aged.add(invented_sentences(440)[430:], role="test")
    aged.api.finish(aged.api.put(aged.path + "live-model/", version=4))
    assert not Job.objects.filter(state="failed").exists()
    for page in ("", "models/", "models/errors/", "outlook/", "models/pruned/"):
        response = aged.api.call("GET", f"/projects/1/{page}")
        assert response.status_code == 200
    assert "crf-v2" in response.content.decode()
    assert "Every upload and model is there" in zhuanming("doctor")


def test_the_pinned_the_best_and_the_curves_models_stay(aged):
    Highlighting.objects.update(pinned=ModelVersion.objects.get(number=2))
    ModelVersion.objects.filter(number=1).update(seed_characters=500)
    zhuanming("prune")
    Highlighting.objects.update(pinned=None)
    System.objects.filter(name="crf-v2").update(scores={"dev": {"f": 1.01}})
    zhuanming("prune")
    assert pruned(aged) == []


def test_a_neural_version_stays_while_it_is_shown_can_teach_or_may_be_continued(aged, home):
    def is_pruned():
        zhuanming("prune")
        return "neural-v3" in pruned(aged)

    neural, newer = (ModelVersion.objects.filter(number=3), ModelVersion.objects.get(number=3))
    shown = Highlighting.objects.get().layer.overlays
    Layer.objects.update(overlays=[])
    neural.update(seed_characters=1)
    assert not is_pruned()
    for number in (6, 7):
        newer.pk, newer.number, newer.path = None, number, f"models/12/neural-{number}"
        newer.save()
        newer.systems.create(project=newer.project, kind="version", scores={"dev": {"f": 1}})
    Layer.objects.update(overlays=shown)
    assert not is_pruned()
    Layer.objects.update(overlays=[])
    neural.update(seed_characters=1_000)
    assert not is_pruned()
    neural.update(seed_characters=1)
    assert is_pruned()
    assert not neural.get().overlay.exists()
    assert not (home / "models/12/neural-0").exists()


def test_no_model_is_pruned_under_a_running_job(aged):
    Job.objects.filter(kind="curve").update(state="running")
    assert "models: 0" in zhuanming("prune")


def test_an_old_export_goes_and_its_download_says_so(aged):
    old = Job.objects.get(kind="export")
    new = aged.run("exports/", format="jsonl")
    ExportFile.objects.update(created_at=F("created_at") - timedelta(days=400))
    path = f"{aged.path}exports/{old.pk}/"
    for keep in (
        lambda: aged.api.download(f"{path}file/"),
        lambda: aged.api.patch(path, title="甲"),
    ):
        keep()
        assert "exports: 0" in zhuanming("prune")
        aged.api.patch(path, kept=False)
    assert "exports: 1" in zhuanming("prune")
    assert "Export the corpus again" in refusal(aged, "GET", f"exports/{old.pk}/file/")
    assert aged.api.download(new["url"])


def test_leftovers_go_unless_they_are_fresh_or_of_another_database(home):
    waiting = project_of("supervisor").post("training-runs/")["id"]
    gone = [f"uploads/{'a' * 32}", "work/11/x", "models/11/trigram-0.zip", "exports/99/draft"]
    for path in [*gone, f"work/{waiting}/x", "uploads/notes.txt"]:
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).touch()
    before = {path for path in home.rglob("*") if path.parent != home and path.is_file()}
    assert "leftover files: 0" in zhuanming("prune")
    for path in home.rglob("*"):
        os.utime(path, (0, 0))

    ours = shutil.copy(home / "database-id", home / "ours")
    (home / "database-id").write_text("another")
    assert "leftover files: 0" in zhuanming("prune")
    assert "another database" in zhuanming("doctor")
    shutil.copy(ours, home / "database-id")
    zhuanming("prune")
    assert {path for path in before if not path.exists()} == {home / path for path in gone}


def test_expired_sessions_and_delivered_messages_go(home, settings):
    Session.objects.update(expire_date=LONG_AGO)
    project_of("first")
    settings.BROKER_FILE = home / "broker.sqlite3"
    with Connection(f"sqla+sqlite:///{settings.BROKER_FILE.as_posix()}") as broker:
        queue = broker.SimpleQueue("default")
        for number in range(3):
            queue.put(number)
        queue.get_nowait().ack()
    zhuanming("prune")
    assert Session.objects.count() == 1
    with closing(sqlite3.connect(settings.BROKER_FILE)) as broker:
        assert broker.execute("SELECT count(*) FROM kombu_message").fetchone() == (2,)
