"""The encoder with its exits and a linear layer on top, which score every character's tags."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models_engine import storage
from models_engine.lexicon.lexicon import Lexicon
from models_engine.lexicon.rules_knowledge import Knowledge, knowledge_of
from models_engine.neural.characters import CharacterTable, Tokens
from models_engine.neural.clues import CLUE_COUNT, CLUE_VALUES, clues_of
from models_engine.neural.exits import Exit, embedded
from models_engine.neural.layers import first_states, open_layers, through_layer
from models_engine.neural.pretrained import read_encoder
from models_engine.neural.windows import LONGEST_WINDOW, Window, in_batches, windows_of

CONTEXT = 4
"""A token that has left is still read by those within this distance."""
_WITHOUT_CLUES = 0.5
"""The share of windows that training shows bare, so that the encoder learns to do without."""


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def clock() -> float:
    """Seconds as an otherwise idle machine counts them, so a busy moment misleads no choice."""
    if best_device().type == "cpu":
        return time.process_time() / torch.get_num_threads()
    return time.perf_counter()


@dataclass
class Reading:
    """Windows on their way through the network. Each field has a row for each of their tokens."""

    states: torch.Tensor
    clues: torch.Tensor
    owners: torch.Tensor
    inner: torch.Tensor
    """All but the special tokens at a window's two ends."""
    own: torch.Tensor
    live: torch.Tensor
    """Those that have not left."""
    read: torch.Tensor
    scores: torch.Tensor

    def leave(self, early: Exit, staying: torch.Tensor | bool = False) -> None:
        scores = early(self.states, self.clues, self.inner)
        self.scores = scores.where(self.live[:, None], self.scores)
        live = self.live & self.inner & (early.holds_back(scores) | staying)
        # With gaps between the windows, no token is near one of another window.
        places = torch.arange(len(live), device=live.device) + CONTEXT * self.owners
        spaced = self.scores.new_zeros(int(places[-1]) + 1).index_put((places,), live.float())
        near = torch.nn.functional.max_pool1d(spaced[None], 2 * CONTEXT + 1, 1, CONTEXT)
        # Attention rests on the special tokens, so they stay as long as any other does.
        self.live = live | ~self.inner & torch.isin(self.owners, self.owners[live])
        self.read = self.live | (near[0, places] > 0)


class Network(torch.nn.Module):
    def __init__(
        self, encoder: Any, characters: CharacterTable, knowledge: Knowledge, tags: int
    ) -> None:
        super().__init__()
        self.encoder, self.characters, self.knowledge = encoder, characters, knowledge
        self.width, self.tags = encoder.config.hidden_size, tags
        self.exits = torch.nn.ModuleDict()
        self.clues = torch.nn.EmbeddingBag(CLUE_VALUES, self.width + tags, mode="sum")
        self.dropout = torch.nn.Dropout(0.1)
        self.head = torch.nn.Linear(self.width, tags)
        for weights in (self.clues.weight, self.head.weight, self.head.bias):
            torch.nn.init.zeros_(weights)
        self.depth: int = encoder.config.num_hidden_layers
        # Two places go to the first and last token, and some encoders reserve two more.
        self.longest_window: int = min(LONGEST_WINDOW, encoder.config.max_position_embeddings - 4)
        self.device = best_device()
        self.to(self.device).eval()

    @property
    def least_chances(self) -> dict[int, float]:
        return {int(passed): early.least_chance for passed, early in self.exits.items()}

    def new_exits(self, least_chances: Mapping[int, float]) -> None:
        """Untrained ones, after those numbers of layers."""
        self.exits = torch.nn.ModuleDict(
            {str(n): Exit(self.width, self.tags, least) for n, least in least_chances.items()}
        )
        self.to(self.device).eval()

    def inputs(self, texts: Sequence[str]) -> tuple[Tokens, NDArray[np.int64]]:
        """The tokens, and for each a row of its id and its clues."""
        tokens = self.characters.tokens(texts)
        clues = clues_of(self.knowledge, texts)[tokens.rows]
        return tokens, np.column_stack([tokens.ids, clues])

    def begin(self, inputs: NDArray[np.int64], windows: Sequence[Window]) -> Reading:
        table, sizes = self.characters, [window.size + 2 for window in windows]
        first, last = (np.array([[end] + [0] * CLUE_COUNT]) for end in (table.first, table.last))
        rows = np.concatenate([r for w in windows for r in (first, inputs[w.start : w.end], last)])
        places = np.concatenate([np.arange(w.start - 1, w.end + 1) for w in windows])
        numbers = np.arange(len(windows)).repeat(sizes)
        start, end, own_start, own_end = np.array(windows)[numbers].T
        inside = (start <= places) & (places < end)
        owned = (own_start <= places) & (places < own_end)
        ids, clues, owners, inner, own = (
            torch.from_numpy(array).to(self.device)
            for array in (rows[:, 0], rows[:, 1:], numbers, inside, owned)
        )
        states = first_states(self.encoder, ids, sizes, table.padding)
        every = torch.ones_like(ids, dtype=torch.bool)
        scores = states.new_zeros(len(ids), self.tags)
        return Reading(states, clues, owners, inner, own, every, every, scores)

    def advance(self, reading: Reading, start: int, end: int | None = None) -> None:
        """Takes the tokens that have not left through those layers."""
        for layer in open_layers(self.encoder)[start:end] if reading.live.any() else ():
            reading.states = through_layer(
                layer, reading.states, reading.owners, reading.live, reading.read
            )

    def forward(self, reading: Reading, staying: torch.Tensor | bool = False) -> None:
        """Fills in the scores. The `staying` tokens pass every exit."""
        passed = 0
        for place in self.least_chances:
            self.advance(reading, passed, place)
            reading.leave(self.exits[str(place)], staying)
            passed = place
        # Only now, because the exits were fitted to the lower layers as they are.
        said = embedded(self.clues, reading.clues)
        if self.training:
            draws = torch.rand(int(reading.owners[-1]) + 1, 1, device=self.device)
            said = said * (draws >= _WITHOUT_CLUES)[reading.owners]
        to_states, to_scores = said.split([self.width, self.tags], 1)
        reading.states = reading.states + to_states * reading.inner[:, None]
        self.advance(reading, passed)
        scores = self.head(self.dropout(reading.states)) + to_scores
        reading.scores = scores.where(reading.live[:, None], reading.scores)

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """As `Decoder` takes them. White space scores alike for every tag."""
        tokens, inputs = self.inputs(texts)
        windows = windows_of(tokens.offsets.tolist(), self.longest_window)
        scores = np.zeros((sum(map(len, texts)), self.tags), np.float32)
        batch_tokens = 1024 if self.device.type == "cpu" else 8192
        by_size = np.argsort([window.size for window in windows], kind="stable")
        for indexes in in_batches(windows, by_size.tolist(), batch_tokens):
            batch = [windows[index] for index in indexes]
            self(reading := self.begin(inputs, batch))
            scores[tokens.rows[own_places(batch)]] = reading.scores[reading.own].cpu().numpy()
        return scores

    def round_as_saved(self) -> None:
        for weights in self.encoder.parameters():
            weights.data = weights.data.half().float()

    def save(self, folder: Path) -> None:
        halved = {
            name: (weights.half() if weights.is_floating_point() else weights).cpu()
            for name, weights in self.encoder.state_dict().items()
        }
        self.encoder.save_pretrained(folder / "encoder", state_dict=halved)
        self.characters.save(folder)
        (folder / "knowledge").mkdir()
        self.knowledge.save(folder / "knowledge")
        self.knowledge.lexicon.save(folder / "lexicon")
        storage.write_arrays(folder, {n: w.cpu().numpy() for n, w in self._added().items()})

    @classmethod
    def load(cls, folder: Path) -> Network:
        # A model of release 0.2 has no exits and takes no clues.
        least_chances = storage.read_manifest(folder).get("exits")
        lexicon = Lexicon.load(folder / "lexicon")
        is_plain = least_chances is None
        knowledge = (
            knowledge_of(lexicon) if is_plain else Knowledge.load(folder / "knowledge", lexicon)
        )
        tags = len(storage.read_array(folder, "head-bias"))
        encoder = read_encoder(folder / "encoder")
        network = cls(encoder, CharacterTable.load(folder), knowledge, tags)
        network.new_exits(least_chances or {})
        for name, weights in network._added().items():
            if name.startswith("head") or not is_plain:
                weights.copy_(torch.tensor(storage.read_array(folder, name)))
        return network

    def _added(self) -> dict[str, torch.Tensor]:
        """The weights that are not the encoder's, by the names of their files."""
        state = self.state_dict().items()
        return {n.replace(".", "-"): w for n, w in state if not n.startswith("encoder.")}


def own_places(windows: Sequence[Window]) -> NDArray[np.int64]:
    """The tokens that the `own` rows of a `Reading` belong to."""
    return np.concatenate([np.arange(window.own_start, window.own_end) for window in windows])
