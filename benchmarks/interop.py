"""Checks that other tools load our exports with every entity intact, and that seqeval agrees.

``python -m benchmarks.interop FOLDER [CHECK…]``. FOLDER holds a virtual environment for each
tool; missing ones are installed. doccano's server needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import corpora, peer_servers
from models_engine.formats.options import CODE_POINTS, ReadOptions
from models_engine.formats.reading import read_records
from models_engine.formats.writing import WRITERS, write_records
from models_engine.loading import untrained_tagger
from models_engine.scoring.counts import score
from models_engine.text.records import Record
from models_engine.text.spans import Span

REQUIREMENTS = {
    "nlp": ["spacy", "datasets", "seqeval"],
    "doccano": ["doccano==1.8.4", "marshmallow<4", "numpy<2", "setuptools<80"],
    "label-studio": ["label-studio==1.23.2"],
}
LABELS = ["PER", "LOC", "ORG"]
AWKWARD = [
    Record("𠮷😀去了南京", [Span(4, 6, "LOC")]),
    Record("北京上海都下雨", [Span(0, 2, "LOC"), Span(2, 4, "LOC")]),
    Record("　　南京下雨 ", [Span(2, 4, "LOC")]),
    Record("Anna Berg\xa0在\n#沪\t", [Span(0, 9, "PER"), Span(13, 14, "LOC")]),
    Record("今天下午没有会议。"),
]
SERVER_SENTENCES = 500


@dataclass
class Bench:
    environments: Path
    folder: Path
    records: list[Record]

    def environment(self, name: str) -> Path:
        path = self.environments / name
        if not path.exists():
            subprocess.run([sys.executable, "-m", "venv", path], check=True)
            subprocess.run([path / "bin" / "pip", "install", *REQUIREMENTS[name]], check=True)
        return path

    def export(self, format: str, records: list[Record]) -> Path:
        path = self.folder / f"{format}{WRITERS[format].suffix}"
        with path.open("wb") as stream:
            write_records(records, format, stream, labels=LABELS, title="Sample")
        return path

    def probe(self, tool: str, path: Path) -> Any:
        python = self.environment("nlp") / "bin" / "python"
        command = [
            str(python),
            "-I",
            str(Path(__file__).with_name("interop_probe.py")),
            tool,
            str(path),
        ]
        offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        settings = os.environ | offline | {"HF_HOME": str(self.folder / "cache")}
        return json.loads(subprocess.check_output(command, env=settings))

    def read_back(self, content: bytes, **options: Any) -> list[Any]:
        path = self.folder / "download"
        path.write_bytes(content)
        return sorted(map(_essence, read_records(path, options=ReadOptions(**options))))


Comparison = tuple[str, list[Any], list[Any]]
"""What is compared, the items that we expect, and those that the other tool gave."""


def _spans(record: Record) -> list[list[Any]]:
    return [list(span.key) for span in record.spans]


def _essence(record: Record) -> list[Any]:
    return [record.text, _spans(record)]


def check_spacy(bench: Bench) -> Iterator[Comparison]:
    plain = [replace(record, provenance={}) for record in bench.records]
    for what, records in (("two columns", plain), ("with who tagged", bench.records)):
        found = bench.probe("spacy", bench.export("bio", records))
        yield f"spacy convert, BIO, {what}", list(map(_spans, records)), found


def check_datasets(bench: Bench) -> Iterator[Comparison]:
    with zipfile.ZipFile(bench.export("huggingface", bench.records)) as archive:
        archive.extractall(bench.folder / "dataset")
    splits = {"seed": "train", "dev": "validation", "test": "test"}
    prefixes = {"person": "", "model": "machine_"}
    wanted = [
        [prefixes[r.provenance["tagged_by"]] + splits[r.provenance["set"]], *_essence(r)]
        for r in bench.records
    ]
    found = bench.probe("datasets", bench.folder / "dataset")
    yield "datasets.load_dataset", sorted(wanted), sorted(found)


def check_seqeval(bench: Bench) -> Iterator[Comparison]:
    """seqeval gets the gold tags straight from MSRA's file, so this checks our reader too."""
    gold = corpora.load("msra/test.bio")
    tagged = untrained_tagger("fmm").tag([record.text for record in gold])
    predicted = [Record(record.text, spans) for record, spans in zip(gold, tagged, strict=True)]
    columns = [
        [[row.split("\t")[-1] for row in block.split("\n")] for block in text.strip().split("\n\n")]
        for path in (corpora.DATA / "msra/test.bio", bench.export("bio", predicted))
        for text in [path.read_text(encoding="utf-8")]
    ]
    (bench.folder / "tags.json").write_text(json.dumps(columns), encoding="utf-8")
    theirs = bench.probe("seqeval", bench.folder / "tags.json")
    result = score([record.spans for record in gold], tagged)
    ours = result.by_label | {"micro avg": result.overall}
    wanted = [round(x or 0, 10) for c in ours.values() for x in (c.precision, c.recall, c.f)]
    yield "seqeval strict: P, R, F", wanted, [round(x, 10) for name in ours for x in theirs[name]]


def check_doccano(bench: Bench) -> Iterator[Comparison]:
    records = bench.records[:SERVER_SENTENCES]
    with peer_servers.doccano(bench.environment("doccano")) as ask:
        file = bench.export("doccano", records).read_bytes()
        base = f"/v1{peer_servers.doccano_project(ask, file)}"
        job = ask("POST", f"{base}/download", json={"format": "JSONL"})
        export = {"taskId": peer_servers.finish_doccano_job(ask, job)}
        content = ask("GET", f"{base}/download", params=export).content
    found = bench.read_back(content, offset_unit=CODE_POINTS)
    yield "doccano: import, export, read", sorted(map(_essence, records)), found


def check_label_studio(bench: Bench) -> Iterator[Comparison]:
    records = bench.records[:SERVER_SENTENCES]
    choices = "".join(f'<Label value="{label}"/>' for label in LABELS)
    view = f'<Labels name="label" toName="text">{choices}</Labels><Text name="text" value="$text"/>'
    project = {"title": "Sample", "label_config": f"<View>{view}</View>"}
    with peer_servers.label_studio(bench.environment("label-studio")) as ask:
        base = f"/api/projects/{ask('POST', '/api/projects/', json=project).json()['id']}"
        file = {"file": ("sample.json", bench.export("label-studio", records).read_bytes())}
        ask("POST", f"{base}/import", files=file)
        tasks = ask("GET", f"{base}/tasks", params={"page_size": len(records)}).content
        yield "Label Studio: tasks", sorted(map(_essence, records)), bench.read_back(tasks)
        # Its exports hold annotations only.
        wanted = sorted(_essence(r) for r in records if r.provenance["tagged_by"] == "person")
        for kind in ("JSON", "JSON_MIN", "CSV"):
            content = ask("GET", f"{base}/export", params={"exportType": kind}).content
            yield f"Label Studio: import, export {kind}, read", wanted, bench.read_back(content)


CHECKS: dict[str, Callable[[Bench], Iterator[Comparison]]] = {
    "spacy": check_spacy,
    "datasets": check_datasets,
    "seqeval": check_seqeval,
    "doccano": check_doccano,
    "label-studio": check_label_studio,
}


def sample() -> list[Record]:
    """Awkward texts and MSRA's test set, marked with each tagger and set in turn."""
    return [
        replace(
            record,
            meta={"domain": "news"},
            provenance={
                "tagged_by": ("person", "model")[n % 2],
                "set": ("seed", "dev", "test")[n % 3],
            },
        )
        for n, record in enumerate([*AWKWARD, *AWKWARD, *corpora.load("msra/test.bio")])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, metavar="FOLDER")
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(CHECKS))
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"unknown checks: {', '.join(unknown)}")
    failed = False
    with TemporaryDirectory() as folder:
        bench = Bench(arguments.environments.absolute(), Path(folder), sample())
        for name in arguments.checks or CHECKS:
            for what, wanted, found in CHECKS[name](bench):
                wrong = [pair for pair in zip_longest(wanted, found) if pair[0] != pair[1]]
                print(f"{what}: {len(wanted) - len(wrong)} of {len(wanted)} equal", flush=True)
                for ours, theirs in wrong[:3]:
                    print(f"  expected {ours!r}, found {theirs!r}")
                failed = failed or bool(wrong)
    sys.exit(failed)


if __name__ == "__main__":
    main()
