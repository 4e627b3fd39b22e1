"""Keeps large bodies off the disk, unless they are uploads by someone who may upload.

waitress stores a whole body before Django sees the request. So the decision is made here, from the
headers. A request that fails goes on at once without its body, and Django gives the reason.
"""

from copy import copy
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import Error as DatabaseError
from django.db import connection
from django.http import Http404
from django.urls import resolve
from django.utils.http import parse_header_parameters
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask

from annotator.common.bodies import largest_body, largest_file
from annotator.projects.access import may_create_projects, require_role
from annotator.serving import relay
from annotator.serving.senders import account_of
from annotator.serving.spooling import LostBody, Spool


class _ErrorTask(ErrorTask):
    """waitress's own answer to what is not HTTP, which may quote it."""

    def execute(self) -> None:
        self.response_headers += [
            ("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"),
            ("X-Content-Type-Options", "nosniff"),
        ]
        super().execute()


class Channel(HTTPChannel):
    addr: Any
    error_task_class = _ErrorTask
    unwanted_bytes = 0
    """What is still to come of a refused body. A client that is cut off never reads the reason."""

    scheme = ""
    """How the client has reached the relay, if there is one."""

    def parser_class(self, adjustments: Any) -> "_Parser":
        # Not when the connection is made, since the relay may not have noted it by then.
        if not self.scheme and (client := relay.clients.pop(self.addr[1], None)):
            self.addr, self.scheme = client
        return _Parser(adjustments, self)


class _Parser(HTTPRequestParser):
    adj: Any
    body_rcv: Any
    content_length: int
    expect_continue: bool

    def __init__(self, adjustments: Any, channel: Channel) -> None:
        super().__init__(adjustments)
        self._channel = channel
        self._lost_body: LostBody | None = None

    def get_body_stream(self) -> Any:
        return self._lost_body or super().get_body_stream()

    def received(self, data: bytes) -> int:
        if dropped := min(len(data), self._channel.unwanted_bytes):
            self._channel.unwanted_bytes -= dropped
            return dropped
        return super().received(data)

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.url_scheme: str = self._channel.scheme or self.url_scheme
        if self.body_rcv is not None:
            self.body_rcv.buf = Spool(self.adj.inbuf_overflow)
        if not self.chunked and self.content_length <= largest_body(0):
            return
        try:
            limit = largest_body(_allowed_file_bytes(self.path, self.headers))
        except DatabaseError as error:
            limit, self._lost_body = largest_body(0), LostBody(error)
        self.adj = copy(self.adj)
        self.adj.max_request_body_size = limit + 1
        if self.content_length > limit:
            self._channel.unwanted_bytes = self.content_length
            # A client that waits to be asked for the body will never send it.
            self.headers["CONNECTION"] = "close" if self.expect_continue else "keep-alive"
            self.content_length, self.body_rcv = 0, None
            self.expect_continue = self.connection_close = False


def _allowed_file_bytes(path: str, headers: dict[str, str]) -> int:
    try:
        route: Any = resolve(path)
        content_type, _ = parse_header_parameters(headers.get("CONTENT_TYPE", ""))
        file_bytes = largest_file(route.func, content_type)
        if not file_bytes or not (sender := account_of(headers)):
            return 0
        if "project_id" in route.kwargs:
            require_role(sender, route.kwargs["project_id"], route.func.cls.role)
        elif not may_create_projects(sender):
            return 0
    except (Http404, PermissionDenied, ValueError, LookupError):
        return 0
    finally:
        connection.close()
    return file_bytes
