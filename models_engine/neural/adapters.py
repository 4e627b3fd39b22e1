"""Fine-tuning learns a low-rank change to each linear layer (LoRA), and adds it in at the end.

That spares the gradients of the layers' own weights, and nearly all of the optimiser's work.
"""

from collections.abc import Callable
from typing import Any

import torch

RANK = 64


class Adapted(torch.nn.Module):
    """Acts as `linear` with `up @ down` added to its weights."""

    def __init__(self, linear: torch.nn.Linear, up: torch.Tensor, down: torch.Tensor) -> None:
        super().__init__()
        self.linear, self.up, self.down = linear, up, down

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.linear(inputs) + inputs @ self.down.T @ self.up.T

    def merged(self) -> torch.nn.Linear:
        self.linear.weight.data += self.up.data @ self.down.data
        return self.linear


def low_rank(linear: torch.nn.Linear) -> Adapted:
    up = linear.weight.new_zeros(linear.out_features, RANK)
    down = torch.randn(RANK, linear.in_features).to(up) / linear.in_features**0.5
    return Adapted(linear, torch.nn.Parameter(up), torch.nn.Parameter(down))


def shared_between_tags(head: torch.nn.Linear) -> Adapted:
    """What is learnt of one tag also serves its label's others, and its place in other labels."""
    labels = head.out_features // 4
    parts = [torch.eye(labels).repeat_interleave(4, 0), torch.eye(4).repeat(labels, 1)]
    up = torch.nn.functional.pad(torch.cat(parts, 1), (0, 0, 1, 0)).to(head.weight)
    return Adapted(head, up, torch.nn.Parameter(up.new_zeros(labels + 4, head.in_features)))


def replace_modules(
    root: torch.nn.Module, kind: type, by: Callable[[Any], torch.nn.Module]
) -> None:
    for module in list(root.modules()):
        for name, child in module.named_children():
            if isinstance(child, kind):
                setattr(module, name, by(child))
