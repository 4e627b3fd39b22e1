"""The encoder with a linear layer on top, which scores every tag of every character."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models_engine import storage
from models_engine.neural.characters import CharacterTable
from models_engine.neural.pretrained import read_encoder
from models_engine.neural.windows import LONGEST_WINDOW, Window, by_length, windows_of


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def clock() -> float:
    """Seconds as an otherwise idle machine counts them, so a busy moment misleads no choice."""
    if best_device().type == "cpu":
        return time.process_time() / torch.get_num_threads()
    return time.perf_counter()


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, characters: CharacterTable, tags: int) -> None:
        super().__init__()
        self.encoder, self.characters = encoder, characters
        self.dropout = torch.nn.Dropout(0.1)
        self.head = torch.nn.Linear(encoder.config.hidden_size, tags)
        torch.nn.init.zeros_(self.head.weight)
        torch.nn.init.zeros_(self.head.bias)
        self.depth: int = encoder.config.num_hidden_layers
        # Two places go to the first and last token, and some encoders reserve two more.
        self.longest_window: int = min(LONGEST_WINDOW, encoder.config.max_position_embeddings - 4)
        self.device = best_device()
        self.to(self.device).eval()

    def forward(self, ids: NDArray[np.int64], windows: Sequence[Window]) -> torch.Tensor:
        """The tag scores of the windows' own tokens, one window after another."""
        table = self.characters
        shape = len(windows), max(window.size for window in windows) + 2
        padded = np.full(shape, table.padding)
        read, own = np.zeros(shape, np.int64), np.zeros(shape, bool)
        for row, (start, end, own_start, own_end) in enumerate(windows):
            padded[row, : end - start + 2] = [table.first, *ids[start:end], table.last]
            read[row, : end - start + 2] = 1
            own[row, 1 + own_start - start : 1 + own_end - start] = True
        tokens, mask, wanted = (torch.from_numpy(a).to(self.device) for a in (padded, read, own))
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state
        return self.head(self.dropout(states[wanted]))

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """As `Decoder` takes them. White space scores alike for every tag."""
        tokens = self.characters.tokens(texts)
        windows = windows_of(tokens.offsets.tolist(), self.longest_window)
        scores = np.zeros((sum(map(len, texts)), self.head.out_features), np.float32)
        batch_tokens = 512 if self.device.type == "cpu" else 8192
        for indexes in by_length(windows, range(len(windows)), batch_tokens):
            batch = [windows[index] for index in indexes]
            scores[tokens.rows[own_places(batch)]] = self(tokens.ids, batch).cpu().numpy()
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
        head = {f"head-{name}": w.cpu().numpy() for name, w in self.head.state_dict().items()}
        storage.write_arrays(folder, head)

    @classmethod
    def load(cls, folder: Path) -> Network:
        head = {
            n: torch.tensor(storage.read_array(folder, f"head-{n}")) for n in ("weight", "bias")
        }
        encoder = read_encoder(folder / "encoder")
        network = cls(encoder, CharacterTable.load(folder), len(head["bias"]))
        network.head.load_state_dict(head)
        return network


def own_places(windows: Sequence[Window]) -> NDArray[np.int64]:
    """The tokens that the rows of `Network.forward` belong to."""
    return np.concatenate([np.arange(window.own_start, window.own_end) for window in windows])
