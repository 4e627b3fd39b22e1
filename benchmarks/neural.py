"""The neural tagger on MSRA, and the quick models that it teaches.

Runs ``zhuanming train`` on a random seed, on one thread, and scores on test. ``--checkout`` adds
another release's code, measured the same way. With ``--keep``, what is finished is not run again.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.corpora import DATA, load, shuffled
from models_engine.scoring.counts import Counts, score
from models_engine.text.records import Record
from models_engine.text.spans import spans_from_json, spans_to_json

LABELS = ["PER", "LOC", "ORG"]
DEV_SENTENCES = 900
CORE_MINUTES = 30
"""The default time limit, 15 minutes, on two cores."""

_PROGRAM = "from annotator.cli.main import main; main()"
_TAGGING = """
import json, pathlib, sys, time
from models_engine.loading import load_tagger
from models_engine.text.spans import spans_to_json

tagger, texts = load_tagger(pathlib.Path(sys.argv[1])), json.load(sys.stdin)
tagger.tag(texts[:1])
started = time.process_time()
tagged = tagger.tag(texts)
print(json.dumps([time.process_time() - started, list(map(spans_to_json, tagged))]))
"""


@dataclass(frozen=True)
class Release:
    checkout: Path
    folder: Path

    def python(self, code: str, *arguments: object, given: str = "") -> str:
        settings = {"PYTHONPATH": str(self.checkout), "OMP_NUM_THREADS": "1"}
        return subprocess.run(
            [sys.executable, "-P", "-c", code, *map(str, arguments)],
            input=given, stdout=subprocess.PIPE, text=True, check=True, env=os.environ | settings,
        ).stdout  # fmt: skip

    def train(self, name: str, *options: object) -> float:
        """The command's processor seconds, start-up included."""
        kept = self.folder / f"{name}.seconds"
        if not kept.exists():
            before = _children_seconds()
            test = DATA / "msra/test.bio"
            self.python(_PROGRAM, "train", "--exclude", test, "--out", self.folder / name, *options)
            kept.write_text(str(_children_seconds() - before), encoding="utf-8")
        return float(kept.read_bytes())

    def report(self, name: str, scored: list[Record], *options: object) -> None:
        training, texts = self.train(name, *options), [record.text for record in scored]
        kept = self.folder / f"{name}-on-{len(texts)}.json"
        if not kept.exists():
            tagging = self.python(_TAGGING, self.folder / name, given=json.dumps(texts))
            kept.write_text(tagging, encoding="utf-8")
        seconds, tagged = json.loads(kept.read_bytes())
        found = score([record.spans for record in scored], map(spans_from_json, tagged))
        counts = [found.overall, *(found.by_label.get(label, Counts()) for label in LABELS)]
        speed = sum(map(len, texts)) / seconds
        scores = (f"{100 * (count.f or 0):.2f}" for count in counts)
        _row([self.checkout.name, name, *scores, round(training), round(speed)])


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _row(cells: Iterable[object]) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


def _written(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


@click.command(help=__doc__)
@click.option("--sentences", default=1000, help="The size of the seed.")
@click.option("--checkout", type=click.Path(exists=True, path_type=Path))
@click.option("--every", default=1, help="Tag only every nth sentence, to compare speeds sooner.")
@click.option("--teach", default=0, help="Characters to label for teaching.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for models and output.")
@click.option("--dev", is_flag=True, help="Score on the end of train, not on test.")
def main(
    sentences: int, checkout: Path | None, every: int, teach: int, keep: Path | None, dev: bool
) -> None:
    train = shuffled(load("msra/train.bio"))
    scored = (train[-DEV_SENTENCES:] if dev else load("msra/test.bio"))[::every]
    headings = ["Code", "Model", "F", *LABELS, "Training seconds", "Characters a second"]
    _row(headings)
    _row(["---"] * len(headings))
    with TemporaryDirectory() as temporary:
        folder = (keep or Path(temporary)).resolve() / str(sentences)
        seeds = ({"text": r.text, "spans": spans_to_json(r.spans)} for r in train[:sentences])
        seed = "--seed", _written(folder / "seed.jsonl", seeds)
        rest = ({"text": record.text} for record in train[sentences:-DEV_SENTENCES])
        raw = ("--raw", _written(folder / "raw.jsonl", rest)) if teach else ()
        for name, code in (("this", Path(__file__).parents[1]), ("other", checkout)):
            if code is None:
                continue
            release = Release(code.resolve(), folder / name)
            release.report("neural", scored, *seed, "--engine", "neural", "--minutes", CORE_MINUTES)
            teaching = "--teacher", release.folder / "neural", "--teach-characters", teach
            for engine in ("crf", "trigram") if teach else ():
                options = *seed, *raw, "--engine", engine
                release.report(engine, scored, *options)
                release.report(f"taught-{engine}", scored, *options, *teaching)


if __name__ == "__main__":
    main()
