"""What the folder of a neural network must be like before `transformers` may read it."""

import json
from pathlib import Path

import torch
import transformers

from models_engine.travel.tables import require

CONFIG, WEIGHTS = "config.json", "model.safetensors"

_TOKENIZER_FILES = {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"}
_TOKENIZER_FILES |= {"vocab.txt", "added_tokens.json"}
_NAMES_OTHER_FILES = ("implementation", "auto_map", "quantization", "weights", "_files")
"""Settings that make the library look for code or weights elsewhere."""
_MOST_LAYERS, _LARGEST_SIZE = 64, 1_000_000


def check_encoder(folder: Path) -> None:
    """The library gives memory to whatever size the settings name, so they must fit the weights."""
    require(
        {path.name for path in folder.iterdir()} <= {CONFIG, WEIGHTS, *_TOKENIZER_FILES}, CONFIG
    )
    settings = json.loads((folder / CONFIG).read_bytes())
    for key, value in settings.items():
        require(not any(part in key for part in _NAMES_OTHER_FILES), CONFIG)
        limit = _MOST_LAYERS if "layers" in key or "groups" in key else _LARGEST_SIZE
        require(not isinstance(value, int) or value <= limit, CONFIG)
    config = transformers.AutoConfig.for_model(**settings)
    require(not config.sub_configs, CONFIG)
    with torch.device("meta"):
        size = transformers.AutoModel.from_config(config, trust_remote_code=False).num_parameters()
    require(size <= (folder / WEIGHTS).stat().st_size, WEIGHTS)
