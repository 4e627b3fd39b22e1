import io
import re
import zipfile
from collections import Counter

import pytest

from annotator.annotation.models import Revision
from models_engine.loading import load_tagger
from tests.platform.labels.support import (
    answer,
    exported,
    label_names,
    label_path,
    marked,
    merge,
    refusal,
    rename,
    split,
    swap,
)
from tests.platform.support import listed_names, names_in, run_steps
from tests.support.api import jsonl
from tests.support.sentences import demo_sentences, record, unlabelled

SENTENCES = demo_sentences()
ANSWERS = (
    "labels/", "models/", "names/?page_size=500", "entities/", "patterns/", "word-lists/",
    "rule-labels/", "questions/", "my-work/", "review/agreement/", "review/students/",
    "review/consistency/strings/", "highlights/", "errors/",
)  # fmt: skip


def page(project, path):
    response = project.api.client.get(f"/projects/{project.id}/{path}")
    assert response.status_code == 200
    return response.content.decode()


def upload(project, path, name, text, **body):
    return project.api.ok("POST", project.path + path, body, file=(name, text.encode()))


@pytest.fixture
def lived_in(project, first, second):
    """With something of every kind that holds a label."""
    project.api.patch(project.path, auto_train_characters=0, live_policy="trigram")
    project.add(SENTENCES[0:150:3], role="seed")
    project.add(SENTENCES[1:90:3], role="test")
    project.add([*unlabelled(SENTENCES[2:30:3]), *SENTENCES[32:60:3]])
    upload(project, "word-lists/", "places.txt", "青石渡\n", label="LOC")
    upload(project, "word-lists/", "mixed.txt", "欧阳远山\t人名\n白鹭洲\tLOC\n")
    project.post("patterns/", text="《…》", label="ORG")
    project.post("entities/", name="南京", label="LOC")
    project.post("guideline/rulings/", rule="Whole.", example="[LOC 南京市]", requeue=False)
    project.api.ok(
        "POST", project.path + "outside-systems/", {"name": "other"},
        file=("other.jsonl", jsonl(SENTENCES[1:90:3])),
    )  # fmt: skip
    project.draw(150, strategy="random", overlap_share=1)
    for desk, end in ((first, 2), (second, 3)):
        for work in desk.take(2):
            desk.submit(work, [{"start": 0, "end": end, "label": "PER"}])
            desk.api.post(f"assignments/{work['id']}/questions/", start=0, end=2, label="PER")
    project.post("fixes/", text="的", action="tag", new_label="ORG", set="corpus")
    project.run("training-runs/", engines=["trigram"])
    project.run("review/consistency/", doubts=False)
    run_steps()
    return project


def everything(project, student):
    found = {path: project.get(path) for path in ANSWERS}
    found["search"] = project.get("search/?text=京")
    found["desk"], found["work"] = student.take(5), student.get("my-work/")
    found["tagged"] = project.post("tag/", text="林晓舟去南京大学了。")
    found["export"] = project.export()
    found["guideline"] = project.get("guideline/")["markdown"]
    return found


def facts(value, names=None, path=""):
    """Each value with the keys that lead to it, under other names and in no order."""

    def renamed(text):
        label = "(?<![A-Za-z])(PER|LOC|ORG)(?![A-Za-z])"
        return re.sub(label, lambda found: names[found[0]], text) if names else text

    if isinstance(value, list):
        return sum((facts(each, names, path) for each in value), Counter())
    if not isinstance(value, dict):
        return Counter([(path, renamed(value) if isinstance(value, str) else value)])
    # The keys of a mapping are another system's labels, and intervals are drawn by chance.
    keys = {key: key if path.endswith("label_map") else renamed(key) for key in value}
    kept = (
        key for key in value if key not in ("id", "naming", "proposed") and "interval" not in key
    )
    return sum((facts(value[key], names, f"{path}.{keys[key]}") for key in kept), Counter())


def test_renaming_changes_the_names_everywhere_and_nothing_else(lived_in, first):
    project, names = lived_in, {"PER": "LOC", "LOC": "PER", "ORG": "Body 2"}
    before, stored = everything(project, first), list(Revision.objects.values())
    swap(project, "PER", "LOC")
    rename(project, "ORG", "Body 2")
    at_once = project.get("models/")
    run_steps()
    after = everything(project, first)

    assert label_names(project) == ["LOC", "PER", "Body 2"]
    assert facts(at_once) == facts(before["models/"], names)
    assert facts(after) == facts(before, names)
    assert list(Revision.objects.values()) == stored
    assert "Renamed the label ORG to Body 2." in page(project, "log/")
    assert '<mark data-label="ORG">' in page(project, "guideline/1/")
    assert '<mark data-label="Body 2">' in page(project, "guideline/")
    assert project.run("training-runs/", engines=["trigram"])["unchanged"]


def test_models_follow_a_merge_and_a_rename_also_when_they_are_downloaded(lived_in, tmp_path):
    project, text = lived_in, SENTENCES[0]["text"] + SENTENCES[3]["text"] + SENTENCES[6]["text"]
    before = project.post("tag/", text=text)["spans"]
    training = project.post("training-runs/", engines=["trigram"], iterate=True)
    run_steps(3)
    rename(project, "LOC", "Place")
    merge(project, "ORG", "Place")
    project.api.finish(training)
    run_steps()
    project.api.finish(project.api.put(project.path + "live-model/", version=1))

    wanted = [s | {"label": "PER" if s["label"] == "PER" else "Place"} for s in before]
    assert {"LOC", "ORG"} <= {span["label"] for span in before}
    assert project.post("tag/", text=text)["spans"] == wanted
    for number in (1, 2):
        content = project.api.download(f"{project.path}models/{number}/file/")
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / f"v{number}")
        assert set(load_tagger(tmp_path / f"v{number}").labels) == {"PER", "Place"}
    for row in project.get("models/")["results"]:
        assert set(row["scores"]["test"]["labels"]) == {"PER", "Place"}
        assert not row.get("missing_labels")
    assert listed_names(project) == names_in(project.export())


def test_unsent_work_keeps_its_meaning_when_two_names_are_swapped(project, first):
    project.add(["张三去南京", "李四去北京"])
    project.draw(strategy="random")
    work = {row["text"]: row for row in first.take()}
    swap(project, "PER", "LOC")
    old = record("[PER 张三]去[LOC 南京]")
    first.submit(
        work[old["text"]], old["spans"], shown=old["spans"], naming=work[old["text"]]["naming"]
    )
    [fresh] = first.take()
    first.submit(fresh, record("[LOC 李四]去[PER 北京]")["spans"], naming=fresh["naming"])
    assert exported(project) == {"[LOC 张三]去[PER 南京]": [], "[LOC 李四]去[PER 北京]": []}


def test_a_page_of_running_text_that_stayed_open_keeps_its_meaning(project):
    project.add(["张三去南京"])
    text = project.get(f"documents/{project.get('documents/')['results'][0]['id']}/text/")
    [line], spans = text["sentences"], record("[PER 张三]去[LOC 南京]")["spans"]
    swap(project, "PER", "LOC")
    split(project, "ORG", "School")
    seen = {"in_force": text["in_force"], "naming": text["naming"], "base_revision": None}
    project.api.put(f"{project.path}sentences/{line['id']}/reading/", spans=spans, **seen)
    assert exported(project) == {"[LOC 张三]去[PER 南京]": ["ORG", "School"]}


def test_scripts_and_files_may_go_on_using_a_former_name(project, first):
    project.add(["张三来了"])
    project.draw()
    waiting = project.upload([record("[PER 王五]走了")], role="seed")
    rename(project, "PER", "Hero")
    rename(project, "Hero", "Figure")
    project.api.finish(waiting)
    answer(first, "[Hero 张三]来了")
    project.add([record("[Hero 李四]来了")], "later.jsonl", role="seed")
    assert set(exported(project)) == {"[Figure 张三]来了", "[Figure 王五]走了", "[Figure 李四]来了"}


def test_a_former_name_can_go_to_a_new_label(project, first):
    project.add([record("[PER 张三]见老虎")], role="seed")
    rename(project, "PER", "Human")
    project.post("labels/", name="PER")
    project.add([record("[Human 李四]见[PER 小虎]")], "later.jsonl", role="seed")
    upload(project, "word-lists/", "list.txt", "大黄牛\tPER\n小王五\tHuman\n")
    project.add(["小王五牵大黄牛"], "raw.jsonl")
    project.draw()

    assert [marked(row) for row in first.take()] == ["[Human 小王五]牵[PER 大黄牛]"]
    rows = exported(project)
    assert (rows["[Human 张三]见老虎"], rows["[Human 李四]见[PER 小虎]"]) == (["PER"], [])
    assert [hit["text"] for hit in project.get("names/?label=PER")["results"]] == ["大黄牛", "小虎"]


def test_an_import_that_is_staged_follows_a_rename(project, first):
    project.add(["张三来了"])
    project.draw()
    job = project.upload([record("[PER 张三]来了"), record("去[LOC 南京]")], "b.jsonl", role="seed")
    run_steps(1)
    swap(project, "PER", "LOC")
    project.api.finish(job)
    assert exported(project) == {"[LOC 张三]来了": [], "去[PER 南京]": []}


def test_a_name_that_is_taken_or_unfit_is_refused(project):
    path = label_path(project, "PER")
    assert "already has" in refusal(project, "PATCH", path, name="loc")
    assert "spaces" in refusal(project, "PATCH", path, name="(inner)")
    assert rename(project, "PER", " Per\u3000 son ")["name"] == "Per son"


def test_each_project_has_its_own_names(supervisor, project):
    other = supervisor.new_project()
    rename(project, "PER", "Hero")
    listed = supervisor.get("projects/")["results"]
    assert [each["labels"][0]["name"] for each in listed] == ["Hero", "PER"]
    assert label_names(other)[0] == "PER"
