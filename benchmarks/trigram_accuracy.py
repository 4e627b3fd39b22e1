"""Entity F of the trigram engine, trained as ``zhuanming train`` does it."""

from benchmarks import corpora
from benchmarks.recipe_runs import percent, print_heading, print_row, scored, texts, trained
from models_engine.loading import load_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.text.records import Record


def measure(
    name: str, seeds: list[Record], rest: list[Record], test: list[Record], target: str = ""
) -> None:
    labels = sorted({span.label for record in seeds for span in record.spans})
    with trained(TrainingInput(labels, [seeds], refit=True), texts(rest), test) as model:
        overall = scored(load_tagger(model.folder), test).overall
    print_row(name, *map(percent, (overall.precision, overall.recall, overall.f)), target)


def main() -> None:
    print_heading("Training text", "P", "R", "F", "Target")
    train, test = corpora.shuffled(corpora.load("msra/train.bio")), corpora.load("msra/test.bio")
    for size, target in ((200, ""), (1000, "68"), (5625, "")):
        name = f"MSRA, {size:,} sentences and the rest unlabelled"
        measure(name, train[:size], train[size:], test, target)
    measure("MSRA, all of train", train, [], test, "86.5")
    for name, files, target in (
        ("Resume, 8 labels", "resume/{}.bmes", "88"),
        ("Universal NER (GSDSimp)", "uner-gsdsimp/{}.iob2", ""),
    ):
        train, test = (corpora.load(files.format(part)) for part in ("train", "test"))
        measure(name, train, [], test, target)


if __name__ == "__main__":
    main()
