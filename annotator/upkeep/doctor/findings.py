from typing import NamedTuple

from models_engine.messages import Message

OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Finding(NamedTuple):
    level: str
    message: Message
