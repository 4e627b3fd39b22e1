import json
import logging
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from annotator.brought.models import Allowance, Answer
from annotator.jobs import runner
from annotator.jobs.models import Job, Step, Worker
from annotator.projects.models import AuditEvent
from annotator.tagging.models import ModelVersion
from models_engine.method.held_out import is_held_out
from models_engine.registry import QUEUES
from tests.platform.support import run_steps
from tests.support.api import jsonl
from tests.support.encoders import invented_sentences, save_tiny_classifier
from tests.support.endpoints import KEY, MockEndpoint, asked_in, examples_in
from tests.support.sentences import bare, record, unlabelled

ALL = invented_sentences(230)
SEEDS, DEV, TEST, CORPUS = ALL[:120], ALL[120:160], ALL[160:170], ALL[170:]
ANSWERS = {row["text"]: row["spans"] for row in ALL}


@pytest.fixture(autouse=True)
def workers(monkeypatch):
    monkeypatch.setattr("annotator.training.services.ENGINES", ("trigram",))
    monkeypatch.setattr("annotator.neural.services.FIRST_ROUND_CHARACTERS", 10**9)
    for queue in QUEUES:
        Worker.objects.create(name=queue, queue=queue, seen_at=timezone.now() + timedelta(days=1))


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr("models_engine.neural.extra.is_installed", lambda: False)
    with MockEndpoint(ALL) as running:
        running.name_in(settings.HOME)
        yield running


def work():
    run_steps(300, slow=True)
    assert not Step.objects.exists()


def put(project, path, **body):
    job = project.api.put(project.path + path, **body)
    work()
    return project.api.wait(job)


def use_endpoint(project, **more):
    job = put(project, "language-model/", endpoint="mock", send_text=True, **more)
    assert job["state"] == "succeeded", job


def refusal(project, method, path, **body):
    answer = project.api.call(method, project.path + path, body)
    assert answer.status_code == 400
    return answer.json()["error"]["message"]


def sources(project):
    return {row["provenance"]["source"] for row in project.export(tagged_by="model")}


def texts(rows):
    return {row["text"] for row in rows}


def test_it_is_off_until_the_administrator_and_the_supervisor_have_both_chosen_it(project):
    path = "language-model/"
    assert project.get(path)["endpoints"] == []
    assert "no endpoint" in refusal(project, "PUT", path, endpoint="mock", send_text=True)
    with MockEndpoint() as mock:
        assert "no endpoint" in refusal(project, "PUT", path, endpoint=mock.url, send_text=True)
        mock.name_in(settings.HOME)
        assert "would be sent to 127.0.0.1" in refusal(project, "PUT", path, endpoint="mock")
        project.add(unlabelled(CORPUS))
        project.draw()
        work()
        assert not mock.requests
    assert project.get(path)["sending"]["request_characters"] > 500


def test_a_language_model_highlights_before_any_seed_and_nobody_waits_for_it(project, mock, first):
    project.add(unlabelled(CORPUS))
    use_endpoint(project)
    project.draw(strategy="random")
    early = first.take(3)
    assert (len(early), len(mock.requests)) == (3, 1)  # Only the trial.

    mock.answers[CORPUS[-1]["text"]] = "I cannot say."
    work()
    later = [row for row in project.take(100) if not row["blind"]]
    answered = [row for row in later if row["text"] != CORPUS[-1]["text"]]
    assert len(answered) > 40
    assert all(bare(row["spans"]) == ANSWERS[row["text"]] and row["word_ends"] for row in answered)
    assert sorted(mock.asked[1:]) == sorted(texts(later))
    by_model = [r for r in project.export() if r["provenance"]["source"] == "llm-v1"]
    assert texts(by_model) == texts(answered)
    usage = project.get("language-model/")["usage"]
    assert usage["counts"]["kept"] == sum(len(row["spans"]) for row in answered)
    assert usage["counts"]["unreadable"] == len(later) - len(answered)
    assert usage["tokens"] == 100 * usage["requests"] == 100 * len(mock.requests)
    sent = sum(len(message["content"]) for body in mock.requests for message in body["messages"])
    assert usage["characters"] == sent
    for page in ("", "models/", "models/errors/", "outlook/"):
        assert project.api.call("GET", f"/projects/{project.id}/{page}").status_code == 200


def test_prompts_hold_the_guideline_and_corrections_but_never_dev_or_test_text(project, mock):
    project.api.patch(project.path, auto_train_characters=0)
    project.add([*SEEDS, *DEV[:5]], role="seed")
    project.add(DEV, role="dev")
    project.add(TEST, role="test")
    project.add(unlabelled(CORPUS))
    quoted = next(row["text"] for row in TEST if row["text"].startswith(("春游", "股票")))
    project.post(
        "guideline/rulings/", rule=f"本项目的规定。\n如：{quoted}", text="红", requeue=False
    )
    project.draw(strategy="random")
    use_endpoint(project)
    shown = {text for body in mock.requests for text in examples_in(body)}
    assert len(shown) > 20
    assert shown <= {text for text in texts(SEEDS) if not is_held_out(text)}
    [instructions] = {body["messages"][0]["content"] for body in mock.requests}
    assert all(part in instructions for part in ("本项目的规定", "- ORG"))
    assert quoted not in instructions
    [row] = [row for row in project.get("models/")["results"] if row["name"] == "llm-v1"]
    assert row["scores"]["test"]["f"] == row["scores"]["dev"]["f"] == 1


def test_it_teaches_but_not_what_it_answered_with_the_help_of_later_test_text(project, mock):
    project.add(unlabelled(CORPUS))
    project.add(SEEDS[:40], role="seed")
    use_endpoint(project)
    project.post("language-model/lessons/", characters=10_000)
    work()
    details = ModelVersion.objects.first().details
    assert (details["teachers"], details["settings"]["taught"]["sentences"]) == (["llm-v1"], 60)

    lesson = [body for body in mock.requests if asked_in(body) in texts(CORPUS)]
    leaked = examples_in(lesson[0])[0]
    project.add([{"text": leaked, "spans": ANSWERS[leaked]}], role="test")
    project.run("training-runs/")
    clean = sum(leaked not in examples_in(body) for body in lesson)
    assert ModelVersion.objects.first().details["settings"]["taught"]["sentences"] == clean < 60
    project.api.delete(project.path + "language-model/lessons/")
    project.run("training-runs/")
    assert ModelVersion.objects.first().details["teachers"] == []


def test_it_gives_way_once_our_own_model_has_proved_better(project, mock):
    for text in texts(ALL[::2]):
        mock.answers[text] = '{"entities": []}'
    project.add(unlabelled(CORPUS))
    project.draw(strategy="random")
    use_endpoint(project)
    assert "llm-v1" in sources(project)
    project.add(SEEDS, role="seed")
    project.add(DEV, role="dev")
    project.run("training-runs/")
    work()
    assert not project.get("language-model/")["live"]
    assert "llm-v1" not in sources(project)
    assert "not live" in refusal(project, "POST", "language-model/lessons/", characters=500)


def test_the_caps_stop_it_and_a_raised_one_lets_it_go_on_without_paying_twice(project, mock):
    mock.tokens = 2_000
    project.add(unlabelled(CORPUS))
    project.draw(strategy="random")
    use_endpoint(project, most_tokens=20_000)
    status = project.get("language-model/")
    assert status["usage"]["capped"]
    assert 10_000 < status["usage"]["tokens"] == 2_000 * len(mock.requests) <= 20_000

    mock.name_in(settings.HOME, most_tokens=40_000)
    project.api.put(project.path + "language-model/cap/", most_tokens=10**6)
    work()
    assert 30_000 < 2_000 * len(mock.requests) <= 40_000
    assert Job.objects.filter(state="failed").first().error.values["name"] == "mock"
    mock.name_in(settings.HOME)
    project.api.put(project.path + "language-model/cap/", most_tokens=10**6)
    work()
    assert len(mock.asked) == len(set(mock.asked)) > 40
    assert project.get("language-model/")["error"] is None


def test_a_pause_that_the_endpoint_asks_for_holds_for_all_and_holds_up_no_worker(
    project, supervisor, mock
):
    mock.faults = [(429, {"Retry-After": "600"})]
    projects = [project, supervisor.new_project()]
    for each in projects:
        each.api.put(each.path + "language-model/", endpoint="mock", send_text=True)
        run_steps()
    while step := runner.claim("remote"):
        runner.run(step)
    assert len(mock.requests) == 1
    waits = [step.not_before - timezone.now() for step in Step.objects.all()]
    assert [wait > timedelta(seconds=500) for wait in waits] == [True, True]
    Allowance.objects.update(paused_until=timezone.now())
    work()
    assert all(each.get("language-model/")["live"] for each in projects)


def test_an_endpoint_that_stays_down_fails_the_job_and_costs_nothing(project, mock, monkeypatch):
    monkeypatch.setattr("models_engine.llm.client.Outage.pause", lambda *_: 0)
    mock.faults = [(503, {})] * 20
    job = put(project, "language-model/", endpoint="mock", send_text=True)
    assert (job["state"], len(mock.requests), Allowance.objects.get().tokens) == ("failed", 6, 0)
    assert "out of order" in project.get("language-model/")["error"]
    assert not list(settings.HOME.glob("models/*"))


def test_nothing_is_sent_after_a_change_of_recipient_or_a_removal(project, mock):
    project.add(unlabelled(CORPUS))
    use_endpoint(project)
    project.draw(300, strategy="random")  # This queues its reading.
    mock.name_in(settings.HOME, model="another")
    work()
    assert len(mock.requests) == 1
    assert "chooses it again" in project.get("language-model/")["error"]
    use_endpoint(project)
    assert "llm-v2" in sources(project)
    project.api.put(project.path + "live-model/", version=2)
    project.draw(strategy="random")
    mock.requests.clear()
    project.api.delete(project.path + "language-model/")
    work()
    assert (mock.requests, sources(project)) == ([], {"rules"})
    assert not list(settings.HOME.glob("models/*/*"))


def test_the_key_reaches_the_endpoint_and_nothing_else(project, mock, caplog):
    caplog.set_level(logging.DEBUG, "annotator")
    project.add(unlabelled(CORPUS[:5]))
    mock.answers = dict.fromkeys(mock.answers, json.dumps([{"text": KEY, "label": KEY}]))
    project.draw(strategy="random")
    use_endpoint(project)
    mock.faults = [(401, {})]
    job = put(project, "language-model/", endpoint="mock", send_text=True)
    assert (mock.keys, job["state"]) == ({f"Bearer {KEY}"}, "failed")
    tables = (Job, ModelVersion, Allowance, Answer, AuditEvent)
    seen = [caplog.text, *(str(list(table.objects.values())) for table in tables)]
    seen += [path.read_text() for path in settings.HOME.glob("models/**/*.json")]
    for path in (f"{project.path}language-model/", f"/projects/{project.id}/models/"):
        seen.append(project.api.call("GET", path).content.decode())
    assert not any(KEY in text for text in seen)


def test_labels_that_it_makes_up_are_counted_and_can_be_mapped_from_the_cache(project, mock):
    text = "王伟昨天去了青云山。"
    found = [{"text": "王伟", "label": "人名"}, {"text": "青云山", "label": "仙境"}]
    mock.answers[text] = json.dumps({"entities": found})
    project.add([text])
    project.draw()
    use_endpoint(project)
    status = project.get("language-model/")
    assert status["label_map"] == {"人名": "PER", "仙境": ""}
    assert status["usage"]["counts"]["unknown_label"] == 1
    put(project, "language-model/label-map/", label_map={"仙境": "LOC"})
    assert bare(project.take()[0]["spans"]) == record("[PER 王伟]昨天去了[LOC 青云山]。")["spans"]
    assert mock.asked.count(text) == 1


@pytest.fixture
def classifier(tmp_path):
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    tags = {"阿": "B-name", "甲": "E-name", "乙": "B-thing", "村": "E-thing"}
    return str(save_tiny_classifier(tmp_path / "theirs", tags))


def test_a_classifier_highlights_by_an_editable_mapping_over_our_other_labels(project, classifier):
    def shown():
        [row] = project.export()
        hits = project.get("search/?label=LOC&source=model")["results"]
        assert all(bare(hit["spans"]) == bare(row["spans"]) for hit in hits)
        return bare(row["spans"]), len(hits)

    project.add(["阿甲从北京到了乙村。"])
    project.draw()
    job = put(project, "classifier/", model=f'"{classifier}"')
    assert job["result"]["label_map"] == {"name": "PER", "thing": ""}
    assert project.get("classifier/")["missing_labels"] == ["LOC", "ORG"]
    first, count = shown()
    assert (first[:2], count > 0) == (record("[PER 阿甲]从[LOC 北京]")["spans"], True)

    path = "classifier/label-map/"
    assert "no label “PER”" in refusal(project, "PUT", path, label_map={"PER": "PER"})
    assert "not one of" in refusal(project, "PUT", path, label_map={"thing": "NONE"})
    assert put(project, path, label_map={"thing": "LOC"})["result"]["model"] == "classifier-v2"
    right = record("[PER 阿甲]从北京到了[LOC 乙村]。")["spans"]
    assert shown() == (right, 1)
    assert bare(project.take()[0]["spans"]) == right
    assert len(list(settings.HOME.glob("models/**/*.safetensors"))) == 1

    failed = put(project, "classifier/", model=str(settings.HOME))
    assert "safetensors" in failed["error"]
    assert project.get("classifier/")["live"]


def test_a_classifier_that_lacks_labels_teaches_with_our_model_for_the_rest(project, tmp_path):
    pytest.importorskip("transformers", reason="the neural extra is not installed")
    tags = dict.fromkeys("王李张刘陈杨赵黄", "B-PER") | dict.fromkeys(
        "伟芳娜敏静丽强磊军洋", "I-PER"
    )
    project.add(unlabelled(CORPUS))
    project.add(SEEDS, role="seed")
    project.add(DEV, role="dev")
    project.run("training-runs/")
    put(project, "classifier/", model=str(save_tiny_classifier(tmp_path / "theirs", tags)))
    project.post("classifier/lessons/", characters=10_000)
    work()
    taught = ModelVersion.objects.first().details["settings"]["taught"]
    right = [span["label"] for row in CORPUS for span in row["spans"]]
    assert taught["sentences"] == len(CORPUS)
    assert taught["entities"] > 1.5 * right.count("PER")


def test_an_outside_systems_labels_are_mapped_in_the_same_way(project):
    def add(**more):
        file = ("out.jsonl", jsonl(output))
        return project.api.ok("POST", project.path + path, {"name": "theirs"} | more, file=file)

    project.add(TEST, role="test")
    theirs, path = {"PER": "人名", "LOC": "address", "ORG": "items"}, "outside-systems/"
    output = [
        row | {"spans": [span | {"label": theirs[span["label"]]} for span in row["spans"]]}
        for row in TEST
    ]
    added = add()
    assert added["label_map"] == {"人名": "PER", "address": "LOC", "items": ""}
    assert added["scores"]["test"]["labels"]["ORG"]["recall"] == 0
    page = project.api.call("GET", f"/projects/{project.id}/models/").content.decode()
    assert all(
        part in page
        for part in ('data-key="items"', "selected>LOC", f"/{path}{added['id']}/label-map/")
    )
    changed = project.api.put(
        f"{project.path}{path}{added['id']}/label-map/", label_map={"items": "ORG"}
    )
    assert changed["scores"]["test"]["f"] == 1
    assert add(name="again", label_map='{"ITEMS": "ORG"}')["scores"]["test"]["f"] == 1
