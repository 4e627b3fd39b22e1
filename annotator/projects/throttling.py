"""What wrong passwords and wrong links are counted under. django-axes does the counting."""

from collections.abc import Mapping
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.projects.logins import account_named, folded

_COOKIE = "zhuanming_browser"
_COOKIE_SECONDS = 365 * 24 * 3600
_NAMING_A_LINK = 6


def counted_name(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    """A person's own browser has its own count, so that a neighbour cannot lock them out."""
    login = str((credentials or {}).get("username", ""))
    mark, account = request.COOKIES.get(_COOKIE), account_named(login)
    login = account.username if account else folded(login)
    is_own = mark and account and constant_time_compare(mark, _mark(account))
    return f"{login} {mark}" if is_own else login


def logged_name(username: str | None, address: str | None, *_: Any) -> str:
    """Nothing that the client wrote: it could be a mistyped password, or pose as a log line."""
    return str(address)


def remember_browser(response: HttpResponse, account: User) -> HttpResponse:
    response.set_cookie(
        _COOKIE,
        _mark(account),
        max_age=_COOKIE_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _mark(account: User) -> str:
    """It lets nobody in, and lapses with the password."""
    return salted_hmac("known-browser", account.password, algorithm="sha256").hexdigest()[:32]


def admits_link(request: HttpRequest, token: str, *, is_right: bool) -> bool:
    """A link's start serves as its login, so wrong guesses shut only the link that they aim at."""
    name = f"link {token[:_NAMING_A_LINK]}"
    if is_right and AxesProxyHandler.is_allowed(request, {"username": name}):
        return True
    authenticate(request, username=name)  # Fails for want of a password, and is counted.
    return False
