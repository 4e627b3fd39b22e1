"""What simulated rounds add up to: a table, and the effort that reaching an F took."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from itertools import pairwise
from typing import NamedTuple

from models_engine.method.simulation import Round


class Effort(NamedTuple):
    characters: float
    edits: float


def runs_of(rounds: Iterable[Round]) -> dict[str, list[list[Round]]]:
    """By strategy, the rounds of each draw."""
    runs: dict[str, dict[int, list[Round]]] = defaultdict(lambda: defaultdict(list))
    for result in rounds:
        runs[result.strategy][result.draw].append(result)
    return {strategy: list(draws.values()) for strategy, draws in runs.items()}


def effort_to_reach(run: Sequence[Round], f: float) -> Effort | None:
    """Read off the straight line between the first round with that test F and the one before.

    Where another engine took over, the score leapt, so that round's own effort counts.
    """
    if (run[0].test_f or 0) >= f:
        return Effort(run[0].characters, run[0].edits)
    for before, after in pairwise(run):
        low, high = before.test_f or 0, after.test_f or 0
        if high >= f:
            same_engine = before.live.partition("-")[0] == after.live.partition("-")[0]
            part = (f - low) / (high - low) if same_engine else 1
            return Effort(
                before.characters + part * (after.characters - before.characters),
                before.edits + part * (after.edits - before.edits),
            )
    return None


def mean_effort(runs: Sequence[Sequence[Round]], f: float) -> Effort | None:
    """None unless every draw got there."""
    efforts = [effort for run in runs if (effort := effort_to_reach(run, f))]
    if len(efforts) < len(runs):
        return None
    return Effort(*(sum(values) / len(runs) for values in zip(*efforts, strict=True)))


def table(rounds: Iterable[Round]) -> str:
    """CSV, with F in per cent."""
    content = io.StringIO()
    writer = csv.writer(content, lineterminator="\n")
    writer.writerow(field.name for field in fields(Round))
    for result in rounds:
        writer.writerow(f"{100 * v:.2f}" if isinstance(v, float) else v for v in astuple(result))
    return content.getvalue()
