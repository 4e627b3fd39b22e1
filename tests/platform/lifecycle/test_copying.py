from tests.platform.support import run_steps
from tests.support.encoders import invented_sentences
from tests.support.project_files import delete

TEXTS = [row["text"] for row in invented_sentences(70)[60:]] + ["夔龘麤来了"]


def setup_of(project):
    lists = [project.get(path) for path in ("labels/", "word-lists/", "patterns/")]
    rows = [rows["results"] if isinstance(rows, dict) else rows for rows in lists]
    return (
        [[row | {"id": None} for row in each] for each in rows],
        project.get("guideline/")["markdown"],
        project.get()["nested"],
    )


def tags_of(project):
    rows = project.post("tag/", texts=TEXTS)["results"]
    return [[(s["start"], s["end"], s["label"]) for s in row["spans"]] for row in rows]


def test_a_new_project_takes_over_the_setup_and_outlives_the_old(supervisor):
    old = supervisor.new_project(labels=["PER", "LOC", "ORG", "TIME"], auto_train_characters=0)
    words = ("words.txt", "夔龘麤\n".encode())
    supervisor.ok(
        "POST", old.path + "word-lists/", {"label": "PER", "replaces_default": True}, words
    )
    old.post("patterns/", text="[0-9]+号楼", label="LOC", is_regex=True)
    supervisor.put(old.path + "guideline/", markdown="# 我们的规则")
    old.post("members/", people="student")
    old.add(invented_sentences(60), role="seed")
    [model] = old.run("training-runs/", engines=["trigram"])["models"]
    supervisor.finish(supervisor.put(old.path + "live-model/", version=1))
    setup, tags = setup_of(old), tags_of(old)
    assert all(setup[0]) and any(tags)

    supervisor.patch(old.path, archived=True)
    new = type(old)(supervisor, supervisor.post("projects/", name="续", start_from=old.id)["id"])
    run_steps()
    delete(old)
    assert (setup_of(new), tags_of(new)) == (setup, tags)
    assert [row["name"] for row in new.get("models/")["results"] if row["live"]] == [model["name"]]
    assert (new.get("members/")["count"], new.get("documents/")["count"]) == (1, 0)
    new.add(["夔龘麤来了"])
    new.draw()
    assert new.take()[0]["spans"][0]["end"] == 3


def test_only_its_supervisor_starts_from_a_project(project, add_member):
    reviewer = add_member("reviewer", "reviewer", to=project)
    add_member("reviewer", "supervisor", to=project.api.new_project())
    body = {"name": "续", "start_from": project.id}
    assert reviewer.api.call("POST", "projects/", body).status_code == 403
    assert project.api.call("POST", "projects/", body | {"labels": ["人"]}).status_code == 400
