"""Serves the static files, and our own scripts without the JSDoc that only tsc and people read."""

import re

from django.http import HttpRequest, StreamingHttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

_OWN_SCRIPT = re.compile(r"/static/frontend/(?!vendor/).*\.js")
_JSDOC = re.compile(rb"(?<![^\s(])/\*\*\s.*?\*/", re.DOTALL)


class StaticFiles(WhiteNoiseMiddleware):
    @staticmethod
    def serve(static_file: StaticFile, request: HttpRequest) -> StreamingHttpResponse:
        response = WhiteNoiseMiddleware.serve(static_file, request)
        is_whole_file = request.method == "GET" and response.status_code == 200
        if is_whole_file and _OWN_SCRIPT.fullmatch(request.path):
            # The line breaks stay, so that a stack trace names the lines of the source.
            script = _JSDOC.sub(lambda doc: b"\n" * doc[0].count(b"\n"), response.getvalue())
            response.streaming_content, response["Content-Length"] = [script], len(script)
        return response
