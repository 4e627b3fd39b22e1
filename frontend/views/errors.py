"""Errors that no view caught: a page for people, the one error shape for the API."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from annotator.common.errors import error_body, logged_outage, reason_for
from annotator.common.messages import localised

_FOR_WHOEVER_SITS_THERE = ("login", "logout", "set-language")


def _error(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    # Without the request, since looking up the user may be the very thing that failed.
    return HttpResponse(
        render_to_string("frontend/error.html", {"message": message}), status=status
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _("The server does not accept this request, or does not answer to this address.")
    return _error(request, 400, "bad_request", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, "permission_denied", reason_for(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Every login changes the token, and so outdates the forms of all other tabs."""
    route = request.resolver_match
    is_from_our_page = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    if route and route.url_name in _FOR_WHOEVER_SITS_THERE and is_from_our_page:
        request.csrf_processing_done = True  # type: ignore[attr-defined]
        response: HttpResponse = route.func(request)
        return response.render() if isinstance(response, TemplateResponse) else response
    return _error(request, 403, "csrf", _("This page is out of date. Reload it and try again."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, "not_found", reason_for(exception))


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := logged_outage(sys.exception()):
        return _error(request, outage.status, outage.code, localised(outage.message))
    message = _("The server failed. Try again; if it goes on, its log says why.")
    return _error(request, 500, "server_error", message)
