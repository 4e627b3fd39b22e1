"""JSON in and out of the API."""

from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.utils.encoders import JSONEncoder

from annotator.common.messages import localised
from models_engine.messages import Message, Refusal


class _Encoder(JSONEncoder):
    def default(self, obj: Any) -> Any:
        return localised(obj) if isinstance(obj, Message) else super().default(obj)


class Renderer(JSONRenderer):
    encoder_class = _Encoder


class Parser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        # DRF reads the stream itself, past Django's limit on a body's size.
        size = int((parser_context or {})["request"].META.get("CONTENT_LENGTH") or 0)
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise Refusal("A request may hold at most 2.5 MB of JSON. Upload a file instead.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise ParseError from error
