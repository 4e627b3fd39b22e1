"""Reads a pretrained encoder from its folder: only safetensors, and none of its code."""

from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from models_engine.messages import Refusal
from models_engine.neural.characters import CharacterTable

# Leaving layers out is reported at length, and loading draws a progress bar.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_COMMON_CHARACTERS = "的一是在中国人"


def read_characters(folder: Path) -> CharacterTable:
    tokenizer = _read(AutoTokenizer, folder)
    special = {
        "first": tokenizer.cls_token_id,
        "last": tokenizer.sep_token_id,
        "padding": tokenizer.pad_token_id,
        "unknown": tokenizer.unk_token_id,
    }
    if None not in special.values():
        table = CharacterTable.of(tokenizer.get_vocab(), **special)
        if table.knows(_COMMON_CHARACTERS):
            return table
    raise Refusal(
        "The encoder in %(folder)s has no tokens for single Chinese characters. "
        "Choose a Chinese or multilingual model of the BERT family.",
        folder=str(folder),
    )


def read_encoder(folder: Path, depth: int | None = None) -> Any:
    config = _read(AutoConfig, folder)
    config.num_hidden_layers = depth or config.num_hidden_layers
    # Dropout inside attention rules out the fused kernel, and adds little to that outside it.
    config.attention_probs_dropout_prob = 0.0
    return _read(AutoModel, folder, config=config, use_safetensors=True, dtype=torch.float32)


def _read(reader: Any, folder: Path, **options: Any) -> Any:
    try:
        return reader.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, **options
        )
    except Exception as error:  # Each of the files has a reader with errors of its own.
        raise Refusal(
            "%(folder)s holds no complete encoder. It needs config.json, the tokenizer's files "
            "and the weights as model.safetensors.",
            folder=str(folder),
        ) from error
