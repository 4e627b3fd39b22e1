"""A model goes from one project to another, and stays until a person deletes it."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

import models_engine
from annotator.jobs.models import Worker
from annotator.projects.models import Project
from annotator.tagging.models import ModelVersion
from annotator.training.adopting import copy_model
from annotator.upkeep.old_models import prune_models
from models_engine.text.spans import spans_to_json
from tests.platform.support import run_steps
from tests.support.encoders import invented_sentences
from tests.support.sentences import bare, unlabelled

ALL = invented_sentences(230)
SEEDS, DEV, CORPUS = ALL[:150], ALL[150:200], ALL[200:]
TEXTS = [row["text"] for row in CORPUS]


@pytest.fixture
def trained(project):
    project.api.patch(project.path, live_policy="trigram", auto_train_characters=0)
    project.add(SEEDS, role="seed")
    project.run("training-runs/", engines=["trigram"])
    return project


def download(project, number=1):
    return project.api.download(f"{project.path}models/{number}/file/")


def upload(project, content, **body):
    return project.api.ok("POST", project.path + "models/", body, file=("model.zip", content))


def new_project(old, **terms):
    new = old.api.new_project(auto_train_characters=0, **terms)
    new.add(unlabelled(CORPUS))
    return new


def tags(project):
    return [bare(row["spans"]) for row in project.export()]


def tagged_by(project, label_map=None):
    found = [bare(row["spans"]) for row in project.post("tag/", texts=TEXTS)["results"]]
    if label_map:
        renamed = ([s | {"label": label_map[s["label"]]} for s in spans] for spans in found)
        found = [[span for span in spans if span["label"]] for spans in renamed]
    assert any(found)
    return found


def versions(project):
    return {row["name"]: row for row in project.get("models/")["results"] if "version" in row}


def test_an_uploaded_model_highlights_with_its_mapping_which_can_be_changed(trained, tmp_path):
    new = new_project(trained, labels=["人物", "甲"])
    job = upload(new, download(trained), label_map='{"LOC": "甲"}')
    result = new.api.finish(job)
    label_map = {"PER": "人物", "LOC": "甲", "ORG": ""}
    assert (result["live"], result["label_map"]) == ("trigram-v1", label_map)
    assert tags(new) == tagged_by(trained, label_map)

    new.api.finish(new.api.put(new.path + "live-model/", version=1))
    swapped = {"PER": "甲", "LOC": "人物", "ORG": "人物"}
    new.api.finish(new.api.put(new.path + "models/1/label-map/", label_map=swapped))
    assert tags(new) == tagged_by(trained, swapped)
    assert [(name, row["pinned"]) for name, row in versions(new).items()] == [("trigram-v2", True)]
    assert "甲" in new.api.call("GET", f"/projects/{new.id}/models/").text

    (tmp_path / "onward.zip").write_bytes(download(new, 2))
    onward = models_engine.load(tmp_path / "onward.zip").tag(TEXTS)
    assert [bare(spans_to_json(spans)) for spans in onward] == tags(new)

    new.api.finish(new.api.delete(new.path + "models/2/"))
    assert {row["provenance"]["source"] for row in new.export()} == {"rules"}
    assert not versions(new)
    assert not [*settings.HOME.glob("models/*/model"), *settings.HOME.glob("work/*/*")]


def test_the_rules_give_the_labels_that_an_uploaded_model_lacks(trained):
    new = trained.api.new_project(auto_train_characters=0)
    new.add(["他到了北京。"])
    new.api.finish(upload(new, download(trained), label_map='{"LOC": "", "ORG": ""}'))
    [row] = new.export()
    assert row["provenance"]["source"] == "trigram-v1"
    assert {"start": 3, "end": 5, "label": "LOC"} in bare(row["spans"])


def test_it_stays_live_until_the_dev_set_shows_a_better_one(trained):
    new = new_project(trained)
    new.api.finish(upload(new, download(trained), label_map='{"PER": "LOC", "LOC": "PER"}'))
    new.add(SEEDS, role="seed")
    new.add(DEV, role="dev")
    assert new.post("tag/", text="")["model"] == "trigram-v1"
    assert new.run("training-runs/", engines=["trigram"])["live"] != "trigram-v1"


def test_a_new_project_takes_an_old_ones_model(trained):
    new, expected = new_project(trained), tagged_by(trained)
    source, target = (Project.objects.get(pk=each.id) for each in (trained, new))
    assert copy_model(source=target, project=source, user=new.api.user) == []
    trained.api.delete(trained.path + "models/1/")
    copy_model(source=source, project=target, user=new.api.user)
    run_steps()
    assert tags(new) == expected


def test_a_refused_upload_leaves_nothing(trained):
    whole, new = download(trained), new_project(trained)
    before = sorted(path for path in settings.HOME.rglob("*") if path.is_file())
    for content, body, cause in (
        (whole[:-100], {}, "model.zip is not a zip file, or is damaged"),
        (whole, {"label_map": '{"PRE": "PER"}'}, "has no label “PRE”"),
    ):
        assert cause in new.api.wait(upload(new, content, **body))["error"]
    assert not versions(new)
    assert sorted(path for path in settings.HOME.rglob("*") if path.is_file()) == before


def test_a_neural_model_travels_and_highlights_the_students_sentences(
    trained, tiny_encoder, tmp_path
):
    worker = Worker.objects.create(name="w", queue="neural", seen_at=timezone.now() + timedelta(1))
    trained.api.patch(trained.path + "neural/", encoder=str(tiny_encoder))
    trained.post("neural/rounds/")
    run_steps(slow=True)
    (tmp_path / "neural.zip").write_bytes(content := download(trained, 2))
    expected = models_engine.load(tmp_path / "neural.zip").tag(TEXTS)
    assert any(expected)

    new = new_project(trained)
    new.draw()
    job = upload(new, content)
    run_steps(slow=True)
    assert new.api.finish(job)["model"] == new.get("neural/")["live"] == "neural-v1"
    assert tags(new) == [bare(spans_to_json(spans)) for spans in expected]
    worker.delete()
    assert "No neural worker" in new.api.wait(upload(new, content))["error"]


def test_what_a_person_named_pinned_or_downloaded_is_not_pruned(trained, monkeypatch):
    monkeypatch.setattr("annotator.upkeep.old_models._worth_keeping", lambda *_: set())
    monkeypatch.setattr("annotator.workflows.after_jobs.prune_after_training", lambda _: None)
    for rows in (DEV[:5], DEV[5:10], DEV[10:15], DEV[15:20]):
        trained.add(rows, role="seed")
        trained.run("training-runs/", engines=["trigram"])
    download(trained, 1)
    assert trained.api.patch(trained.path + "models/2/", title="论文用")["kept"]
    for number in (3, 5):
        trained.api.finish(trained.api.put(trained.path + "live-model/", version=number))
    project = Project.objects.get(pk=trained.id)
    assert prune_models(project) == ["trigram-v4"]
    trained.api.patch(trained.path + "models/2/", kept=False)
    assert prune_models(project) == ["trigram-v2"]
    assert ModelVersion.objects.exclude(path="").count() == 3
