"""The tutorial's commands, with a script doing what its reader does on the pages."""

import json
import os
import re
import shlex
import subprocess
import sys

from tests.support.sentences import bare, demo_sentences
from tests.support.server import ROOT, Zhuanming


def commands(name):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.S)
    return [shlex.split(line) for block in blocks for line in block.splitlines()]


def test_the_tutorial_leads_from_a_text_to_an_export_a_model_and_a_backup(tmp_path):
    (start, *options), *others = commands("tutorial.md")
    assert commands("tutorial.zh.md") == commands("tutorial.md")
    assert os.access(ROOT / start, os.X_OK)  # It installs, as scripts/test has, and then serves.
    right = {row["text"]: row["spans"] for row in demo_sentences()}
    text = "\r\n".join(right).encode("gb18030")
    (tmp_path / "my-text.txt").write_bytes(text)

    with Zhuanming(tmp_path / "home", *options, env={"BROWSER": "true"}) as server:
        project = server.create_supervisor().new_project()
        project.add(text, "my-text.txt")
        project.api.finish(project.post("seed-sets/next/")["job"])
        for work in project.take(30):
            project.submit(work, bare(right.get(work["text"], [])))
        project.run("training-runs/")
        exported = project.api.download(project.run("exports/", format="jsonl")["url"])
        (tmp_path / "tagged.jsonl").write_bytes(exported)
        number = project.get("models/")["results"][0]["version"]
        model = project.api.download(f"{project.path}models/{number}/file/")
        (tmp_path / "model.zip").write_bytes(model)
        for program, *arguments in others:
            assert program == "zhuanming"
            command = [sys.executable, "-m", "annotator", *arguments]
            env = server.env | {"PYTHONPATH": str(ROOT)}
            subprocess.run(command, cwd=tmp_path, env=env, check=True)

    assert "B-PER" in (tmp_path / "tagged.conll").read_text("utf-8")
    assert json.loads((tmp_path / "machine.jsonl").read_text("utf-8").splitlines()[0])["spans"]
    assert (tmp_path / "my-backup.zip").stat().st_size
