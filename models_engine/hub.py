"""Finds a pretrained model in a folder or on the Hugging Face hub."""

from pathlib import Path

from models_engine.messages import Refusal

_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
"""No code, and no weights in a format that can hide some."""


def model_folder(name: str) -> Path:
    """Downloads the model unless it is a folder, or in the hub's cache already."""
    from huggingface_hub import snapshot_download

    try:
        if Path(name).is_dir():
            return Path(name)
        return Path(snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=["*/*"]))
    except Exception as error:  # The hub's client raises errors of many families.
        raise Refusal(
            "The model “%(model)s” is not a folder, and could not be downloaded (%(reason)s). "
            "Check the name and the connection, set HF_ENDPOINT to a mirror, or download it "
            "elsewhere and give its folder.",
            model=name,
            reason=type(error).__name__,
        ) from error
