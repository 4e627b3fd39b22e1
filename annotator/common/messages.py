"""Stores the engine's messages in the database, and shows them in the reader's language."""

import json
from typing import Any

from django.db import models
from django.utils.translation import gettext

from models_engine.messages import Message

_MARK = "$message"


def localised(message: Message) -> str:
    return message.render(gettext)


class _LocalisedMessage(Message):
    def __str__(self) -> str:
        return localised(self)


class MessageEncoder(json.JSONEncoder):
    def default(self, o: Any) -> Any:
        return {_MARK: o.to_json()} if isinstance(o, Message) else super().default(o)


class MessageDecoder(json.JSONDecoder):
    def __init__(self) -> None:
        super().__init__(
            object_hook=lambda o: _LocalisedMessage.from_json(o[_MARK]) if _MARK in o else o
        )


def json_with_messages(**options: Any) -> models.JSONField:
    """A JSON column that may hold `Message` objects at any depth."""
    return models.JSONField(encoder=MessageEncoder, decoder=MessageDecoder, **options)
