"""A model's name, such as ``crf-v3``, is its key in the API. People read its title."""

from models_engine.messages import Message

_BUILT_IN = {"fmm": Message("FMM (maximum matching)"), "rules": Message("Rules")}


def model_title(name: str) -> Message | None:
    """None unless one of our own models has that name, or may come to have it."""
    engine, _, number = name.rpartition("-v")
    if not number.isdecimal():
        return _BUILT_IN.get(name)
    return {
        "trigram": Message("trigram-v%(number)s", number=number),
        "crf": Message("crf-v%(number)s", number=number),
        "neural": Message("neural-v%(number)s", number=number),
        "classifier": Message("classifier-v%(number)s", number=number),
        "llm": Message("llm-v%(number)s", number=number),
    }.get(engine)
