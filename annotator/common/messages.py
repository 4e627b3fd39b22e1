"""Stores the engine's messages in the database, and shows them in the reader's language."""

import json
from typing import Any

from django.db import models
from django.utils.translation import gettext

from annotator.common.label_titles import label_list
from annotator.common.model_names import model_title
from models_engine.messages import Message

_MARK = "$message"


def localised(message: Message) -> str:
    return _with_titles(message).render(gettext)


def _with_titles(message: Message) -> Message:
    values = dict(message.values)
    for place, value in values.items():
        if isinstance(value, Message):
            values[place] = _with_titles(value)
        # Under `name` there may be anything, and a person or a document may be called "rules".
        elif isinstance(value, str) and (place == "model" or (place == "name" and "-v" in value)):
            values[place] = model_title(value) or value
        elif isinstance(value, str) and place in ("label", "labels"):
            values[place] = label_list(value.split(", "))
    return Message(message.template, **values)


class _LocalisedMessage(Message):
    def __str__(self) -> str:
        return localised(self)


class MessageEncoder(json.JSONEncoder):
    def default(self, o: Any) -> Any:
        return {_MARK: o.to_json()} if isinstance(o, Message) else super().default(o)


class MessageDecoder(json.JSONDecoder):
    def __init__(self) -> None:
        super().__init__(object_hook=_as_message)


def _as_message(stored: dict[str, Any]) -> Any:
    # Counts by a file's labels are stored too, and a label may be spelled like the mark.
    is_message = isinstance(stored.get(_MARK), dict) and "template" in stored[_MARK]
    return _LocalisedMessage.from_json(stored[_MARK]) if is_message else stored


def json_with_messages(
    field: type[models.JSONField] = models.JSONField, **options: Any
) -> models.JSONField:
    """A JSON column that may hold `Message` objects at any depth."""
    return field(encoder=MessageEncoder, decoder=MessageDecoder, **options)
