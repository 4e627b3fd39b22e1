"""Integer arithmetic for the encoder's linear layers, where it is faster and changes little."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import torch

from models_engine.neural.adapters import replace_modules
from models_engine.neural.layers import open_layers
from models_engine.neural.network import Network, clock

ALL, MOST, FROZEN, NONE = "all", "most", "frozen", "none"
"""`FROZEN` is the blocks below the last exit, as the exits were fitted to them. `MOST` adds the
others, but for the layers that narrow a block's wide middle, whose inputs have the worst peaks."""

_MOST_DRIFT = 0.03
_LEAST_GAIN = 1.05
_LARGEST_WEIGHT = 63  # With 127, AVX2's sums of two products would overflow 16 bits.


class Choice(NamedTuple):
    layers: str
    characters_per_second: float
    drift: float
    """The share of the entity tags' probability that moved."""


class _Product:
    """Scales each token by itself, so that one token's peak costs no other its precision."""

    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None = None) -> None:
        self._scales = weights.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
        whole = (weights / self._scales[:, None]).round()
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8).contiguous(), None)
        self._zero_points = torch.zeros(len(weights), dtype=torch.long)
        self._sums = whole.sum(dim=1) * self._scales
        self._bias = torch.zeros(len(weights)) if bias is None else bias.detach()

    def __call__(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        low = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - low).clamp_(min=1e-12) / 255
        whole = (rows * (1 / step)).add_(0.5 - low / step).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self._packed, self._scales, self._zero_points,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        outputs = products.mul_(step).addcmul_(low, self._sums).add_(self._bias)
        return outputs.reshape(*inputs.shape[:-1], -1)


class _IntegerLinear(torch.nn.Module):
    """Its weights learn nothing, but it passes gradients down, in integers too."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.exact = lambda: linear  # As an attribute it would count among the weights.
        self.upwards = _Product(linear.weight.detach(), linear.bias)

    @cached_property
    def downwards(self) -> _Product:
        return _Product(self.exact().weight.detach().T)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return _BothWays.apply(inputs, self) if inputs.requires_grad else self.upwards(inputs)


class _BothWays(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, layer: _IntegerLinear) -> torch.Tensor:
        context.layer = layer
        return layer.upwards(inputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.downwards(*gradients), None


def with_eight_bits(network: Network, layers: str) -> Network:
    """A copy for tagging only; the network itself where this machine has no use for one."""
    if layers == NONE or not _is_possible(network):
        return network
    shared = {
        id(part): part
        for part in chain(network.parameters(), [network.characters, network.knowledge])
    }
    quick = copy.deepcopy(network, shared)

    def converted(linear: torch.nn.Linear) -> torch.nn.Module:
        spared = layers == MOST and linear.in_features > linear.out_features
        return linear if spared else _IntegerLinear(linear)

    frozen = open_layers(quick.encoder)[: max(quick.least_chances, default=0)]
    replace_modules(torch.nn.ModuleList(frozen), torch.nn.Linear, _IntegerLinear)
    if layers != FROZEN:
        replace_modules(quick.encoder, torch.nn.Linear, converted)
    return quick


@contextmanager
def learning_in_eight_bits(network: Network) -> Iterator[None]:
    """Training only reads the layers' own weights, since what it learns lies in the adapters."""
    layers = torch.nn.ModuleList(open_layers(network.encoder))
    if _is_possible(network):
        replace_modules(layers, torch.nn.Linear, _IntegerLinear)
    yield
    replace_modules(layers, _IntegerLinear, lambda quick: quick.exact())


def choose_eight_bits(network: Network, texts: Sequence[str]) -> Choice:
    """Tags the texts each way, and takes the fastest that agrees with the network as trained."""
    _, exact_speed = _timed(network, texts)
    if _is_possible(network):
        trained, trained_speed = _timed(with_eight_bits(network, FROZEN), texts)
        for layers in (ALL, MOST):
            rough, speed = _timed(with_eight_bits(network, layers), texts)
            drift = float((rough - trained).abs().sum() / 2 / trained[:, 1:].sum())
            if drift <= _MOST_DRIFT:
                break
        else:
            layers, speed, drift = FROZEN, trained_speed, 0.0
        if speed >= _LEAST_GAIN * exact_speed:
            return Choice(layers, speed, drift)
    return Choice(NONE, exact_speed, 0.0)


def _is_possible(network: Network) -> bool:
    has_kernels = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return network.device.type == "cpu" and has_kernels and torch.backends.mkldnn.is_available()


def _timed(network: Network, texts: Sequence[str]) -> tuple[torch.Tensor, float]:
    """The probabilities of the tokens' tags, and the characters tagged in a second."""
    network.scores(texts[:1])
    started = clock()
    scores = network.scores(texts)
    speed = len(scores) / max(clock() - started, 1e-3)
    return torch.from_numpy(scores[network.characters.tokens(texts).rows]).softmax(dim=1), speed
