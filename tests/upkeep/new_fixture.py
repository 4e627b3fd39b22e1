"""Stores a home folder as this checkout writes it: ``python -m tests.upkeep.new_fixture NAME``.

A real server is driven through every app, on invented sentences. The students are scripted.
"""

import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.api import jsonl
from tests.support.encoders import invented_sentences, save_tiny_encoder
from tests.support.server import ROOT, Zhuanming

FILES = Path(__file__).with_name("files")
ALL = invented_sentences(420)
SEEDS, DEV, TEST, SUGGESTED, RAW = ALL[:120], ALL[120:160], ALL[160:190], ALL[190:220], ALL[220:]
ANSWERS = {row["text"]: row["spans"] for row in ALL}
WORDS = ["昨天", "经理", "参观", "明年", "我们", "股票", "证券", "投资"]
ENCODER = "tiny-encoder"
"""Relative to the workers' folder, so that no path of this machine is stored."""


def wait_for_every_job(project):
    while project.get("jobs/?unfinished=true")["results"]:
        time.sleep(3)


def import_text(project):
    words = ("words.txt", "\n".join(WORDS).encode())
    project.api.ok("POST", project.path + "word-lists/", {"replaces_default": True}, file=words)
    project.add("\n".join(row["text"] for row in RAW).encode("gb18030"), "原文.txt")
    project.add(SUGGESTED, "suggested.jsonl")
    for role, records in {"seed": SEEDS, "dev": DEV, "test": TEST}.items():
        project.add(records, f"{role}.jsonl", role=role)
    project.add(["这一句只预览过。"], "previewed.jsonl", preview=True)
    output = ("other.jsonl", jsonl(row | {"spans": row["spans"][:1]} for row in TEST))
    project.api.ok("POST", project.path + "outside-systems/", {"name": "other"}, file=output)


def correct(project, first, second, reviewer):
    """Agreements, two disputes of which one is ruled on, a skip, a question and open work."""
    project.draw(300, overlap_share=1)
    for student in (first, second):
        *work, skipped, left_open = sorted(student.take(50), key=lambda each: each["text"])
        for index, assignment in enumerate(work):
            spans = ANSWERS[assignment["text"]]
            if student is second and index < 2:
                spans = [spans[0] | {"end": spans[0]["end"] - 1}, *spans[1:]]
            student.submit(assignment, spans, active_ms=4_000)
    second.api.put(f"assignments/{skipped['id']}/skip/", reason="bad_split", note="断句不对")
    question = second.api.post(f"assignments/{left_open['id']}/questions/", start=0, end=2)
    dispute = reviewer.get("review/disputes/")["results"][0]
    path = f"review/sentences/{dispute['sentence']}/"
    ruling = {"spans": ANSWERS[dispute["text"]], "reason": "名称要标完整。"}
    base = reviewer.get(path)["base_revision"]
    reviewer.api.put(reviewer.path + path, base_revision=base, **ruling)
    rule = {"rule": "“号”是机构名的一部分。", "text": "快鱼号", "example": "[ORG 快鱼号]的经理"}
    project.post("guideline/rulings/", **rule, questions=[question["id"]])


def fill(server):
    project = server.create_supervisor().new_project(name="格式样本")
    project.api.patch(project.path + "neural/", encoder=ENCODER, minutes=0)
    project.post("invitations/", role="student")
    people = [server.add_member(project, name) for name in ("first", "second")]
    import_text(project)
    correct(project, *people, server.add_member(project, "reviewer", "reviewer"))
    project.post("fixes/", text="明年", action="tag", new_label="LOC", source="model")
    undone = project.post("fixes/", text="经理", action="tag", new_label="PER")
    project.post(f"fixes/{undone['id']}/undo/")
    project.run("training-runs/")
    project.api.patch(project.path + "neural/", minutes=1)
    project.run("neural/rounds/")
    wait_for_every_job(project)
    project.api.patch(project.path + "neural/", minutes=0)
    project.run("review/consistency/")
    project.run("curve-runs/", engine="trigram")
    wait_for_every_job(project)
    texts = [row["text"] for row in invented_sentences(430)[420:]]
    return {
        "project": project.id,
        "student": {"username": people[0].username, "password": people[0].password},
        "records": project.export(),
        "tagged": project.post("tag/", texts=texts),
    }


def tagged_by_each_model(home, texts):
    from models_engine.loading import load_tagger

    with closing(sqlite3.connect(home / "zhuanming.sqlite3")) as database:
        paths = [path for (path,) in database.execute("SELECT path FROM tagging_modelversion")]
    return {
        path: [[span.key for span in spans] for spans in load_tagger(home / path).tag(texts)]
        for path in paths
    }


def anonymous(member):
    return member.replace(uname="", gname="", deep=False)


def store(home, expected, name):
    with closing(sqlite3.connect(home / "zhuanming.sqlite3", isolation_level=None)) as database:
        database.execute("DELETE FROM jobs_worker")  # Workers are named after their machine.
        database.execute("VACUUM")
    (home / "expected.json").write_text(json.dumps(expected, ensure_ascii=False), "utf-8")
    # Not a zip archive, which would hold the lexicon once for each model.
    with tarfile.open(FILES / f"{name}.tar.xz", "w:xz", preset=9) as archive:
        for part in ("expected.json", "zhuanming.sqlite3", "uploads", "models", "exports"):
            archive.add(home / part, part, filter=anonymous)


def main(name):
    save_tiny_encoder(ROOT / ENCODER)
    try:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            with Zhuanming(home, "--workers", "1", env={"ZHUANMING_NEURAL": "yes"}) as server:
                expected = fill(server)
            texts = [row["text"] for row in expected["tagged"]["results"]]
            store(home, expected | {"models": tagged_by_each_model(home, texts)}, name)
    finally:
        shutil.rmtree(ROOT / ENCODER)


if __name__ == "__main__":
    main(sys.argv[1])
