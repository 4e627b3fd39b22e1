"""Whether the libraries of the ``neural`` extra are there, found out without loading them."""

from importlib.util import find_spec

from models_engine.messages import Refusal

ENGINE = "neural"
CRF_FOLDER = "crf"
DEFAULT_ENCODER = "google-bert/bert-base-chinese"


def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def require_extra() -> None:
    if not is_installed():
        raise Refusal(
            "The neural tagger is not installed. In the program's folder, run "
            "“scripts/start --neural”, or “pip install .[neural]”."
        )
