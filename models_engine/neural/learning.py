"""Fine-tunes a network. A run that is cut off goes on from its checkpoint to the same result."""

import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from models_engine.chain.tags import OUTSIDE
from models_engine.neural.adapters import Adapted, low_rank, replace_modules, shared_between_tags
from models_engine.neural.eight_bit import learning_in_eight_bits
from models_engine.neural.exits import LEAST_CHANCES
from models_engine.neural.layers import open_layers
from models_engine.neural.lessons import Lessons
from models_engine.neural.loss import sequence_losses
from models_engine.neural.muon import Muon
from models_engine.neural.network import Network, Reading, own_places
from models_engine.neural.planning import Pause, Plan
from models_engine.neural.windows import in_batches

CHECKPOINT_SECONDS = 120.0

_ADAPTER_RATE = 1e-3
_CLUE_RATE = 3e-3
_HEAD_RATE = 1e-3
"""For an encoder 768 wide. Narrower ones learn faster, in proportion."""
_WARM_UP = 0.08
_LAYER = re.compile(r"\blayers?\.(\d+)\.")


class Learner:
    def __init__(self, network: Network, lessons: Lessons, plan: Plan, checkpoint: Path) -> None:
        self._network, self._lessons, self._plan = network, lessons, plan
        self._checkpoint = checkpoint
        self._allowed = torch.from_numpy(lessons.allowed).float().to(network.device)
        torch.manual_seed(0)
        exits = LEAST_CHANCES if open_layers(network.encoder) else {}
        network.new_exits({n: least for n, least in exits.items() if n <= plan.frozen})
        self._optimisers = _optimisers(network, plan)
        self._learnt = {n: w for n, w in network.named_parameters() if w.requires_grad}
        self._epoch = self._step = 0
        # Row 0 is as the epoch began, which decides its batches. Row 1 is as of now.
        self._losses = np.zeros((2, len(lessons.windows)), np.float32)

    def run(self, report: Callable[[float], None]) -> None:
        network = self._network
        frozen = torch.nn.ModuleList(open_layers(network.encoder)[: self._plan.frozen])
        with learning_in_eight_bits(network):
            if not self._resume():
                self._fit_exits(lambda: report(0.0))
            network.exits.requires_grad_(False)
            # The exits keep their dropout, so each epoch shows the upper layers other tokens.
            network.train()
            if frozen:
                frozen.eval()
                network.encoder.embeddings.eval()
            self._run_epochs(report)
        replace_modules(network, Adapted, Adapted.merged)
        network.eval().requires_grad_(False)

    def _run_epochs(self, report: Callable[[float], None]) -> None:
        saved_at = time.monotonic()
        while self._epoch < self._plan.epochs:
            inputs = self._lessons.inputs(self._epoch)
            batches = self._lessons.batches(self._plan, self._epoch, self._losses[0])
            while self._step < len(batches):
                done = (self._epoch + (self._step + 0.5) / len(batches)) / self._plan.epochs
                try:
                    report(done)
                except Pause:
                    self._save()
                    raise
                self._learn(inputs, batches[self._step], done)
                self._step += 1
                if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
            self._epoch, self._step, self._losses[0] = self._epoch + 1, 0, self._losses[1]

    def _fit_exits(self, pulse: Callable[[], None]) -> None:
        """Each in turn, to what reaches it past the earlier ones."""
        network, lessons, passed = self._network, self._lessons, 0
        if not (network.exits and lessons.windows):
            return
        inputs = lessons.inputs(0)
        parts = in_batches(lessons.windows, lessons.sample(self._plan.exit_tokens), 1024)
        readings, tags, unchecked = zip(*(self._begun(inputs, part) for part in parts), strict=True)
        clues, inner, own = (
            torch.cat([getattr(reading, name) for reading in readings])
            for name in ("clues", "inner", "own")
        )
        all_tags = torch.cat(tags)[:, None]
        right = torch.cat(unchecked) & (all_tags == OUTSIDE) | ~own[:, None]
        right.scatter_(1, all_tags, True)
        for place in network.least_chances:
            for reading in readings:
                pulse()
                network.advance(reading, passed, place)
            early, passed = network.exits[str(place)], place
            early.fit(torch.cat([r.states for r in readings]), clues, inner, right, pulse)
            for reading in readings:
                reading.leave(early)

    def _begun(
        self, inputs: NDArray[np.int64], indexes: list[int]
    ) -> tuple[Reading, torch.Tensor, torch.Tensor]:
        """The windows' reading and, for each of its rows, the right tag and the unchecked ones."""
        windows, device = [self._lessons.windows[index] for index in indexes], self._network.device
        reading = self._network.begin(inputs, windows)
        tags = torch.full_like(reading.owners, OUTSIDE)
        tags[reading.own] = torch.from_numpy(self._lessons.tags[own_places(windows)]).to(device)
        unchecked = torch.from_numpy(self._lessons.unchecked[indexes]).to(device)
        return reading, tags, unchecked[reading.owners]

    def _learn(self, inputs: NDArray[np.int64], indexes: list[int], done: float) -> None:
        torch.manual_seed(self._epoch * 1_000_000 + self._step)
        reading, tags, unchecked = self._begun(inputs, indexes)
        self._network(reading, tags != OUTSIDE)
        # The tokens that have left are outside, so each run of the others is a sequence by itself.
        judged = reading.live & reading.own
        self._losses[1, indexes] = 0
        if not judged.any():
            return
        firsts = judged & ~judged.roll(1)
        sizes = firsts.cumsum(0)[judged].bincount()[1:].tolist()
        scores, right = reading.scores[judged].split(sizes), tags[judged].split(sizes)
        losses = sequence_losses(scores, right, self._allowed, unchecked[firsts])
        (losses.sum() / self._plan.batch_tokens).backward()
        torch.nn.utils.clip_grad_norm_(self._learnt.values(), 1.0)
        # Falling to zero averages the last steps' noise away.
        pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * pace
            optimiser.step()
            optimiser.zero_grad()
        owners = np.array(indexes)[reading.owners[firsts].cpu().numpy()]
        np.add.at(self._losses[1], owners, losses.detach().cpu().numpy())

    def _moments(self, name: str) -> dict[str, torch.Tensor]:
        of_adapters, of_others = self._optimisers
        return (of_adapters if name.startswith("encoder.") else of_others).state[self._learnt[name]]

    def _save(self) -> None:
        state = {"place": torch.tensor([self._epoch, self._step])}
        state["losses"] = torch.from_numpy(self._losses)
        for name, weights in self._learnt.items():
            state[name] = weights.detach()
            state |= {f"{name}:{k}": v for k, v in self._moments(name).items()}
        draft = self._checkpoint.with_name(f".{uuid.uuid4().hex}.unfinished")
        save_file(state, draft)
        draft.replace(self._checkpoint)

    def _resume(self) -> bool:
        state = {}
        # A power cut can leave the file short. Training then starts again.
        with suppress(FileNotFoundError, SafetensorError):
            state = load_file(self._checkpoint)
        for key, saved in state.items():
            name, _, part = key.partition(":")
            if part:
                self._moments(name)[part] = saved.to(self._network.device, copy=True)
            elif name in self._learnt:
                self._learnt[name].data.copy_(saved)
        if state:
            self._epoch, self._step = state["place"].tolist()
            self._losses = state["losses"].numpy().copy()
        return bool(state)


def _optimisers(network: Network, plan: Plan) -> tuple[Muon, torch.optim.AdamW]:
    """Gives adapters to the head and to the layers that are not frozen."""
    network.encoder.requires_grad_(False)
    taught = {
        module
        for name, module in network.encoder.named_modules()
        if "embedding" not in name
        and not ((found := _LAYER.search(name)) and int(found[1]) < plan.frozen)
    }
    replace_modules(network.encoder, torch.nn.Linear, lambda m: low_rank(m) if m in taught else m)
    network.head = shared_between_tags(network.head)
    narrowness = 768 / network.width
    groups = [
        {"params": _learnt_in(part), "peak": rate * narrowness}
        for rate, part in ((_HEAD_RATE, network.head), (_CLUE_RATE, network.clues))
    ]
    return (
        Muon(_learnt_in(network.encoder), _ADAPTER_RATE * narrowness),
        torch.optim.AdamW(groups, betas=(0.9, 0.99), eps=1e-6, fused=True),
    )


def _learnt_in(part: torch.nn.Module) -> list[torch.nn.Parameter]:
    return [weights for weights in part.parameters() if weights.requires_grad]
