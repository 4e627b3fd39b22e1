"""Who has sent a request, told from its headers before Django sees it."""

import math
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie
from django.utils.crypto import constant_time_compare

from annotator.projects.class_list import MAX_PEOPLE
from annotator.projects.tokens import owner_of
from annotator.serving.turns import Sender

MOST_WAITING = 32


def account_of(headers: dict[str, str]) -> User | None:
    """Django's own look-up may write, and so wait for other writers."""
    return _account(*_credentials(headers))


def _credentials(headers: dict[str, str]) -> tuple[str, str]:
    match headers.get("AUTHORIZATION", "").split():
        case [keyword, token] if keyword.lower() == "token":
            return token, ""
    return "", parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")


def _account(token: str, session_key: str) -> User | None:
    if not session_key:
        return owner_of(token) if token else None
    session = SessionStore(session_key)
    account = User.objects.filter(is_active=True, pk=session.get(SESSION_KEY, 0)).first()
    proof = session.get(HASH_SESSION_KEY, "")
    is_current = account and constant_time_compare(proof, account.get_session_auth_hash())
    return account if is_current else None


@lru_cache(maxsize=4096)
def _account_id(token: str, session_key: str) -> int:
    """It grants nothing, so it may be out of date. A miss raises, and is not remembered."""
    if account := _account(token, session_key):
        return account.pk
    raise LookupError


def sender_of(channel: Any) -> Sender:
    """An account, with all its tokens and sessions: a whole class may have one address."""
    request = channel.requests[0]
    # Whatever fails here fails again in Django, which answers it properly.
    with suppress(Exception):
        return Sender(_account_id(*_credentials(request.headers)), MOST_WAITING)
    if getattr(request, "command", "") == "POST":
        # Each costs a slow hash. There is room for a class that logs in together.
        return Sender((channel.addr[0], "passwords"), MAX_PEOPLE)
    return Sender((channel.addr[0], "pages"), math.inf)
