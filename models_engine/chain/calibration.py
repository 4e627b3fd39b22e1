"""Maps a model's own span probabilities to how often such spans are right."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Probabilities = NDArray[np.float64]

_SUREST = 1 - 1e-5  # Float32 sums say nothing beyond this.
_PRIOR_STRENGTH = 4.0  # Keeps a handful of held-out spans from moving the curve far.


@dataclass(frozen=True, slots=True)
class Calibration:
    """A straight line between log odds (Platt scaling). The default changes nothing."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, probabilities: Probabilities) -> Probabilities:
        return _logistic(self.slope * _log_odds(probabilities) + self.shift)

    @classmethod
    def fit(cls, probabilities: Probabilities, right: NDArray[np.bool_]) -> "Calibration":
        """Fit to held-out spans by Newton's method, with a prior that favours no change."""
        inputs = np.column_stack([_log_odds(probabilities), np.ones(len(right))])
        unchanged, line = np.array([1.0, 0.0]), np.zeros(2)
        for _ in range(25):
            fitted = _logistic(inputs @ line)
            gradient = inputs.T @ (fitted - right) + _PRIOR_STRENGTH * (line - unchanged)
            curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR_STRENGTH * np.eye(2)
            step = np.linalg.solve(curvature, gradient)
            line -= step / max(1.0, 2 * np.abs(step).max())  # Whole steps can overshoot.
        # A rising line keeps the order of the spans.
        return cls(max(float(line[0]), 0.1), float(line[1]))


def _log_odds(probabilities: Probabilities) -> Probabilities:
    bounded = np.clip(probabilities, 1 - _SUREST, _SUREST)
    return np.log(bounded / (1 - bounded))


def _logistic(log_odds: Probabilities) -> Probabilities:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
