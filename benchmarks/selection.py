"""The characters read and the edits made to reach an F, with selected and with random sentences.

``python -m benchmarks.selection FOLDER [msra] [resume] [neural]``. Each comparison keeps its table
and its plot in FOLDER, and goes on there after an interruption.
"""

import sys
from dataclasses import replace
from pathlib import Path

from benchmarks import corpora
from benchmarks.recipe_runs import percent, print_heading, print_row
from models_engine.method.comparison import Comparison
from models_engine.method.inputs import Teaching, TrainingInput
from models_engine.method.selection import SELECTED
from models_engine.method.simulation import Scenario
from models_engine.method.simulation_results import effort_to_reach, mean_effort, runs_of
from models_engine.neural.options import NeuralOptions


def scenario_of(files: str) -> Scenario:
    """Of the quick engines only the CRF is trained, which takes half the time of both."""
    train, test = (corpora.load(files.format(part)) for part in ("train", "test"))
    labels = sorted({span.label for record in train for span in record.spans})
    return Scenario(train, test, TrainingInput(labels, [], engines=("crf",)))


def msra() -> Comparison:
    goals = [10_000, 30_000, 70_000, 150_000, 260_000, 430_000, 700_000, 1_100_000]
    return Comparison(scenario_of("msra/{}.bio"), goals, draws=3, target=0.865)


def resume() -> Comparison:
    goals = [2_000, 5_000, 10_000, 18_000, 30_000, 50_000, 80_000]
    return Comparison(scenario_of("resume/{}.bmes"), goals, draws=3, target=0.92)


def neural() -> Comparison:
    """Quick models choose in the early rounds, and the encoder is fine-tuned from the third on."""
    quick = scenario_of("msra/{}.bio")
    training = replace(
        quick.training,
        engines=("crf", "neural"),
        options={"neural": NeuralOptions(minutes=7)},
        teaching=Teaching(characters=0),
    )
    scenario = replace(quick, training=training, slow_from=28_000)
    return Comparison(scenario, [8_000, 16_000, 28_000, 43_000], [SELECTED], target=0.865)


def measure(name: str, comparison: Comparison, folder: Path) -> None:
    size, f = sum(len(record.text) for record in comparison.scenario.corpus), comparison.target or 1
    for strategy, runs in runs_of(comparison.run(folder)).items():
        efforts = (effort_to_reach(run, f) for run in runs)
        each = ", ".join(f"{effort.characters:,.0f}" if effort else "-" for effort in efforts)
        figures = ["-"] * 3
        if mean := mean_effort(runs, f):
            figures = [
                f"{mean.characters:,.0f}",
                percent(mean.characters / size),
                f"{mean.edits:,.0f}",
            ]
        print_row(name, percent(f), strategy, *figures, each)


def main() -> None:
    comparisons = {comparison.__name__: comparison for comparison in (msra, resume, neural)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(comparisons):
        raise SystemExit(__doc__)
    print_heading("Corpus", "F", "Strategy", "Characters", "% of train", "Edits", "Each draw")
    for name in sys.argv[2:] or ("msra", "resume"):
        measure(name, comparisons[name](), Path(sys.argv[1]) / name)


if __name__ == "__main__":
    main()
