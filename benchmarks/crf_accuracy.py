"""Entity F and calibration of the CRF, trained as ``zhuanming train --engine crf`` does it."""

import numpy as np

from benchmarks import corpora
from benchmarks.recipe_runs import percent, print_heading, print_row, scored, texts, trained
from models_engine.chain.doubt import expected_errors
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.loading import load_tagger, untrained_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.scoring.intervals import score_with_intervals
from models_engine.tagger import Tagger
from models_engine.text.records import Record

BINS = 10


def calibration_error(tagger: Tagger, test: list[Record]) -> float | None:
    """The mean gap between the confidence of chosen spans and their precision, in ten bins."""
    rows = [
        (span.confidence, span.key in {wanted.key for wanted in record.spans})
        for record, spans in zip(test, tagger.tag(texts(test)), strict=True)
        for span in spans
        if span.confidence is not None
    ]
    if not rows:
        return None
    confidences, right = np.array(rows).T
    gaps = np.bincount((confidences * BINS).astype(int), confidences - right)
    return float(np.abs(gaps).sum() / len(rows))


def print_scores(name: str, tagger: Tagger, test: list[Record], target: str) -> None:
    result = score_with_intervals([record.spans for record in test], tagger.tag(texts(test)))
    low, high = map(percent, result["interval"])
    gap = calibration_error(tagger, test)
    counts = scored(tagger, test).overall
    errors = counts.predicted + counts.gold - 2 * counts.correct
    expected = sum(map(expected_errors, tagger.analyse(texts(test))))
    print_row(
        name,
        *(percent(result[measure]) for measure in ("precision", "recall", "f")),
        f"{low}–{high}",
        target,
        percent(gap),
        "-" if gap is None else f"{expected / errors:.2f}",
    )


def measure(
    name: str, seeds: list[Record], rest: list[Record], test: list[Record], target: str = ""
) -> None:
    labels = sorted({span.label for record in seeds for span in record.spans})
    given = TrainingInput(labels, [seeds], engines=("crf",), refit=True)
    with trained(given, texts(rest), test) as model:
        print_scores(name, load_tagger(model.folder), test, target)


def main() -> None:
    calibration = "Calibration error", "Expected ÷ real errors"
    print_heading("Training text", "P", "R", "F", "95% interval", "Target", *calibration)
    train, test = corpora.load("msra/train.bio"), corpora.load("msra/test.bio")
    print_scores("MSRA, none (rules)", untrained_tagger("rules", DEFAULT_LABELS), test, "62")
    order = corpora.shuffled(train)
    for size, target in ((200, ""), (1000, "75"), (5625, "")):
        name = f"MSRA, {size:,} sentences and the rest unlabelled"
        measure(name, order[:size], order[size:], test, target)
    measure("MSRA, all of train", train, [], test, "91.5")
    for name, files, target in (
        ("Resume", "resume/{}.bmes", "94"),
        ("Universal NER", "uner-gsdsimp/{}.iob2", ""),
    ):
        train, test = (corpora.load(files.format(part)) for part in ("train", "test"))
        if name == "Universal NER":
            print_scores(f"{name}, none (rules)", untrained_tagger("rules"), test, "")
        measure(f"{name}, all of train", train, [], test, target)


if __name__ == "__main__":
    main()
