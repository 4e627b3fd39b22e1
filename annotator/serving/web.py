"""The web server."""

import socket
import ssl
import sys
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from annotator.serving import gate, relay
from annotator.serving.senders import sender_of
from annotator.serving.turns import Turns
from models_engine.messages import Refusal

CONNECTIONS = 480  # Windows' select() takes 512 sockets.
_OPEN_FILES = 4096


def listen(host: str, port: int, tls: ssl.SSLContext | None) -> Any:
    _allow_open_files()
    try:
        sockets = _bind(host, port)
        if tls is None:
            return _waitress(sockets)
        server = _waitress(_bind(relay.INNER_HOST, 0))
    except (OSError, ValueError) as error:
        raise Refusal(
            "Cannot listen on %(host)s, port %(port)s (%(reason)s). Try another --port or --host.",
            host=host,
            port=port,
            reason=getattr(error, "strerror", None) or str(error),
        ) from None
    relay.Relay(tls, int(server.effective_port), CONNECTIONS).start(sockets)
    return server


def _bind(host: str, port: int) -> list[socket.socket]:
    """waitress would ask for SO_REUSEADDR, with which Windows lets two servers share a port."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    places = dict.fromkeys((family, address) for family, *_, address in found)
    return [socket.create_server(at, family=family, backlog=1024) for family, at in places]


def _waitress(sockets: list[socket.socket]) -> Any:
    listeners: dict[int, Any] = {}
    server = waitress.create_server(
        get_wsgi_application(),
        map=listeners,
        sockets=sockets,
        _dispatcher=Turns(sender_of),
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,  # Elsewhere than on Windows, select() fails on file number 1,024.
        url_scheme="https" if settings.BEHIND_HTTPS else "http",
        ident="Zhuanming",
    )
    for listener in listeners.values():
        listener.channel_class = gate.Channel
    return server


def _allow_open_files() -> None:
    """A relayed connection takes three, and macOS starts a program with 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        if allowed != resource.RLIM_INFINITY and allowed < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
