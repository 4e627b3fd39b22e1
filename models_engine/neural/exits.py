"""Small taggers between the lower layers, by which tokens that are plainly no name leave early."""

import math
from collections.abc import Callable

import torch
from torch.nn.functional import dropout

from models_engine.chain.tags import OUTSIDE
from models_engine.neural.clues import CLUE_VALUES

LEAST_CHANCES = {1: 7e-4, 2: 1.2e-3, 3: 1.5e-3, 4: 3e-3}
"""By the layers passed: the probability of lying in a name that a token needs to go on."""

_WIDTH = 48
_REACH = 2
_RATE = 5e-3
_STRETCHES, _STRETCH = 8, 64


class Exit(torch.nn.Module):
    def __init__(self, width: int, tags: int, least_chance: float) -> None:
        super().__init__()
        self.least_chance = least_chance
        self.narrow = torch.nn.Linear(width, _WIDTH)
        self.clues = torch.nn.EmbeddingBag(CLUE_VALUES, _WIDTH, mode="sum")
        torch.nn.init.normal_(self.clues.weight, std=0.05)
        self.around = torch.nn.Conv1d(_WIDTH, _WIDTH, 2 * _REACH + 1, padding=_REACH)
        self.labels = torch.nn.Linear(_WIDTH, tags // 4 + 1)

    def forward(
        self, states: torch.Tensor, clues: torch.Tensor, inner: torch.Tensor
    ) -> torch.Tensor:
        """The tags' log probabilities. A label's four tags share alike.

        Tokens that are not `inner` are blanked, so that no window sees the next one.
        """
        states = states * dropout(torch.ones_like(states[0]), 0.4, self.training)
        hidden = dropout(self.narrow(states), 0.4, self.training)
        hidden = (hidden + embedded(self.clues, clues)) * inner[:, None]
        hidden = dropout(self.around(hidden.T).T.relu(), 0.2, self.training)
        labels = self.labels(hidden).log_softmax(1)
        return torch.cat([labels[:, :1], labels[:, 1:].repeat_interleave(4, 1) - math.log(4)], 1)

    def holds_back(self, scores: torch.Tensor) -> torch.Tensor:
        return scores[:, OUTSIDE] <= math.log1p(-self.least_chance)

    def fit(
        self,
        states: torch.Tensor,
        clues: torch.Tensor,
        inner: torch.Tensor,
        right: torch.Tensor,
        pulse: Callable[[], None],
    ) -> None:
        """`right` marks the tags that each token may have."""
        steps = 100 + len(states) // 160
        optimiser = torch.optim.AdamW(self.parameters(), _RATE, weight_decay=0.1, fused=True)
        self.train()
        for step in range(steps):
            pulse()
            starts = torch.randint(len(states), (_STRETCHES, 1))
            rows = (starts + torch.arange(_STRETCH)).flatten() % len(states)
            scores = self(states[rows], clues[rows], inner[rows])
            losses = -scores.where(right[rows], -math.inf).logsumexp(1)
            (losses * inner[rows]).mean().backward()
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 10, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        self.eval().requires_grad_(False)


def embedded(table: torch.nn.EmbeddingBag, clues: torch.Tensor) -> torch.Tensor:
    """In training some clues are withheld, or the rules' mistakes would be learnt with them."""
    shown = dropout(torch.ones(clues.shape, device=clues.device), 0.2, table.training)
    return table(clues, per_sample_weights=shown)
