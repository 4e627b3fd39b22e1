"""The experiment of Fang, Gao and Sheng (2004) at MSRA's scale.

The corpus is MSRA's training text, and the nested seed sets are 1/8, 2/8 and 3/8 of it.
"""

from benchmarks import corpora
from benchmarks.recipe_runs import percent, print_heading, print_row, scored, texts, trained
from models_engine.lexicon.labels import DEFAULT_LABELS
from models_engine.loading import load_tagger, untrained_tagger
from models_engine.method.inputs import TrainingInput
from models_engine.scoring.counts import Counts
from models_engine.tagger import Tagger


def main() -> None:
    train, test = corpora.shuffled(corpora.load("msra/train.bio")), corpora.load("msra/test.bio")

    def row(name: str, tagger: Tagger, weight: float | None = None) -> None:
        result = scored(tagger, test)
        by_label = (result.by_label.get(label, Counts()) for label in DEFAULT_LABELS)
        cells = (f"{percent(c.precision)} / {percent(c.recall)}" for c in by_label)
        print_row(name, *cells, percent(result.overall.f), f"{weight:.3f}" if weight else "")

    print_heading("Tagger", *(f"{label} P / R" for label in DEFAULT_LABELS), "F", "λ")
    row("FMM", untrained_tagger("fmm"))
    row("Rules", untrained_tagger("rules"))
    with trained(
        TrainingInput(DEFAULT_LABELS, [], method="bootstrap"), texts(train), test
    ) as model:
        rounds = len(model.details["iterations"])
        row(f"Baseline bootstrap ({rounds} rounds)", load_tagger(model.folder))

    eighth = len(train) // 8
    seeds = [train[number * eighth : (number + 1) * eighth] for number in range(3)]
    with trained(TrainingInput(DEFAULT_LABELS, seeds), texts(train), test) as model:
        for component in model.components:
            row(str(component.title), load_tagger(component.folder), component.weight)
        row("Interpolated", load_tagger(model.folder))


if __name__ == "__main__":
    main()
