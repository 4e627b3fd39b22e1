"""The Muon optimiser (Jordan et al. 2024), which steps as far in each direction of a matrix.

AdamW follows the few strong directions of an encoder's states, and learns less in as many steps.
PyTorch's own Muon computes in bfloat16, which most processors only emulate.
"""

from collections.abc import Iterable

import torch

_MOMENTUM = 0.9
_POLYNOMIAL = (3.4445, -4.775, 2.0315)
"""Five rounds of it bring all singular values near 1."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], peak: float) -> None:
        super().__init__(matrices, {"lr": peak, "peak": peak})

    @torch.no_grad()
    def step(self) -> None:
        [group] = self.param_groups
        for weights in group["params"]:
            if weights.grad is None:
                continue
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            ahead = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM)
            # So scaled, a rate means what it does for AdamW.
            weights.sub_(evened_out(ahead), alpha=group["lr"] * 0.2 * max(weights.shape) ** 0.5)


def evened_out(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return evened_out(matrix.T).T
    first, third, fifth = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    # The rounds run on the small square alone, and the long matrix is multiplied once.
    square, unit = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    product = unit
    for _ in range(5):
        powers = torch.addmm(square, square, square, beta=third, alpha=fifth)
        powers.add_(unit, alpha=first)
        product, square = powers @ product, powers @ square @ powers
    return product @ matrix
