"""Errors that no view caught: a page for people, the one error shape for the API."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from annotator.common.errors import error_body, logged_outage
from annotator.common.messages import localised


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
    return _error(request, 403, "permission_denied", _("Your role does not allow this."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _error(request, 403, "csrf", _("This page is out of date. Reload it and try again."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, "not_found", _("Nothing is here, or the link has expired."))


def server_error(request: HttpRequest) -> HttpResponse:
    if outage := logged_outage(sys.exception()):
        return _error(request, outage.status, outage.code, localised(outage.message))
    message = _("The server failed. Try again; if it goes on, its log says why.")
    return _error(request, 500, "server_error", message)
