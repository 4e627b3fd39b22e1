"""The neural tagger on MSRA, and the quick models that it teaches.

Trains as ``zhuanming train`` does, on a random seed with the rest of train as raw text, and scores
on test. With --keep, a second run reuses the finished steps of the first.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.corpora import load, shuffled
from models_engine.loading import load_tagger
from models_engine.method.inputs import Teaching, TrainedModel, TrainingInput
from models_engine.method.raw_files import RawFiles
from models_engine.method.recipe import Recipe
from models_engine.neural.options import NeuralOptions
from models_engine.scoring.counts import score
from models_engine.text.folding import fingerprint
from models_engine.text.records import Record
from models_engine.text.spans import spans_from_json, spans_to_json

LABELS = ["PER", "LOC", "ORG"]
DEV_SENTENCES = 900
CORE_MINUTES = 30
"""The default time limit, 15 minutes, on two cores."""


def measured(path: Path, work: Callable[[], Any]) -> tuple[Any, float]:
    """The work's result and processor seconds, from the file if an earlier run has left one."""
    if not path.exists():
        started = time.process_time()
        result = work()
        path.write_text(json.dumps([result, time.process_time() - started]), encoding="utf-8")
    result, seconds = json.loads(path.read_bytes())
    return result, seconds


def run(
    folder: Path, given: TrainingInput, raw: list[str], test: list[Record]
) -> list[TrainedModel]:
    Recipe.create(folder, given)
    began = time.perf_counter()
    with TemporaryDirectory() as shards:
        recipe = Recipe(folder, RawFiles(Path(shards) / "raw", raw))
        _, seconds = measured(folder / "training.json", recipe.run)
    waited = time.perf_counter() - began
    print(f"{folder.name}: {seconds:.0f} processor seconds, {waited:.0f} by the clock", flush=True)
    for model in recipe.results():
        report(folder, model, test)
    return recipe.results()


def report(folder: Path, model: TrainedModel, test: list[Record]) -> None:
    texts = [record.text for record in test]
    tagged, seconds = measured(
        folder / f"{model.engine}-on-{len(test)}.json",
        lambda: list(map(spans_to_json, load_tagger(model.folder).tag(texts))),
    )
    found = score([record.spans for record in test], map(spans_from_json, tagged))
    rows = {"all": found.overall} | dict(found.by_label)
    print(f"  {model.engine}: F", *(f"{name} {100 * (c.f or 0):.2f}" for name, c in rows.items()))
    print(f"  {sum(map(len, texts)) / seconds:.0f} characters a processor second, with loading")
    if model.engine == "neural":
        print(" ", {key: model.details[key] for key in ("plan", "eight_bit", "eight_bit_drift")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=1000, help="the size of the seed")
    parser.add_argument("--teach", type=int, default=0, help="characters to label for teaching")
    parser.add_argument("--keep", type=Path, help="a folder for the models and their output")
    parser.add_argument("--dev", action="store_true", help="score on the end of train, not on test")
    options = parser.parse_args()

    train, test = shuffled(load("msra/train.bio")), load("msra/test.bio")
    seeds = train[: options.sentences]
    raw = [record.text for record in train[options.sentences : -DEV_SENTENCES]]
    scored = train[-DEV_SENTENCES:] if options.dev else test

    def given(*engines: str, **more: Any) -> TrainingInput:
        excluded = {fingerprint(record.text) for record in test}
        return TrainingInput(
            LABELS, [seeds], engines=engines, refit=True, excluded=excluded, **more
        )

    with TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve() / str(options.sentences)
        neural = NeuralOptions(minutes=CORE_MINUTES / torch.get_num_threads())
        [teacher] = run(folder / "neural", given("neural", options={"neural": neural}), raw, scored)
        if options.teach:
            taught = given("crf", "trigram", teaching=Teaching(str(teacher.folder), options.teach))
            run(folder / f"taught-{options.teach}", taught, raw, scored)
            run(folder / "untaught", given("crf", "trigram"), raw, scored)


if __name__ == "__main__":
    main()
