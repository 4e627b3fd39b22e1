"""Import and export of pre-tagged sentences, against doccano, from upload to download."""

import io
import json
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from benchmarks import peer_servers
from benchmarks.scale.corpus import documents
from benchmarks.scale.stages import timed
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.loading import FIRST_HIGHLIGHTER, untrained_tagger
from models_engine.text.sentences import split_sentences

SENTENCES = 100_000


def _distinct_sentences() -> Iterator[str]:
    """Without those that need an offset unit, and those that doccano would trim."""
    seen = set()
    for _, text in documents():
        for start, end in split_sentences(text):
            sentence = text[start:end]
            is_plain = sentence.isprintable() and max(sentence) <= "\uffff"
            if is_plain and sentence not in seen and len(split_sentences(sentence)) == 1:
                seen.add(sentence)
                yield sentence


def tagged_file(folder: Path) -> Path:
    """doccano's JSON lines, tagged by the rules."""
    path = folder / "tagged.jsonl"
    if not path.exists():
        texts = list(islice(_distinct_sentences(), SENTENCES))
        tagged = untrained_tagger(FIRST_HIGHLIGHTER, DEFAULT_LABELS, []).tag(texts)
        rows = (
            {"text": text, "label": [span.key for span in spans]}
            for text, spans in zip(texts, tagged, strict=True)
        )
        path.write_bytes("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in rows).encode())
    return path


def _check(given: bytes, exported: bytes) -> None:
    def essence(content: bytes) -> list[Any]:
        rows = map(json.loads, content.splitlines())
        return sorted((row["text"], sorted(row["label"])) for row in rows)

    if essence(given) != essence(exported):
        raise SystemExit("The export does not hold what was imported.")


def ours(project: Any, content: bytes) -> dict[str, float]:
    """The import includes the first highlights, which doccano does not make."""
    importing = sum(timed(project, lambda: project.upload(content))[1:])
    began = time.perf_counter()
    result, _, _ = timed(project, lambda: project.post("exports/", format="doccano"))
    exported = project.api.download(result["url"])
    exporting = time.perf_counter() - began
    _check(content, exported)
    return {"Import": importing, "Export": exporting}


def doccanos(ask: peer_servers.Client, content: bytes) -> tuple[str, dict[str, float]]:
    """Also gives the path of its project."""
    began = time.perf_counter()
    path = peer_servers.doccano_project(ask, content)
    imported_at = time.perf_counter()
    job = ask("POST", f"/v1{path}/download", json={"format": "JSONL"})
    task = {"taskId": peer_servers.finish_doccano_job(ask, job)}
    archive = ask("GET", f"/v1{path}/download", params=task).content
    seconds = {"Import": imported_at - began, "Export": time.perf_counter() - imported_at}
    with ZipFile(io.BytesIO(archive)) as files:
        _check(content, files.read(files.namelist()[0]))
    return path, seconds
