import json
import shutil

import pytest
from django.conf import settings

from annotator.annotation.models import Item
from annotator.jobs.models import Job
from annotator.projects.models import Label
from annotator.tagging import taggers
from annotator.tagging.models import ModelVersion
from annotator.training.frozen import frozen_ids
from annotator.training.models import FrozenSeeds, System
from models_engine.loading import FIRST_HIGHLIGHTER, load_tagger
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
    seeded.add(TEST[:40], role="test")
    seeded.add(TEST[40:], role="dev")
    before = seeded.export()
    result = seeded.run("training-runs/")
    after = seeded.export()

    table = systems(seeded)
    assert {"trigram-v1", "crf-v2", "fmm", "rules"} == set(table)
    assert table["trigram-v1"]["scores"]["test"]["f"] > table["fmm"]["scores"]["test"]["f"]
    assert set(table["crf-v2"]["scores"]["test"]["labels"]) == {"PER", "LOC", "ORG"}
    assert sum(part["weight"] for part in table["trigram-v1"]["components"]) == pytest.approx(1)
    assert all(part["scores"]["test"]["f"] for part in table["trigram-v1"]["components"])
    best = max(row["scores"]["test"]["f"] for row in table.values())
    assert table[result["live"]]["scores"]["test"]["f"] > best - 0.02
    assert machine_sources(seeded) == {result["live"]} != {FIRST_HIGHLIGHTER}
    by_people = [
        (a, b)
        for a, b in zip(before, after, strict=True)
        if a["provenance"]["tagged_by"] == "person"
    ]
    assert len(by_people) == len(SEEDS) + len(TEST)
    assert all(old == new for old, new in by_people)
    assert not list(settings.HOME.glob("work/*"))


@pytest.mark.parametrize(
    ("method", "said"), [("seed", "15 more sentences"), ("bootstrap", "Add some")]
)
def test_training_with_too_little_text_is_refused_at_once(project, method, said):
    if method == "seed":
        project.add(SEEDS[:5], role="seed")
    refused = project.api.call("POST", project.path + "training-runs/", {"method": method})
    assert (refused.status_code, said in refused.json()["error"]["message"]) == (400, True)
    assert not Job.objects.filter(kind="training").exists()


def test_requests_during_a_run_merge_into_one_follow_up(seeded):
    first = seeded.post("training-runs/")
    run_steps(most=1)
    later = {seeded.post("training-runs/")["id"] for _ in range(3)}
    assert len(later) == 1
    assert first["id"] not in later


def test_a_run_starts_by_itself_once_the_new_corrections_are_enough_to_learn_from(project):
    right = {row["text"]: row["spans"] for row in CORPUS}
    project.api.patch(project.path, auto_train_characters=100)
    project.add(unlabelled(CORPUS))
    project.draw()
    for done, assignment in enumerate(project.take(20)):
        assert not Job.objects.filter(kind="training").exists(), done
        project.submit(assignment, right[assignment["text"]])
    run_steps()
    assert [job.state for job in Job.objects.filter(kind="training")] == ["succeeded"]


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
    keep_trigram_live(seeded)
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


@pytest.mark.parametrize(("right", "source"), [(True, "import"), (False, "crf-v1")])
def test_suggestions_are_shown_until_a_model_beats_them_on_dev(project, right, source):
    wrong = [{"start": 0, "end": 1, "label": "PER"}]
    project.add([row if right else row | {"spans": wrong} for row in CORPUS + TEST])
    project.add(SEEDS, role="seed")
    project.add(TEST, role="dev")
    assert machine_sources(project) == {"import"}
    train(project, engines=["crf"])
    assert machine_sources(project) == {source}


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


def pin(project, version):
    return project.api.put(project.path + "live-model/", version=version)


def test_a_cancelled_pin_takes_no_effect_and_the_last_of_several_holds(seeded):
    keep_trigram_live(seeded)
    train(seeded)
    train(seeded, method="bootstrap")
    job = pin(seeded, 2)
    run_steps(most=2)
    seeded.api.post(f"jobs/{job['id']}/cancel/")
    assert train(seeded)["live"] != "trigram-v2"
    assert not any(row.get("pinned") for row in systems(seeded).values())
    for version in (2, 1, 2):
        pin(seeded, version)
    run_steps()
    assert [name for name, row in systems(seeded).items() if row.get("pinned")] == ["trigram-v2"]
    assert train(seeded)["live"] == "trigram-v2"


@pytest.mark.parametrize("is_pinned", [False, True])
@pytest.mark.parametrize("lose", [shutil.rmtree, lambda at: next(at.glob("*.npy")).write_text("")])
def test_a_live_model_whose_files_are_gone_stops_nothing_and_is_replaced(seeded, is_pinned, lose):
    seeded.api.patch(seeded.path, auto_train_characters=0)
    keep_trigram_live(seeded)
    train(seeded)
    if is_pinned:
        seeded.api.finish(pin(seeded, 1))
    taggers._trained.cache_clear()
    lose(settings.HOME / ModelVersion.objects.get().path)
    assert "trigram-v1 are missing" in seeded.get("next-step/")["text"]
    assert seeded.api.call("PUT", seeded.path + "live-model/", {"version": 1}).status_code == 400
    seeded.draw(200)
    assert seeded.take(1)
    seeded.add(TEST, role="test")
    assert machine_sources(seeded) == {seeded.post("tag/", text="南京")["model"]} == {"rules"}
    assert train(seeded)["live"] == "trigram-v2"
    assert not Job.objects.exclude(state="succeeded").exists()


def test_tagging_a_text_gives_no_archived_label(seeded):
    def labels():
        results = seeded.post("tag/", texts=[row["text"] for row in SEEDS])["results"]
        return {span["label"] for row in results for span in row["spans"]}

    keep_trigram_live(seeded)
    train(seeded)
    assert labels() == {"PER", "LOC", "ORG"}
    Label.objects.filter(name="ORG").update(archived=True)
    assert labels() == {"PER", "LOC"}


def test_a_run_stores_only_what_changed_and_all_that_it_learnt_can_be_read_back(seeded):
    def run():
        job = seeded.post("training-runs/", engines=["trigram"])
        seeded.api.finish(job)
        seeds = Item.objects.filter(batch__purpose="seed").values_list("current", flat=True)
        return job["id"], set(seeds)

    runs = [run()]
    added = seeded.add(TEST[:3], role="seed")["import"]
    runs.append(run())
    seeded.api.finish(seeded.api.delete(f"{seeded.path}imports/{added}/"))
    runs.append(run())
    assert all(frozen_ids(job, "seed_revisions") == seeds for job, seeds in runs)
    stored = FrozenSeeds.objects.order_by("id").values_list("seed_revisions", "learnt")
    first, *later = [len(json.dumps(row)) for row in stored]
    assert max(later) < 200 < first / 10


def test_an_outside_system_is_scored_on_what_its_file_shares_with_a_changing_test_set(project):
    def correct(count):
        for assignment in project.take(count):
            project.submit(assignment, right[assignment["text"]])
        run_steps()

    def add(name, rows):
        file = ("out.jsonl", jsonl({"text": r["text"], "spans": right[r["text"]]} for r in rows))
        return project.api.call(
            "POST", project.path + "outside-systems/", {"name": name}, file=file
        )

    def scored():
        scores = {name: row["scores"]["test"] for name, row in systems(project).items()}
        assert scores["early"]["f"] == scores["whole"]["f"] == 1
        return [(scores[n]["sentences"], "partial" in scores[n]) for n in ("early", "whole")]

    right = {row["text"]: row["spans"] for row in SENTENCES}
    project.add(unlabelled(TEST))
    size = project.run("evaluation-sets/", purpose="test", characters=900)["sentences"]
    correct(10)
    early = project.export(tagged_by="person")
    drawn = set(Item.objects.values_list("sentence__text", flat=True))
    correct(5)
    whole = [row for row in TEST if row["text"] in drawn]
    assert (add("early", early).status_code, add("whole", whole).status_code) == (201, 201)
    waiting = set(Item.objects.filter(current=None).values_list("sentence__text", flat=True))
    refused = add("waiting", [row for row in whole if row["text"] in waiting])
    assert "none of the test sentences" in refused.json()["error"]["message"]
    assert scored() == [(10, True), (15, False)]
    project.run("evaluation-sets/", purpose="test", characters=200)
    correct(100)
    assert scored() == [(10, True), (size, True)]


def test_a_label_added_later_is_scored_only_where_it_was_looked_for(supervisor):
    def without_organisations(rows):
        return [row | {"spans": [s for s in row["spans"] if s["label"] != "ORG"]} for row in rows]

    project = supervisor.new_project(labels=["PER", "LOC"], live_policy="trigram")
    project.add(without_organisations(SEEDS), role="seed")
    project.add(without_organisations(TEST), role="dev")
    assert train(project)["live"] == "trigram-v1"
    project.post("labels/", name="ORG")
    project.add(CORPUS[:25], role="seed")
    assert train(project)["live"] == "trigram-v2"
    table = systems(project)
    assert [table[f"trigram-v{n}"]["missing_labels"] for n in (1, 2)] == [["ORG"], []]
    assert set(table["trigram-v2"]["scores"]["dev"]["labels"]) == {"PER", "LOC"}
    assert project.get("errors/?label=ORG")["count"] == 0 < project.get("errors/")["count"]
