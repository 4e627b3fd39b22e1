"""The web server."""

from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from models_engine.messages import Refusal


def listen(host: str, port: int) -> Any:
    try:
        return waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            connection_limit=480,  # Windows' select() takes 512 sockets.
            max_request_body_size=settings.MAX_UPLOAD_BYTES + 1024**2,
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
