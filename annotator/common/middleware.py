from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware import common
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from annotator.common.errors import error_body

TURNED_AWAY = "ZHUANMING_TURNED_AWAY"
"""The header by which the web server marks such a request."""


class _SameMethodRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class CommonMiddleware(common.CommonMiddleware):
    """After Django's 301, a POST that lacks the final slash would come back as a GET."""

    response_redirect_class = _SameMethodRedirect


class TurnedAwayMiddleware(MiddlewareMixin):
    """Answers a request that the web server has marked as one too many."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if f"HTTP_{TURNED_AWAY}" not in request.META:
            return None
        message = gettext("Too many of your requests are waiting. Send this one again in a moment.")
        return JsonResponse(
            error_body("throttled", message),
            status=429,
            headers={"Retry-After": "2"},
            json_dumps_params={"ensure_ascii": False},
        )
