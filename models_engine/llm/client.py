"""One request to an endpoint. Nothing that it sends back is ever quoted: it may echo the key."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from models_engine.llm.endpoints import CHAT, Endpoint
from models_engine.messages import Message, Refusal

MOST_FAILURES = 6
"""In a row, before the work is given up."""
_LONGEST_PAUSE = 24 * 3600
_LARGEST_ANSWER = 1024**2
_REJECTED = (400, 413, 422, 451)
"""Of this one text: too long, or stopped by a filter."""


class Reply(NamedTuple):
    content: str | None
    """None if the endpoint rejected the request."""
    tokens: int | None = None
    """What it says that the request has cost."""


class Outage(Exception):
    """Asking again later may help."""

    def __init__(self, message: Message, *, asked_pause: float = 0, may_cost: bool = False) -> None:
        super().__init__(message)
        self.message, self.asked_pause, self.may_cost = message, asked_pause, may_cost

    def pause(self, failures: int) -> float:
        """In seconds, after so many failures in a row."""
        return max(self.asked_pause, 2.0 ** min(failures, 8))


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def complete(endpoint: Endpoint, body: dict[str, Any]) -> Reply:
    headers = {"Content-Type": "application/json", "User-Agent": "zhuanming"}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    request = Request(endpoint.url + CHAT, json.dumps(body).encode(), headers)
    opener = build_opener(_NoRedirects, ProxyHandler({} if endpoint.is_local else None))
    deadline = time.monotonic() + endpoint.timeout
    try:
        with opener.open(request, timeout=endpoint.timeout) as response:
            return _reply(endpoint, _read(response, deadline))
    except HTTPError as error:
        with error:
            return _failure(endpoint, error)
    except TimeoutError:
        message = Message(
            "The endpoint “%(name)s” gave no answer within %(seconds)s seconds.",
            name=endpoint.name,
            seconds=endpoint.timeout,
        )
        raise Outage(message, may_cost=True) from None
    except (OSError, HTTPException) as error:
        was_sent = not isinstance(error, URLError)
        message = Message(
            "The endpoint “%(name)s” cannot be reached (%(reason)s).",
            name=endpoint.name,
            reason=type(getattr(error, "reason", error)).__name__,
        )
        raise Outage(message, may_cost=was_sent) from None


def _read(response: HTTPResponse, deadline: float) -> bytes:
    """The socket's time limit starts anew with every byte, and busy services send blank lines."""
    content = b""
    while len(content) <= _LARGEST_ANSWER and (part := response.read1(2**16)):
        if time.monotonic() > deadline:
            raise TimeoutError
        content += part
    return content


def _reply(endpoint: Endpoint, body: bytes) -> Reply:
    try:
        answer = json.loads(body)
        content = answer["choices"][0]["message"].get("content")
        tokens = (answer.get("usage") or {}).get("total_tokens")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = Message(
            "The endpoint “%(name)s” does not answer as an OpenAI-compatible one does.",
            name=endpoint.name,
        )
        raise Outage(message, may_cost=True) from None
    text = re.sub("[\0\ud800-\udfff]", "", content) if isinstance(content, str) else ""
    if len(endpoint.key) >= 8:  # Shorter ones are placeholders, and may be ordinary words.
        text = text.replace(endpoint.key, "")
    return Reply(text, tokens if isinstance(tokens, int) and 0 < tokens < 10**9 else None)


def _failure(endpoint: Endpoint, error: HTTPError) -> Reply:
    facts: dict[str, Any] = {"name": endpoint.name, "status": error.code}
    if error.code in _REJECTED:
        return Reply(None, 0)
    if (
        error.code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.REQUEST_TIMEOUT)
        or error.code >= 500
    ):
        message = Message("The endpoint “%(name)s” is busy or out of order (%(status)s).", **facts)
        raise Outage(
            message, asked_pause=_seconds_in(error.headers.get("Retry-After", ""))
        ) from None
    if error.code < 400:
        raise Refusal(
            "The endpoint “%(name)s” redirects (%(status)s), which is never followed. The "
            "administrator must give its final address.",
            **facts,
        ) from None
    raise Refusal(
        "The endpoint “%(name)s” refuses the request (%(status)s). The administrator should check "
        "its address, model, key and balance.",
        **facts,
    ) from None


def _seconds_in(retry_after: str) -> float:
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\s*[\d.]+\s*", retry_after):
            seconds = float(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    return min(seconds, _LONGEST_PAUSE)
