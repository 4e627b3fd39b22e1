"""What keeps a language model's answers and counts its cost."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from models_engine import storage
from models_engine.llm.answers import Reading
from models_engine.llm.client import MOST_FAILURES, Outage
from models_engine.llm.endpoints import Endpoint
from models_engine.messages import Message, Refusal
from models_engine.text.records import Record

_TOKENS_AROUND_A_MESSAGE = 16


@dataclass(frozen=True)
class Question:
    endpoint: Endpoint
    text: str
    examples: list[Record]
    body: dict[str, Any]

    @cached_property
    def key(self) -> str:
        """Without the examples, which change with every correction: no sentence is paid twice."""
        settings = {name: value for name, value in self.body.items() if name != "messages"}
        asked = [self.endpoint.url, settings, self.body["messages"][0], self.text]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()

    @property
    def characters(self) -> int:
        return sum(len(message["content"]) for message in self.body["messages"])

    @property
    def most_tokens(self) -> int:
        """No tokenizer makes more than one token of a byte."""
        sizes = (
            len(m["content"].encode()) + _TOKENS_AROUND_A_MESSAGE for m in self.body["messages"]
        )
        return sum(sizes) + self.body.get("max_completion_tokens", self.body.get("max_tokens", 0))


class Ledger(Protocol):
    def recall(self, question: Question) -> str | None: ...

    def reserve(self, question: Question) -> None:
        """Books the most that it can cost, before it is sent. Refuses beyond the cap."""

    def refund(self, tokens: int) -> None: ...

    def record(self, question: Question, content: str | None, reading: Reading) -> None: ...

    def pause(self, outage: Outage) -> None:
        """Returns when it is time to ask again, or raises."""


def cap_reached(tokens: int) -> Message:
    return Message(
        "The language model has reached its cap of %(tokens)s tokens, and nothing more is sent. "
        "Raise the cap to go on: what it has answered is kept.",
        tokens=tokens,
    )


class FileLedger:
    """For one command. Only the answers outlast it."""

    def __init__(self, folder: Path, most_tokens: int) -> None:
        self._folder, self._most_tokens, self._failures = folder, most_tokens, 0
        self.tokens = self.characters = 0

    def _file(self, question: Question) -> Path:
        # Here the examples are the user's choice, so other examples deserve another answer.
        name = hashlib.sha256(json.dumps([question.key, question.body]).encode()).hexdigest()
        return self._folder / name[:2] / name

    def recall(self, question: Question) -> str | None:
        with suppress(FileNotFoundError):
            return self._file(question).read_bytes().decode()
        return None

    def reserve(self, question: Question) -> None:
        if self.tokens + question.most_tokens > self._most_tokens:
            raise Refusal(cap_reached(self._most_tokens))
        self.tokens += question.most_tokens
        self.characters += question.characters

    def refund(self, tokens: int) -> None:
        self.tokens -= tokens

    def record(self, question: Question, content: str | None, reading: Reading) -> None:
        self._failures = 0
        if content is not None:
            with storage.atomic_file(self._file(question)) as file:
                file.write(content.encode())

    def pause(self, outage: Outage) -> None:
        self._failures += 1
        if self._failures >= MOST_FAILURES:
            raise Refusal(outage.message)
        time.sleep(outage.pause(self._failures))
