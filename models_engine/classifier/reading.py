"""Reads a model from a folder or the Hugging Face hub: only safetensors, and none of its code."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoModelForTokenClassification, AutoTokenizer

from models_engine.hub import model_folder
from models_engine.messages import Refusal

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


def read_classifier(source: str) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    folder = model_folder(source, newest=True)
    _check_files(folder, source)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **_SAFELY)
        network, notes = AutoModelForTokenClassification.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **_SAFELY
        )
    except Exception as error:  # Each of the files has a reader with errors of its own.
        raise Refusal(
            "“%(model)s” cannot be read as a token-classification model (%(reason)s). It needs "
            "config.json, the tokenizer's files and model.safetensors, and no code of its own.",
            model=source,
            reason=type(error).__name__,
        ) from error
    if notes["missing_keys"]:  # They would be filled at random.
        raise Refusal(
            "“%(model)s” has not been trained to classify tokens. Choose a model for named "
            "entities.",
            model=source,
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise Refusal("“%(model)s” lacks its tokenizer's files.", model=source)
    return network.eval(), tokenizer


def _check_files(folder: Path, source: str) -> None:
    weights = _weights_named_in(folder)
    is_safe = all(name.endswith(".safetensors") and Path(name).name == name for name in weights)
    if not (is_safe and any(folder.glob("*.safetensors"))):
        raise Refusal(
            "“%(model)s” does not keep its weights as model.safetensors. Other formats, such as "
            "pytorch_model.bin, can hide programs and are not read. Convert it first.",
            model=source,
        )
    if (folder / "adapter_config.json").exists():  # It would fetch the model that it adapts.
        raise Refusal("“%(model)s” is an adapter. Merge it into its model first.", model=source)


def _weights_named_in(folder: Path) -> list[str]:
    """The library goes by these names, whatever their format."""
    names: list[Any] = []
    try:
        names.append(json.loads((folder / "config.json").read_bytes()).get("transformers_weights"))
        for index in folder.glob("*.index.json"):
            if "safetensors" in index.name:
                names += json.loads(index.read_bytes())["weight_map"].values()
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        pass  # Loading will say so.
    return [str(name) for name in names if name]
