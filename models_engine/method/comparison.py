"""Simulates several strategies and draws in one folder, which keeps the results up to date."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from models_engine import storage
from models_engine.messages import Message, Refusal
from models_engine.method.inputs import Stage
from models_engine.method.selection import STRATEGIES
from models_engine.method.simulation import Round, Scenario, Simulation
from models_engine.method.simulation_plot import plot
from models_engine.method.simulation_results import table

TABLE, PLOT = "results.csv", "results.svg"
_RUNS = "runs"


@dataclass(frozen=True)
class Comparison:
    scenario: Scenario
    goals: Sequence[int]
    """The characters read by the end of each round, dev included."""
    strategies: Sequence[str] = STRATEGIES
    draws: int = 1
    target: float | None = None
    """A run ends when its test F, from 0 to 1, has reached this."""

    def run(
        self,
        folder: Path,
        translate: Callable[[Message], str] = str,
        report: Callable[[Stage, float], None] = lambda stage, progress: None,
    ) -> Iterator[Round]:
        """Rounds that the folder holds already are read, not played again."""
        self._claim(folder)
        rounds = []
        for draw in range(1, self.draws + 1):
            for strategy in self.strategies:
                own = folder / _RUNS / f"{strategy}-{draw}"
                for result in Simulation(self.scenario, strategy, draw, own).rounds(
                    self.goals, report
                ):
                    rounds.append(result)
                    (folder / TABLE).write_text(table(rounds), encoding="utf-8")
                    (folder / PLOT).write_text(plot(rounds, translate), encoding="utf-8")
                    yield result
                    if self.target is not None and (result.test_f or 0) >= self.target:
                        break

    def _claim(self, folder: Path) -> None:
        digest = hashlib.sha256(repr(self.scenario).encode()).hexdigest()
        if not (folder.exists() and any(folder.iterdir())):
            with storage.atomic_folder(folder / _RUNS) as draft:
                storage.write_manifest(draft, "simulation", scenario=digest)
        is_ours = (folder / _RUNS / storage.MANIFEST).exists()
        if not is_ours or storage.read_manifest(folder / _RUNS).get("scenario") != digest:
            raise Refusal(
                "%(folder)s holds other files, or a simulation of other text or settings. "
                "Name a new folder with --out.",
                folder=str(folder),
            )
