"""How large a request's body may be, and in which encoding."""

import codecs
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from annotator.common.errors import error_body
from annotator.common.messages import localised
from models_engine.messages import Message

_MEGABYTE = 2**20
# Python has codecs that unpack, or take quadratic time, and a request could name those too.
_ENCODINGS = {"utf-8", "utf-16", "ascii", "iso8859-1", "gb2312", "gbk", "gb18030", "big5"}


def largest_file(view: Callable[..., Any], content_type: str | None) -> int:
    """0 unless the request is an upload to an `Endpoint` that takes one."""
    is_upload = content_type == "multipart/form-data"
    return getattr(getattr(view, "cls", None), "largest_file", 0) if is_upload else 0


def largest_body(file_bytes: int) -> int:
    return file_bytes + settings.DATA_UPLOAD_MAX_MEMORY_SIZE


class BodyLimitMiddleware(MiddlewareMixin):
    """Goes by the headers, before anything reads the body."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if request.encoding and codecs.lookup(request.encoding).name not in _ENCODINGS:
            return _refusal(415, "unsupported_media_type", Message("Send the request in UTF-8."))
        file_bytes = largest_file(view, request.content_type)
        if int(request.META.get("CONTENT_LENGTH") or 0) <= largest_body(file_bytes):
            return None
        if file_bytes:
            message = Message(
                "A file may have %(limit)s MB. Split it.", limit=file_bytes // _MEGABYTE
            )
        else:
            message = Message(
                "A request that is not an upload may hold %(limit)s MB.",
                limit=largest_body(0) / _MEGABYTE,
            )
        return _refusal(413, "too_large", message)


def _refusal(status: int, code: str, message: Message) -> HttpResponse:
    body = error_body(code, localised(message))
    return JsonResponse(body, status=status, json_dumps_params={"ensure_ascii": False})
