"""Finds a pretrained model in a folder or on the Hugging Face hub."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from models_engine.messages import Refusal

_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
"""No code, and no weights in a format that can hide some."""


def model_folder(name: str, *, newest: bool = False) -> Path:
    """Downloads the model unless it is a folder, or whole in the hub's cache already.

    With `newest`, the cache serves only if it is up to date or the hub does not answer.
    """
    try:
        return Path(name if Path(name).is_dir() else _downloaded(name, newest))
    except Exception as error:  # The hub's client raises errors of many families.
        raise Refusal(
            "The model “%(model)s” is not a folder, and could not be downloaded (%(reason)s). "
            "Check the name and the connection, set HF_ENDPOINT to a mirror, or download it "
            "elsewhere and give its folder.",
            model=name,
            reason=type(error.__cause__ or error).__name__,
        ) from error


def _downloaded(name: str, newest: bool) -> str:
    from huggingface_hub import (
        constants,
        get_cached_repo_tree,
        set_client_factory,
        snapshot_download,
    )
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    files: dict[str, Any] = {"allow_patterns": _WANTED, "ignore_patterns": ["*/*"]}
    if not newest:
        with suppress(CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
            get_cached_repo_tree(name)  # Without this list, a part would pass for the whole.
            return str(snapshot_download(name, local_files_only=True, **files))
    # Xet fetches the weights from the hub's own servers, whatever mirror HF_ENDPOINT names.
    constants.HF_HUB_DISABLE_XET = True
    set_client_factory(_impatient_client)
    return str(snapshot_download(name, **files))


def _impatient_client() -> Any:
    """The hub's client asks for a model's version and files with the time-out switched off."""
    from huggingface_hub import constants
    from huggingface_hub.utils._http import default_client_factory

    def limit(request: Any) -> None:
        request.extensions["timeout"] = {
            stage: seconds or constants.HF_HUB_DOWNLOAD_TIMEOUT
            for stage, seconds in request.extensions["timeout"].items()
        }

    client = default_client_factory()
    client.event_hooks["request"].append(limit)
    return client
