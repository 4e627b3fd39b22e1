import io
import zipfile

import pytest
from django.conf import settings

from annotator.jobs.models import Job
from annotator.tagging.models import ModelVersion
from annotator.training.models import System
from models_engine.loading import FIRST_HIGHLIGHTER, load_tagger
from models_engine.text.spans import spans_to_json
from tests.platform.support import run_steps
from tests.support.api import jsonl
from tests.support.sentences import bare, demo_sentences, record, unlabelled

SENTENCES = demo_sentences()
SEEDS, CORPUS, TEST = SENTENCES[0::3], SENTENCES[1::3], SENTENCES[2::3]


@pytest.fixture
def seeded(project):
    project.add(unlabelled(CORPUS))
    project.add(SEEDS, role="seed")
    return project


def train(project, **options):
    return project.run("training-runs/", **{"engines": ["trigram"]} | options)


def systems(project):
    return {row["name"]: row for row in project.get("models/")["results"]}


def machine_sources(project):
    return {row["provenance"]["source"] for row in project.export(tagged_by="model")}


def keep_trigram_live(project):
    project.api.patch(project.path, live_policy="trigram")
    run_steps()


def test_a_run_scores_every_model_and_reannotates_without_touching_corrections(seeded):
    seeded.add(TEST, role="test")
    before = seeded.export()
    result = seeded.run("training-runs/")
    after = seeded.export()

    table = systems(seeded)
    assert {"trigram-v1", "crf-v2", "fmm", "rules"} == set(table)
    assert table["trigram-v1"]["scores"]["test"]["f"] > table["fmm"]["scores"]["test"]["f"]
    assert set(table["crf-v2"]["scores"]["test"]["labels"]) == {"PER", "LOC", "ORG"}
    assert sum(part["weight"] for part in table["trigram-v1"]["components"]) == pytest.approx(1)
    assert all(part["scores"]["test"]["f"] for part in table["trigram-v1"]["components"])
    best = max(row["scores"]["held-out"]["f"] for name, row in table.items() if name != "fmm")
    assert table[result["live"]]["scores"]["held-out"]["f"] == best
    assert machine_sources(seeded) == {result["live"]} != {FIRST_HIGHLIGHTER}
    by_people = [
        (a, b)
        for a, b in zip(before, after, strict=True)
        if a["provenance"]["tagged_by"] == "person"
    ]
    assert len(by_people) == len(SEEDS) + len(TEST)
    assert all(old == new for old, new in by_people)
    assert not list(settings.HOME.glob("work/*"))


def test_a_run_with_too_little_text_says_how_much_is_needed(project):
    project.add(SEEDS[:5], role="seed")
    job = project.api.wait(project.post("training-runs/"))
    assert job["state"] == "failed"
    assert "15 more sentences" in job["error"]


def test_requests_during_a_run_merge_into_one_follow_up(seeded):
    first = seeded.post("training-runs/")
    run_steps(most=1)
    later = {seeded.post("training-runs/")["id"] for _ in range(3)}
    assert len(later) == 1
    assert first["id"] not in later


def test_enough_new_corrections_start_a_run(project):
    project.api.patch(project.path, auto_train_characters=100)
    project.add(unlabelled(CORPUS))
    project.draw()
    corrected = 0
    for assignment in project.take(20):
        assert Job.objects.filter(kind="training").count() == (corrected >= 100)
        project.submit(assignment, [])
        corrected += len(assignment["text"])
    assert Job.objects.filter(kind="training").count() == 1


def test_a_run_cancelled_at_its_last_step_leaves_nothing(seeded):
    keep_trigram_live(seeded)
    before = seeded.export()
    job = seeded.post("training-runs/", engines=["trigram"])
    while not Job.objects.filter(pk=job["id"], steps__name="publish").exists():
        assert seeded.api.get(f"jobs/{job['id']}/")["state"] in ("queued", "running")
        run_steps(most=1)
    assert set(systems(seeded)) == {"fmm", "rules"}
    seeded.api.post(f"jobs/{job['id']}/cancel/")
    run_steps()
    assert seeded.export() == before
    assert not ModelVersion.objects.exists()
    assert not list(settings.HOME.glob("models/*"))


def test_a_worse_model_never_replaces_a_better_one_unless_it_is_pinned(seeded):
    seeded.add(TEST, role="dev")
    assert train(seeded)["live"] == "trigram-v1"
    result = train(seeded, method="bootstrap")
    table = systems(seeded)
    assert table["trigram-v2"]["scores"]["dev"]["f"] < table["trigram-v1"]["scores"]["dev"]["f"]
    assert table["trigram-v2"]["details"]["iterations"][0]["f"] > 0
    assert (result["live"], result["chosen_on"]) == ("trigram-v1", "dev")

    seeded.api.finish(seeded.api.put(seeded.path + "live-model/", version=2))
    assert machine_sources(seeded) == {"trigram-v2"}
    seeded.api.finish(seeded.api.put(seeded.path + "live-model/", version=None))
    assert machine_sources(seeded) == {"trigram-v1"}


def test_test_text_enters_no_training_even_in_another_script_or_width(seeded):
    def name_is_known_to(model):
        tagger = load_tagger(settings.HOME / ModelVersion.objects.get(number=model).path)
        return (0, 3, "ORG") in [span.key for span in tagger.tag(["饕餮馆开门了。"])[0]]

    leaking = [record(f"[ORG 饕餮馆]第{n}次开门了。") for n in range(30)]
    seeded.add(leaking, role="seed")
    train(seeded)
    assert name_is_known_to(1)
    wide = str.maketrans("0123456789馆开门", "０１２３４５６７８９館開門")
    seeded.add([row | {"text": row["text"].translate(wide)} for row in leaking], role="test")
    train(seeded)
    assert not name_is_known_to(2)


@pytest.mark.parametrize(("right", "source"), [(True, "import"), (False, "trigram-v1")])
def test_suggestions_are_shown_until_a_model_beats_them_on_dev(project, right, source):
    wrong = [{"start": 0, "end": 1, "label": "PER"}]
    project.add([row if right else row | {"spans": wrong} for row in CORPUS + TEST])
    project.add(SEEDS, role="seed")
    project.add(TEST, role="dev")
    assert machine_sources(project) == {"import"}
    train(project)
    assert machine_sources(project) == {source}


def test_a_downloaded_model_tags_as_the_server_does(seeded, tmp_path):
    keep_trigram_live(seeded)
    train(seeded)
    archive = seeded.api.download(seeded.path + "models/1/file/")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "model")
    text = SEEDS[0]["text"]
    answer = seeded.post("tag/", text=text)
    assert answer["model"] == "trigram-v1"
    assert answer["spans"] == spans_to_json(load_tagger(tmp_path / "model").tag([text])[0]) != []


def test_an_outside_systems_output_joins_the_table(project):
    project.add(TEST, role="test")
    output = [row | {"spans": [s for s in row["spans"] if s["label"] != "ORG"]} for row in TEST]
    path = project.path + "outside-systems/"
    project.api.ok("POST", path, {"name": "no organisations"}, file=("out.jsonl", jsonl(output)))
    score = systems(project)["no organisations"]["scores"]["test"]
    assert (score["precision"], score["labels"]["ORG"]["recall"]) == (1, 0)
    refused = project.api.call("POST", path, {"name": "x"}, file=("other.jsonl", jsonl(CORPUS)))
    assert refused.status_code == 400
    longer = ("long.jsonl", jsonl([*output, "多出来的一句。"]) + b"never read\n")
    refused = project.api.call("POST", path, {"name": "x"}, file=longer)
    assert "多出来" in refused.json()["error"]["message"]
    assert System.objects.filter(kind="outside").count() == 1


def test_a_name_list_changes_the_first_highlights_until_it_is_removed(project):
    sentence = record("他去了[ORG 一起看海]上班。")
    project.add([sentence["text"]])
    file = ("names.txt", "一起看海\r\n".encode("gbk"))
    added = project.api.ok("POST", project.path + "word-lists/", {"label": "ORG"}, file=file)
    run_steps()
    assert bare(project.export()[0]["spans"]) == sentence["spans"]
    project.api.delete(f"{project.path}word-lists/{added['id']}/")
    run_steps()
    assert bare(project.export()[0]["spans"]) != sentence["spans"]


def test_a_model_has_no_score_on_a_set_that_it_learnt_as_seeds(seeded):
    wrong_role = seeded.add(TEST, role="seed")["import"]
    train(seeded)
    seeded.api.finish(seeded.api.delete(f"{seeded.path}imports/{wrong_role}/"))
    seeded.add(TEST, role="dev")
    assert train(seeded)["live"] != "trigram-v1"
    table = systems(seeded)
    assert (list(table["trigram-v1"]["scores"]), list(table["trigram-v2"]["scores"])) == (
        [],
        ["dev"],
    )
