"""The web server."""

from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from annotator.serving import gate
from annotator.serving.senders import sender_of
from annotator.serving.turns import Turns
from models_engine.messages import Refusal


def listen(host: str, port: int) -> Any:
    listeners: dict[int, Any] = {}
    try:
        server = waitress.create_server(
            get_wsgi_application(),
            map=listeners,
            host=host,
            port=port,
            _dispatcher=Turns(sender_of),
            connection_limit=480,  # Windows' select() takes 512 sockets.
            url_scheme="https" if settings.BEHIND_HTTPS else "http",
            ident="Zhuanming",
        )
    except (OSError, ValueError) as error:
        raise Refusal(
            "Cannot listen on %(host)s, port %(port)s (%(reason)s). Try another --port or --host.",
            host=host,
            port=port,
            reason=getattr(error, "strerror", None) or str(error),
        ) from None
    for listener in listeners.values():
        listener.channel_class = gate.Channel
    return server
