import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.api import jsonl
from tests.support.sentences import demo_sentences
from tests.support.server import ROOT
from tests.support.services import require


def test_the_curl_walk_through_imports_trains_and_exports(server, tmp_path):
    require("curl")
    [script] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)
    sentences = demo_sentences()
    (tmp_path / "corpus.txt").write_text("\n".join(s["text"] for s in sentences[1::2]), "utf-8")
    (tmp_path / "seed.jsonl").write_bytes(jsonl(sentences[::2]))
    environment = os.environ | {
        "ZHUANMING": server.url,
        "TOKEN": server.supervisor.session.headers["Authorization"].split()[1],
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "NO_PROXY": "*",
    }
    done = subprocess.run(
        [require("bash"), "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    assert '"start":2,"end":4,"label":"LOC"' in done.stdout
    rows = [
        json.loads(line) for line in (tmp_path / "tagged.jsonl").read_text("utf-8").splitlines()
    ]
    assert "".join(row["text"] for row in rows) == "".join(
        sentence["text"] for sentence in sentences[1::2] + sentences[::2]
    )
    assert {row["provenance"]["source"].split("-")[0] for row in rows} in (
        {"import", "crf"},
        {"import", "trigram"},
    )
