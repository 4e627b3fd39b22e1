"""JSON in and out of the API."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer
from rest_framework.utils.encoders import JSONEncoder

from annotator.common.messages import localised
from models_engine.messages import Message, Refusal

MAX_DEPTH = 20
MAX_VALUES = 30_000


class _Encoder(JSONEncoder):
    def default(self, obj: Any) -> Any:
        return localised(obj) if isinstance(obj, Message) else super().default(obj)


class _EscapingRenderer(JSONRenderer):
    encoder_class = _Encoder
    ensure_ascii = True


class Renderer(JSONRenderer):
    encoder_class = _Encoder

    def render(self, *args: Any, **kwargs: Any) -> bytes:
        try:
            return super().render(*args, **kwargs)
        except UnicodeEncodeError:  # An error may quote half of a surrogate pair.
            return _EscapingRenderer().render(*args, **kwargs)


class Parser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        try:
            return within_limits(super().parse(stream, media_type, parser_context))
        except RecursionError:
            raise too_deep() from None


def within_limits(value: Any) -> Any:
    """Serializers check every item of a list before they count them, so we count first."""
    level, count = [value], 0
    for _ in range(MAX_DEPTH + 1):
        nested = [one for one in level if isinstance(one, list | dict)]
        if not nested:
            return value
        count += sum(map(len, nested))
        if count > MAX_VALUES:
            raise Refusal("A request may hold %(limit)s JSON values.", limit=f"{MAX_VALUES:,}")
        level = [item for one in nested for item in (one.values() if type(one) is dict else one)]
    raise too_deep()


def too_deep() -> Refusal:
    return Refusal("JSON may be nested %(limit)s levels deep.", limit=MAX_DEPTH)
